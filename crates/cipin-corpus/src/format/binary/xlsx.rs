//! Excel workbooks. Every sheet that has a body column is read, and the others are listed.

use std::borrow::Cow;
use std::io::BufReader;

use calamine::{Data, DataRef, DataType, Reader, Xlsx, XlsxError};
use cipin_storage::FileReader;

use crate::detect::header::{TITLE_ROWS, header_row};
use crate::format::text::csv::count_filled;
use crate::record::rows::Rows;
use crate::{Error, Notice, Result};

/// A row's number, and its cells up to the last that is filled.
type Row = (u64, Vec<String>);

pub(crate) fn read(file: FileReader, headerless: &[String], out: &mut Rows) -> Result {
    let (origin, columns) = (out.origin, out.columns);
    let damaged = |error: XlsxError| origin.damaged(error);
    let mut workbook = Xlsx::new(BufReader::new(file)).map_err(damaged)?;
    let (sheets, mut refusals, mut has_table) = (workbook.sheet_names(), Vec::new(), false);
    for sheet in &sheets {
        let mut cells = match workbook.worksheet_cells_reader(sheet) {
            Err(XlsxError::NotAWorksheet(_)) => continue,
            cells => cells.map_err(damaged)?,
        };
        let mut rows = rows(|| {
            Ok(cells
                .next_cell()
                .map_err(damaged)?
                .map(|cell| (cell.get_position(), text(cell.get_value()))))
        });
        let first: Vec<Row> = rows.by_ref().take(TITLE_ROWS).collect::<Result<_>>()?;
        if first.is_empty() {
            continue;
        }
        let sample: Vec<_> = first.iter().map(|(_, cells)| cells.clone()).collect();
        let header = header_row(&sample, columns).unwrap_or(0);
        let (names, skipped) = if headerless.is_empty() {
            (&sample[header][..], header + 1)
        } else {
            (headerless, 0)
        };
        let source = if sheets.len() > 1 {
            format!("{}/{sheet}", origin.name).into()
        } else {
            origin.name.clone()
        };
        let mapping = match columns.map_header(names) {
            Ok(mapping) => mapping,
            Err(cause) if columns.require(names).is_ok() => {
                return Err(Error::Unsuitable {
                    file: source.to_string(),
                    problem: cause,
                });
            }
            Err(cause) => {
                refusals.push((source.to_string(), cause));
                continue;
            }
        };
        has_table = true;
        out.builder.document.source = source;
        for row in first.iter().skip(skipped).cloned().map(Ok).chain(rows) {
            let (number, cells) = row?;
            if cells != names {
                let built = out.builder.fill(&mapping, |column| {
                    Ok(Some(Cow::from(
                        cells.get(column).map_or("", String::as_str),
                    )))
                });
                out.push(number, built)?;
            }
        }
    }
    match refusals.first() {
        Some((file, cause)) if !has_table => Err(Error::Unsuitable {
            file: file.clone(),
            problem: cause.clone(),
        }),
        _ => refusals.into_iter().try_for_each(|(file, _)| {
            out.notice(Notice::PassedOver {
                file,
                reason: "a sheet with no body column".into(),
            })
        }),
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

fn text(value: &DataRef) -> String {
    match Data::from(value.clone()) {
        Data::String(text) => text,
        Data::Error(_) => String::new(),
        date @ Data::DateTime(_) => match date.as_datetime() {
            Some(time) => time.to_string().trim_end_matches(" 00:00:00").into(),
            None => date.to_string(),
        },
        other => other.to_string(),
    }
}
