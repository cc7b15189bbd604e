//! Filling a document from a record.

use std::borrow::Cow;

use super::columns::{Columns, Mapping, Role};
use super::wiki;
use crate::decode::lines;
use crate::detect::prose::{SENTENCE, amount};
use crate::format::text::json;
use crate::format::{Cell, Value};
use crate::{Document, Findings, Options, Problem};

/// Makes documents from records. It reuses one document, and the mapping for as long as the names stay the same.
pub(crate) struct Builder<'a> {
    columns: &'a Columns,
    names: Vec<String>,
    mapping: Mapping,
    /// The columns without a role that the file's first records lack, once that has been worked out for `names`.
    new_columns: Option<Vec<usize>>,
    findings: Findings,
    /// The new columns that held prose. Whoever fills the document takes them, and tells the user.
    pub left_out: Vec<String>,
    pub document: Document,
}

impl<'a> Builder<'a> {
    pub fn new(columns: &'a Columns) -> Self {
        let document = Document {
            fields: vec![String::new(); columns.fields],
            kept: vec![String::new(); columns.kept],
            ..Document::default()
        };
        Self {
            columns,
            names: Vec::new(),
            mapping: Mapping::new(),
            new_columns: None,
            left_out: Vec::new(),
            findings: Findings::default(),
            document,
        }
    }

    /// The records from here on come from a file with these findings.
    pub fn set_findings(&mut self, findings: &Findings) {
        self.new_columns = None;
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
            self.new_columns = None;
        }
        Ok(&self.mapping)
    }

    /// Fills the document from columns that are named in the record, and that may differ from the last one's.
    /// `known` are the columns that the file's first records have beside a body.
    pub fn fill_by_name(&mut self, cells: &[Cell], known: &[String]) -> Result<(), Problem> {
        self.mapping(cells.iter().map(|cell| &*cell.name))?;
        let is_new = |&column: &usize| {
            let name = &self.names[column];
            !known.contains(name)
                && !self.columns.is_known(name)
                && self.mapping.iter().all(|&(own, _)| own != column)
        };
        let new_columns = self
            .new_columns
            .get_or_insert_with(|| (0..cells.len()).filter(is_new).collect());
        for cell in new_columns.iter().map(|&column| &cells[column]) {
            let has_body = Columns::has_body(&self.mapping);
            let has_title = self
                .mapping
                .iter()
                .any(|&(_, role)| role == Role::Field(Options::TITLE));
            let prose = match &cell.value {
                Value::Json(json) => json::prose(json),
                _ => cell.text().map_or(0, |text| amount(&text)),
            };
            // An empty record is a document. But text under a new name, with no body beside it, would be lost.
            // Beside a title, something short is more likely an author or a source, and gets only a notice.
            let is_in_body = cell.name.split('.').any(|key| self.columns.is_body(key));
            if !has_body && (!has_title || is_in_body || prose > SENTENCE) {
                self.columns.require(&self.names)?;
            }
            if prose >= if has_body { SENTENCE } else { 1 } {
                self.left_out.push(cell.name.to_string());
            }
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
        id,
        label,
        fields,
        date,
        kept,
        ..
    } = document;
    fields
        .iter_mut()
        .chain(&mut *kept)
        .chain([&mut *id, &mut *label, &mut *date])
        .for_each(String::clear);
    for &(column, role) in mapping {
        let text = match (cell(column), role) {
            (Ok(Some(text)), _) => text,
            // Nobody may have asked for the date, so it must not make a record bad.
            (Err(_), Role::Date) => "?".into(),
            (Ok(None), Role::Date | Role::Kept(_)) => continue,
            (Ok(None), _) => return Err(Problem::ShortRow(column + 1)),
            (Err(problem), _) => return Err(problem),
        };
        let target = match role {
            Role::Id => &mut *id,
            Role::Label => &mut *label,
            Role::Field(field) => &mut fields[field],
            Role::Date => &mut *date,
            Role::Kept(place) => &mut kept[place],
        };
        // The full stop keeps an n-gram from crossing from one column into the next.
        if !target.is_empty() {
            target.push_str(" 。 ");
        }
        target.push_str(text.trim_matches(lines::is_space));
    }
    Ok(())
}
