//! Gathering the documents of a table that is not text into items.

use crate::detect::prose::Survey;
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
    reader: &'a Reader,
    pub builder: Builder<'a>,
    /// For a format whose values are bytes.
    pub encoding: Option<&'static str>,
    pub repairs: Repairs,
    /// The names in the first records, for a format whose records carry theirs.
    known: Vec<String>,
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
            reader,
            builder: Builder::new(&reader.columns),
            known: Vec::new(),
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

    /// Finds the columns' roles from the first records of a format whose records carry their names.
    pub fn survey<'c>(&mut self, first: impl IntoIterator<Item = Vec<Cell<'c>>>) -> Result {
        let mut survey = Survey::default();
        for cells in first {
            if survey.records == 0 {
                self.known = cells.iter().map(|cell| cell.name.to_string()).collect();
            }
            survey.add_record(&cells);
        }
        if survey.records == 0 {
            return Ok(());
        }
        let findings = self
            .columns
            .map(&self.known)
            .and_then(|_| survey.findings(self.columns));
        self.set_findings(findings.map_err(|problem| self.origin.unsuitable(problem))?)
    }

    /// Builds a document from such a record.
    pub fn build(&mut self, cells: &[Cell]) -> Result<(), Problem> {
        let built = self.builder.fill_by_name(cells, &self.known);
        self.builder
            .left_out
            .drain(..)
            .for_each(|column| self.findings.leave_out_column(&column));
        built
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
        self.builder.set_findings(&findings);
        self.findings = findings;
        Ok(())
    }

    /// Under `skip_bad`, notes that a part of the file could not be read. Otherwise it gives the error back.
    pub fn skip(&mut self, error: crate::Error) -> Result {
        self.notice(self.reader.skip_file(self.origin, error)?)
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
