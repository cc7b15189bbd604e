//! A table of words as a file.

mod arrow;
mod chart;
mod parquet;

use std::io::Write;

use cipin_mapreduce::Location;

use super::new_file::NewFile;
use super::sheet::WORKBOOK_ROWS;
use crate::{Cell, Result, Separated, Separator, Sheet, TableRows, Usage};

impl TableRows<'_> {
    /// Writes a `.xlsx`, `.csv`, `.tsv` or `.parquet` file, or an `.svg` chart, and returns how many rows it had.
    pub fn write(&self, output: impl Into<Location>, overwrite: bool) -> Result<u64> {
        let output = output.into();
        let with_file = |write: &dyn Fn(&mut NewFile) -> Result<u64>| {
            let mut file = NewFile::begin(&output, overwrite)?;
            let rows = write(&mut file)?;
            file.publish().map(|()| rows)
        };
        match &*super::extension(&output) {
            "xlsx" if self.known_rows() >= Some(WORKBOOK_ROWS) => Err(Usage::LargeWorkbook.into()),
            "xlsx" | "csv" | "tsv" => {
                let mut sheet = Sheet::begin(output, overwrite, &self.header(), self.keys())?;
                self.each(|row| sheet.row(self.cells(row)))?;
                sheet.publish()
            }
            "parquet" => with_file(&|file| parquet::write(self, file)),
            "svg" => with_file(&|file| self.write_chart(file)),
            _ => Err(Usage::Extension(output, ".xlsx, .csv, .tsv, .parquet or .svg").into()),
        }
    }

    /// How many rows there are, if that is known before any is made.
    fn known_rows(&self) -> Option<u64> {
        let has_row_for_each_document = self.by.is_empty() && self.table.conditions.is_empty();
        has_row_for_each_document.then(|| self.result.manifest().documents)
    }

    /// Writes the header and the rows as text, and returns how many rows there were.
    pub fn write_separated(
        &self,
        out: &mut (impl Write + Send),
        separator: Separator,
    ) -> Result<u64> {
        let (mut lines, mut rows) = (Separated::new(out, separator), 0);
        let mut header = Some(self.header());
        // An error comes before any row, and should not come after a header.
        let mut begin = |lines: &mut Separated<_>| {
            header.take().map_or(Ok(()), |names| {
                lines.row(names.iter().map(|name| Cell::Text(name)))
            })
        };
        self.each(|row| {
            rows += 1;
            Ok(begin(&mut lines).and_then(|()| lines.row(self.cells(row)))?)
        })?;
        Ok(begin(&mut lines).map(|()| rows)?)
    }
}

impl Cell<'_> {
    pub(super) fn number(self) -> Option<f64> {
        match self {
            Self::Whole(number) => Some(number as f64),
            Self::Rate(number) => Some(number),
            Self::Text(_) | Self::Empty => None,
        }
    }
}
