//! Filling a document from a record.

use std::borrow::Cow;

use super::columns::{Columns, Mapping, Role};
use super::wiki;
use crate::decode::lines;
use crate::format::Cell;
use crate::{Document, Findings, Options, Problem};

/// Makes documents from records. It reuses one document, and the mapping for as long as the names stay the same.
pub(crate) struct Builder<'a> {
    columns: &'a Columns,
    names: Vec<String>,
    mapping: Mapping,
    findings: Findings,
    pub document: Document,
}

impl<'a> Builder<'a> {
    pub fn new(columns: &'a Columns) -> Self {
        let document = Document {
            fields: vec![String::new(); columns.fields],
            ..Document::default()
        };
        Self {
            columns,
            names: Vec::new(),
            mapping: Mapping::new(),
            findings: Findings::default(),
            document,
        }
    }

    /// The records from here on come from a file with these findings.
    pub fn set_findings(&mut self, findings: &Findings) {
        if self.findings != *findings {
            self.findings = findings.clone();
            self.names.clear();
            self.mapping.clear();
        }
    }

    /// The roles of columns with these names.
    pub fn mapping<'n>(
        &mut self,
        names: impl Iterator<Item = &'n str> + Clone,
    ) -> Result<&Mapping, Problem> {
        if !self.names.iter().eq(names.clone()) {
            let names: Vec<_> = names.map(String::from).collect();
            (self.mapping, self.names) = (self.findings.map(&names, self.columns)?, names);
        }
        Ok(&self.mapping)
    }

    /// Fills the document from columns that are named in the record, and that may differ from the last one's.
    /// `known` are the columns that the file's first records have beside a body.
    pub fn fill_by_name(&mut self, cells: &[Cell], known: &[String]) -> Result<(), Problem> {
        self.mapping(cells.iter().map(|cell| &*cell.name))?;
        // An empty record is a document. But text under a new name, with no body beside it, would be lost.
        // Beside a title, a new name for something short or for a URL is more likely an author, a date or a source.
        let has_title = || {
            self.mapping
                .iter()
                .any(|&(_, role)| role == Role::Field(Options::TITLE))
        };
        let is_prose = |text: Cow<str>| {
            text.chars().nth(20).is_some() && !text.bytes().all(|b| b.is_ascii_graphic())
        };
        let is_in_body = |cell: &Cell| cell.name.split('.').any(|key| self.columns.is_body(key));
        let is_strange = |cell: &Cell| {
            !known.iter().any(|name| *name == cell.name)
                && !self.columns.is_known(&cell.name)
                && (!has_title() || is_in_body(cell) || cell.text().is_ok_and(is_prose))
        };
        if !Columns::has_body(&self.mapping) && cells.iter().any(is_strange) {
            self.columns.require(&self.names)?;
        }
        fill(&mut self.document, &self.mapping, |column| {
            cells.get(column).map(Cell::text).transpose()
        })?;
        wiki::count_title_once(cells, &mut self.document);
        Ok(())
    }

    /// Fills the document from a row of a table. `cell` gives `None` for a column that the row lacks.
    pub fn fill<'t>(
        &mut self,
        mapping: &[(usize, Role)],
        cell: impl Fn(usize) -> Result<Option<Cow<'t, str>>, Problem>,
    ) -> Result<(), Problem> {
        fill(&mut self.document, mapping, cell)
    }
}

fn fill<'t>(
    document: &mut Document,
    mapping: &[(usize, Role)],
    cell: impl Fn(usize) -> Result<Option<Cow<'t, str>>, Problem>,
) -> Result<(), Problem> {
    let Document {
        id, label, fields, ..
    } = document;
    fields
        .iter_mut()
        .chain([&mut *id, &mut *label])
        .for_each(String::clear);
    for &(column, role) in mapping {
        let Some(text) = cell(column)? else {
            return Err(Problem::ShortRow(column + 1));
        };
        let target = match role {
            Role::Id => &mut *id,
            Role::Label => &mut *label,
            Role::Field(field) => &mut fields[field],
        };
        // The full stop keeps an n-gram from crossing from one column into the next.
        if !target.is_empty() {
            target.push_str(" 。 ");
        }
        target.push_str(text.trim_matches(lines::is_space));
    }
    Ok(())
}
