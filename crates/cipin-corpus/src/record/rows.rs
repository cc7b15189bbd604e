//! Gathering the documents of a table that is not text into items.

use crate::format::Cell;
use crate::list::origin::Origin;
use crate::record::builder::Builder;
use crate::record::columns::Columns;
use crate::record::document::check_size;
use crate::split::{EachItem, SplitItem};
use crate::{Document, Findings, Format, Line, Notice, Problem, Reader, Repairs, Result};

pub(crate) struct Rows<'a, 'p> {
    pub origin: &'a Origin,
    pub columns: &'a Columns,
    pub builder: Builder<'a>,
    /// For a format whose values are bytes.
    pub encoding: Option<&'static str>,
    pub repairs: Repairs,
    /// The names in the first record, for a format whose records carry theirs.
    known: Option<Vec<String>>,
    format: Option<Format>,
    findings: Findings,
    items: &'a mut EachItem<'p>,
    rows: Vec<(Document, Result<(), Problem>)>,
    bytes: usize,
}

impl<'a, 'p> Rows<'a, 'p> {
    /// Runs `read`. The rows that it pushed go out even if it then fails.
    pub fn gather(
        origin: &'a Origin,
        format: Option<Format>,
        reader: &'a Reader,
        items: &'a mut EachItem<'p>,
        read: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        let mut rows = Self {
            origin,
            columns: &reader.columns,
            builder: Builder::new(&reader.columns),
            known: None,
            findings: Findings::default(),
            encoding: None,
            repairs: Repairs::default(),
            format,
            items,
            rows: Vec::new(),
            bytes: 0,
        };
        rows.builder.document.source = origin.name.clone();
        rows.builder.document.tagged = reader.options.format == Some(Format::Tagged);
        let done = read(&mut rows);
        if done.is_ok() || !rows.rows.is_empty() {
            rows.flush()?;
        }
        done
    }

    /// Builds a document from a record that names its columns. The first must have those that are needed.
    pub fn build(&mut self, cells: &[Cell]) -> Result<Result<(), Problem>> {
        if self.known.is_none() {
            let names = self
                .known
                .insert(cells.iter().map(|cell| cell.name.to_string()).collect());
            self.columns
                .map_header(names)
                .map_err(|cause| self.origin.unsuitable(cause))?;
        }
        Ok(self
            .builder
            .fill_by_name(cells, self.known.as_deref().unwrap_or_default()))
    }

    /// Adds the builder's document as row `number`, or the reason why it could not be built.
    pub fn push(&mut self, number: u64, built: Result<(), Problem>) -> Result {
        let document = Document {
            line: Some(Line {
                number,
                splits_before: 0,
            }),
            ..self.builder.document.clone()
        };
        self.bytes += document.bytes();
        let built = built.and(check_size(document.fields.iter().map(String::len).sum()));
        self.rows.push((document, built));
        if self.bytes > 128 << 10 {
            self.flush()
        } else {
            Ok(())
        }
    }

    /// The rows from here on come from a table with these findings.
    pub fn set_findings(&mut self, findings: Findings) -> Result {
        if !self.rows.is_empty() {
            self.flush()?;
        }
        self.findings = findings;
        Ok(())
    }

    pub fn notice(&mut self, notice: Notice) -> Result {
        self.flush()?;
        (self.items)(SplitItem::Notice(notice))
    }

    fn flush(&mut self) -> Result {
        self.bytes = 0;
        (self.items)(SplitItem::Rows {
            origin: self.origin.clone(),
            format: self.format,
            findings: self.findings.clone(),
            encoding: self.encoding,
            repairs: std::mem::take(&mut self.repairs),
            rows: std::mem::take(&mut self.rows),
        })
    }
}
