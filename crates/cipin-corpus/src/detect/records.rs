//! The dialect of records that carry their columns' names: JSON, XML, and the matches of a pattern.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::prose::Survey;
use super::{SAMPLE, Sample};
use crate::decode::lines;
use crate::format::text::{enclosure, json};
use crate::format::{Dialect, Layout, Record};
use crate::record::columns::Columns;
use crate::{Error, Problem, Result};

/// A tree's records are looked for in so much of its start, since other values may come before them.
const TREE_SAMPLE: usize = 4 << 20;

/// What the first records are like.
#[derive(Default)]
struct FirstRecords {
    survey: Survey,
    /// The names of their columns, once for each run of records that agree.
    kinds: Vec<Vec<String>>,
    place: Option<Vec<String>>,
    problem: Option<Problem>,
}

impl Sample<'_, '_> {
    /// One bad line must not turn JSON Lines into something else, so this asks only how the file begins.
    pub(super) fn json(&mut self) -> Result<Dialect, Problem> {
        let in_array = self.start().strip_prefix('[').map(str::trim_start);
        match in_array.map(|rest| rest.chars().next()) {
            _ if self.reader.options.records.is_some() => return self.records(Layout::JsonTree),
            Some(Some('"')) => return self.records(Layout::JsonTree),
            Some(None | Some('{' | ']')) => return self.records(Layout::Json),
            _ => {}
        }
        let second_line = lines::filled(self.start())
            .nth(1)
            .map_or("", |(_, line)| line.trim());
        let is_indented = self.start().starts_with('{') && second_line.starts_with('"');
        let layout = if is_indented {
            Layout::Json
        } else {
            Layout::JsonLines
        };
        while layout.boundary(self.text.as_bytes(), 0).is_none()
            && json::is_one_object(self.start())
        {
            let has_list =
                self.size >= TREE_SAMPLE && self.first_records(Layout::JsonTree).place.is_some();
            if has_list || !self.grow() {
                return self.records(Layout::JsonTree);
            }
        }
        let is_tree = json::is_one_object(self.start())
            && self.start().trim_end().ends_with('}')
            && self.is_whole();
        self.records(if is_tree { Layout::JsonTree } else { layout })
    }

    /// The first records must have the columns that are needed.
    pub(super) fn records(&mut self, layout: Layout) -> Result<Dialect, Problem> {
        if layout.is_tree() {
            while self.size < TREE_SAMPLE && self.grow() {}
        } else {
            self.grow_to_a_record(layout);
        }
        let mut first = self.first_records(layout);
        while layout.is_tree() && first.place.is_none() && self.grow() {
            first = self.first_records(layout);
        }
        let FirstRecords {
            survey,
            kinds,
            place,
            problem,
        } = first;
        if layout.is_whole_file() && place.is_none() && !self.is_whole() {
            return Err(problem.unwrap_or(Problem::LargeFile));
        }

        let (mut dialect, columns) = (self.plain(layout), &self.reader.columns);
        if let Some(names) = kinds.first() {
            columns.map(names)?;
            let findings = survey.findings(columns)?;
            let has_body = |names: &&Vec<String>| {
                findings
                    .map(names, columns)
                    .is_ok_and(|mapping| Columns::has_body(&mapping))
            };
            let beside_body: BTreeSet<_> =
                kinds.iter().filter(has_body).flatten().cloned().collect();
            (dialect.names, dialect.findings) = (Vec::from_iter(beside_body), findings);
        }
        dialect.findings.place = place;
        Ok(dialect)
    }

    fn first_records(&mut self, layout: Layout) -> FirstRecords {
        let is_whole = self.is_whole();
        let text = if layout.is_tree() && !is_whole {
            self.closed(layout)
        } else {
            Cow::from(&self.text)
        };
        let mut first = FirstRecords::default();
        // The error only stops the parser.
        let _ = layout.parse(&text, self.reader, &mut |span, record| {
            match record {
                Record::Named(_) if !is_whole && span.end == text.len() => {
                    return Err(Error::Stopped("cut".into()));
                }
                Record::Named(_)
                    if span.start > SAMPLE && first.survey.records > 0 && !layout.is_tree() =>
                {
                    return Err(Error::Stopped("enough".into()));
                }
                Record::Named(_) if first.survey.records == super::SURVEYED && layout.is_tree() => {
                    return Err(Error::Stopped("enough".into()));
                }
                Record::Named(cells) => {
                    if !first
                        .kinds
                        .last()
                        .is_some_and(|last| last.iter().eq(cells.iter().map(|cell| &cell.name)))
                    {
                        first
                            .kinds
                            .push(cells.iter().map(|cell| cell.name.to_string()).collect());
                    }
                    first.survey.add_record(cells);
                }
                Record::Place(place) => drop(first.place.get_or_insert(place)),
                Record::Bad(problem) => drop(first.problem.get_or_insert(problem)),
                _ => {}
            }
            Ok(())
        });
        first
    }

    /// Most of the sample of a tree, with all that is open at its end closed.
    fn closed(&self, layout: Layout) -> Cow<'_, str> {
        let (bytes, from) = (self.text.as_bytes(), self.text.len() / 4 * 3);
        let cut = match layout {
            Layout::XmlTree => enclosure::in_xml(bytes, from, ""),
            _ => enclosure::in_json(bytes, from, usize::MAX),
        };
        let Some(cut) = cut else { return "".into() };
        let mut closed = bytes.to_vec();
        cut.close(&mut closed);
        String::from_utf8(closed).unwrap_or_default().into()
    }
}
