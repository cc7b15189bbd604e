//! Workbooks. Every visible sheet that has a body column is read, and the others are listed.

use std::borrow::Cow;
use std::io::BufReader;

use calamine::{
    Data, DataRef, DataType, Dimensions, Ods, Reader as _, SheetType, SheetVisible, Sheets, Xls,
    Xlsx,
};
use cipin_storage::FileReader;

use crate::detect::header::Header;
use crate::detect::prose::SURVEYED;
use crate::format::guard::guarded;
use crate::format::text::csv::count_filled;
use crate::list::origin::Origin;
use crate::record::columns::Role;
use crate::record::rows::Rows;
use crate::{Error, Format, Notice, Problem, Reader, Result};

/// Stands for a formula that no spreadsheet program has worked out yet. No cell of a workbook can hold a NUL.
const NO_VALUE: &str = "=\0";

/// A row's number, and its cells up to the last that is filled.
type Row = (u64, Vec<String>);

pub(crate) struct Workbook<'a> {
    sheets: Sheets<BufReader<FileReader>>,
    origin: &'a Origin,
}

impl<'a> Workbook<'a> {
    pub fn open(file: FileReader, format: Format, origin: &'a Origin) -> Result<Self> {
        let file = BufReader::new(file);
        let open = || match format {
            Format::Xls => Xls::new(file)
                .map(Sheets::Xls)
                .map_err(|error| origin.damaged(error)),
            Format::Ods => Ods::new(file)
                .map(Sheets::Ods)
                .map_err(|error| origin.damaged(error)),
            _ => Xlsx::new(file)
                .map(Sheets::Xlsx)
                .map_err(|error| origin.damaged(error)),
        };
        let sheets = guarded(open).map_err(|problem| origin.bad(problem))??;
        Ok(Self { sheets, origin })
    }

    pub fn read(mut self, reader: &Reader, out: &mut Rows) -> Result {
        let sheets = self.sheets.sheets_metadata().to_vec();
        let origin = self.origin;
        let source = |sheet: &str| {
            if sheets.len() > 1 {
                format!("{}/{sheet}", origin.name)
            } else {
                origin.name.to_string()
            }
        };
        let mut tables = Vec::new();
        for sheet in sheets
            .iter()
            .filter(|sheet| sheet.typ == SheetType::WorkSheet)
        {
            let first = self.rows(&sheet.name)?.take(SURVEYED).map(|row| Ok(row?.1));
            let first: Vec<_> = first.collect::<Result<_>>()?;
            match Header::find(&first, reader) {
                _ if first.is_empty() => {}
                _ if sheet.visible != SheetVisible::Visible => {
                    out.notice(passed_over(source(&sheet.name), "a hidden sheet"))?
                }
                Err(problem @ Problem::ColumnsCompete(..)) => {
                    return Err(Error::Unsuitable {
                        file: source(&sheet.name),
                        problem,
                    });
                }
                header => tables.push((&sheet.name, header)),
            }
        }
        // Beside a sheet whose body has a usual name, a sheet of other prose is more likely notes.
        let is_named = |header: &Header| header.findings.body.is_none();
        let any_is_named = tables
            .iter()
            .any(|(_, header)| header.as_ref().is_ok_and(is_named));
        if let Some((sheet, Err(problem))) = tables.first()
            && tables.iter().all(|(_, header)| header.is_err())
        {
            return Err(Error::Unsuitable {
                file: source(sheet),
                problem: problem.clone(),
            });
        }
        for (sheet, header) in tables {
            match header
                .ok()
                .filter(|header| is_named(header) || !any_is_named)
            {
                Some(header) => {
                    out.builder.document.source = source(sheet).into();
                    self.read_sheet(sheet, header, out)?;
                }
                None => out.notice(passed_over(source(sheet), "a sheet with no body column"))?,
            }
        }
        Ok(())
    }

