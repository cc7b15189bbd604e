//! Rows in a file for a spreadsheet.

use std::io::{self, Seek};

use cipin_mapreduce::Location;
use rust_xlsxwriter::{Format, Workbook, XlsxError};

use super::new_file::NewFile;
use crate::{Cell, Error, Result, Separated, Separator, Usage};

/// Excel's limits.
pub(super) const WORKBOOK_ROWS: u64 = 1 << 20;
const WORKBOOK_COLUMNS: usize = 1 << 14;

/// A `.xlsx`, `.csv` or `.tsv` file that is being written. It appears whole when it is published, or not at all.
pub struct Sheet {
    writer: Writer,
    rows: u64,
}

enum Writer {
    Text(Separated<NewFile>),
    Workbook(Box<Workbook>, NewFile),
}

impl Sheet {
    /// Begins the file with its header. The first `keys` columns name the rows, and stay in view in a workbook.
    pub fn begin(
        output: impl Into<Location>,
        overwrite: bool,
        header: &[String],
        keys: usize,
    ) -> Result<Self> {
        let output = output.into();
        let separator = match &*super::extension(&output) {
            "csv" => Some(Separator::Comma),
            "tsv" => Some(Separator::Tab),
            "xlsx" if header.len() > WORKBOOK_COLUMNS => return Err(Usage::LargeWorkbook.into()),
            "xlsx" => None,
            _ => return Err(Usage::Extension(output, ".xlsx, .csv or .tsv").into()),
        };
        let file = NewFile::begin(&output, overwrite)?;
        let writer = match separator {
            Some(separator) => {
                let mut lines = Separated::new(file, separator);
                lines.row(header.iter().map(|name| Cell::Text(name)))?;
                Writer::Text(lines)
            }
            None => Writer::Workbook(new_workbook(&file, header, keys)?.into(), file),
        };
        Ok(Self { writer, rows: 0 })
    }

    /// Adds one row.
    pub fn row<'a>(&mut self, cells: impl Iterator<Item = Cell<'a>>) -> Result {
        self.rows += 1;
        let sheet = match &mut self.writer {
            Writer::Text(lines) => return Ok(lines.row(cells)?),
            Writer::Workbook(..) if self.rows >= WORKBOOK_ROWS => {
                return Err(Usage::LargeWorkbook.into());
            }
            Writer::Workbook(book, _) => book.worksheet_from_index(0)?,
        };
        let row = self.rows as u32;
        for (column, cell) in (0..).zip(cells) {
            // A string stays a string, with its zeros, and is never a formula.
            match cell {
                Cell::Text(text) => sheet.write_string(row, column, text)?,
                Cell::Whole(number) => sheet.write_number(row, column, number as f64)?,
                Cell::Rate(number) => sheet.write_number(row, column, number)?,
                Cell::Empty => continue,
            };
        }
        Ok(())
    }

    /// Gives the file its name, and returns how many rows it has below the header.
    pub fn publish(self) -> Result<u64> {
        let file = match self.writer {
            Writer::Text(lines) => lines.into_out(),
            Writer::Workbook(mut book, mut file) => {
                // A zip's writer must be able to go back, which a file on a cluster cannot.
                let mut draft = tempfile::tempfile()?;
                book.save_to_writer(&mut draft)?;
                draft.rewind()?;
                io::copy(&mut draft, &mut file)?;
                file
            }
        };
        file.publish().map(|()| self.rows)
    }
}

fn new_workbook(file: &NewFile, header: &[String], keys: usize) -> Result<Workbook> {
    let mut book = Workbook::new();
    let scratch = file.scratch().filter(|folder| folder.is_dir());
    book.set_tempdir(scratch.unwrap_or_else(std::env::temp_dir))?;
    let sheet = book
        .use_zip_large_file(header.len() > 100)
        .add_worksheet_with_constant_memory()?;
    sheet.set_freeze_panes(1, keys as u16)?;
    for (column, name) in (0..).zip(header) {
        let is_key = usize::from(column) < keys;
        let width = if is_key {
            16
        } else {
            (name.len() + 2).clamp(9, 30) as u8
        };
        sheet.set_column_width(column, width)?;
        sheet.write_string_with_format(0, column, name, &Format::new().set_bold())?;
    }
    Ok(book)
}

impl From<XlsxError> for Error {
    fn from(error: XlsxError) -> Self {
        match error {
            XlsxError::IoError(error) => Self::Io(error),
            error => Self::other(error),
        }
    }
}