    /// Empty ones are left out.
    pub fn visible_sheets(mut self) -> Result<Vec<crate::Sheet>> {
        let mut visible = Vec::new();
        for sheet in self.sheets.sheets_metadata().to_vec() {
            if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
                let rows: Vec<_> = self.rows(&sheet.name)?.collect::<Result<_>>()?;
                if !rows.is_empty() {
                    visible.push((sheet.name, rows));
                }
            }
        }
        Ok(visible)
    }

    fn read_sheet(&mut self, sheet: &str, header: Header, out: &mut Rows) -> Result {
        let mapping = header
            .findings
            .map(&header.names, out.columns)
            .map_err(|problem| self.origin.unsuitable(problem))?;
        out.set_findings(header.findings)?;
        let label = mapping
            .iter()
            .find(|(_, role)| *role == Role::Label)
            .map(|&(column, _)| column);
        let merged = label.map_or(Ok(Vec::new()), |column| self.merged_rows(sheet, column))?;
        let mut last_label = (0, String::new());
        for row in self.rows(sheet)?.skip(header.skipped) {
            let (number, mut cells) = row?;
            if cells == header.names {
                continue;
            }
            cells.resize(cells.len().max(header.names.len()), String::new());
            if let Some(cell) = label.map(|column| &mut cells[column]) {
                // A merged cell is stored in its first row alone.
                let merge = merged.binary_search_by_key(&last_label.0, |&(first, _)| first);
                if !cell.is_empty() {
                    last_label = (number, cell.clone());
                } else if merge.is_ok_and(|index| number <= merged[index].1) {
                    cell.clone_from(&last_label.1);
                }
            }
            let cell = |column: usize| match &*cells[column] {
                NO_VALUE => Err(Problem::InColumn(
                    header.names[column].clone(),
                    Problem::Formula.into(),
                )),
                text => Ok(Some(Cow::from(text))),
            };
            let built = out.builder.fill(&mapping, cell);
            out.push(number, built)?;
        }
        Ok(())
    }

    /// The numbers of the first and last rows of each merged cell in a column, in order.
    fn merged_rows(&mut self, sheet: &str, column: usize) -> Result<Vec<(u64, u64)>> {
        let merged = match &mut self.sheets {
            Sheets::Xlsx(book) => book
                .merge_cells_by_sheet_name(sheet)
                .map_err(|error| self.origin.damaged(error))?,
            Sheets::Xls(book) => book
                .merge_cells_by_sheet_name(sheet)
                .map_err(|error| self.origin.damaged(error))?,
            _ => Vec::new(),
        };
        let in_column = merged
            .into_iter()
            .filter(|cell| cell.start.1 as usize == column);
        let mut rows: Vec<_> = in_column
            .map(|Dimensions { start, end }| (u64::from(start.0) + 1, u64::from(end.0) + 1))
            .collect();
        rows.sort_unstable();
        Ok(rows)
    }

    /// Only `.xlsx` can be read a cell at a time.
    fn rows(&mut self, sheet: &str) -> Result<Box<dyn Iterator<Item = Result<Row>> + '_>> {
        let origin = self.origin;
        match &mut self.sheets {
            Sheets::Xlsx(book) => {
                let mut cells = book
                    .worksheet_cells_reader(sheet)
                    .map_err(|error| origin.damaged(error))?;
                Ok(Box::new(rows(move || {
                    let cell = cells
                        .next_cell_with_formula_metadata()
                        .map_err(|error| origin.damaged(error))?;
                    Ok(cell.map(|cell| match (cell.value, cell.formula) {
                        (DataRef::Empty, Some(_)) => (cell.pos, NO_VALUE.into()),
                        (value, _) => (cell.pos, text(value.into())),
                    }))
                })))
            }
            book => {
                let range = book
                    .worksheet_range(sheet)
                    .map_err(|error| origin.damaged(error))?;
                let (top, left) = range.start().unwrap_or_default();
                let placed = |(row, column, value): (usize, usize, &Data)| {
                    (
                        (top + row as u32, left + column as u32),
                        text(value.clone()),
                    )
                };
                let mut cells = range
                    .used_cells()
                    .map(placed)
                    .collect::<Vec<_>>()
                    .into_iter();
                Ok(Box::new(rows(move || Ok(cells.next()))))
            }
        }
    }
}

fn passed_over(file: String, reason: &str) -> Notice {
    Notice::PassedOver {
        file,
        reason: reason.into(),
    }
}

/// Gathers cells, which come one by one with their places, into the rows that are not blank.
fn rows(
    mut next_cell: impl FnMut() -> Result<Option<((u32, u32), String)>>,
) -> impl Iterator<Item = Result<Row>> {
    const EXCEL_COLUMNS: u32 = 1 << 14;
    let (mut row, mut has_ended): (Row, _) = ((0, Vec::new()), false);
    std::iter::from_fn(move || {
        loop {
            // Asking calamine for a cell after the last is an error.
            let cell = if has_ended { Ok(None) } else { next_cell() };
            has_ended = !matches!(cell, Ok(Some(_)));
            let ((number, column), text) = match cell {
                Ok(Some(cell)) => cell,
                Ok(None) => {
                    return (count_filled(&row.1) > 0).then(|| Ok(std::mem::take(&mut row)));
                }
                Err(error) => return Some(Err(error)),
            };
            let number = u64::from(number) + 1;
            let done = (number != row.0).then(|| std::mem::replace(&mut row, (number, Vec::new())));
            if !text.is_empty() && column < EXCEL_COLUMNS {
                row.1
                    .resize(row.1.len().max(column as usize + 1), String::new());
                row.1[column as usize] = text;
            }
            if let Some(done) = done.filter(|(_, cells)| count_filled(cells) > 0) {
                return Some(Ok(done));
            }
        }
    })
}

fn text(value: Data) -> String {
    match value {
        Data::String(text) => text,
        Data::Error(_) => String::new(),
        date @ Data::DateTime(_) => match date.as_datetime() {
            Some(time) => time.to_string().trim_end_matches(" 00:00:00").into(),
            None => date.to_string(),
        },
        other => other.to_string(),
    }
}
