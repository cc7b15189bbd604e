//! A table of words as a workbook, CSV, Arrow or a chart.

use std::io::Write;
use std::sync::Arc;

use arrow_array::builder::{ArrayBuilder, Float64Builder, Int64Builder, StringBuilder};
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use cipin_mapreduce::Location;

use rust_xlsxwriter::{Format, Workbook};

use super::chart::{Chart, Series};
use super::new_file::NewFile;
use crate::query::column::{Column, is_number, listing_order, names_a_year};

use crate::{Cell, CellValue, Error, Result, Separated, Separator, TableRows, Usage, grouped};

/// Excel's limits.
const SHEET_ROWS: u64 = 1 << 20;
const SHEET_COLUMNS: usize = 1 << 14;

impl TableRows<'_> {
    /// Writes a `.xlsx`, `.csv`, `.tsv` or `.parquet` file, or an `.svg` chart, and returns how many rows it had.
    pub fn write(&self, output: impl Into<Location>, overwrite: bool) -> Result<u64> {
        let output = output.into();
        let write = match &*crate::output::extension(&output) {
            "xlsx" => Self::write_workbook,
            "csv" => |rows: &Self, file: &mut NewFile| rows.write_separated(file, Separator::Comma),
            "tsv" => |rows: &Self, file: &mut NewFile| rows.write_separated(file, Separator::Tab),
            "parquet" => |rows: &Self, file: &mut NewFile| super::table_parquet::write(rows, file),
            "svg" => Self::write_chart,
            _ => {
                return Err(Usage::Extension(output, ".xlsx, .csv, .tsv, .parquet or .svg").into());
            }
        };
        let mut file = NewFile::begin(&output, overwrite)?;
        let rows = write(self, &mut file)?;
        file.publish().map(|()| rows)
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

    fn write_workbook(&self, file: &mut NewFile) -> Result<u64> {
        let (header, mut rows) = (self.header(), 0);
        let has_row_for_each_document = self.by.is_empty() && self.table.conditions.is_empty();
        if header.len() > SHEET_COLUMNS
            || has_row_for_each_document && self.result.manifest().documents >= SHEET_ROWS
        {
            return Err(Usage::LargeWorkbook.into());
        }
        let mut book = Workbook::new();
        book.set_tempdir(
            file.scratch()
                .filter(|folder| folder.is_dir())
                .unwrap_or_else(std::env::temp_dir),
        )
        .map_err(Error::other)?;
        let sheet = book
            .use_zip_large_file(header.len() > 100)
            .add_worksheet_with_constant_memory()
            .map_err(Error::other)?;
        sheet
            .set_freeze_panes(1, self.keys() as u16)
            .map_err(Error::other)?;
        for (column, name) in (0..).zip(&header) {
            let width = if usize::from(column) < self.keys() {
                16
            } else {
                (name.len() + 2).clamp(9, 30) as u8
            };
            sheet
                .set_column_width(column, width)
                .and_then(|sheet| {
                    sheet.write_string_with_format(0, column, name, &Format::new().set_bold())
                })
                .map_err(Error::other)?;
        }
        self.each(|row| {
            rows += 1;
            if rows >= SHEET_ROWS {
                return Err(Usage::LargeWorkbook.into());
            }
            for (column, cell) in (0..).zip(self.cells(row)) {
                // A string stays a string, with its zeros, and is never a formula.
                let written = match cell {
                    Cell::Text(text) => sheet.write_string(rows as u32, column, text),
                    Cell::Whole(number) => sheet.write_number(rows as u32, column, number as f64),
                    Cell::Rate(number) => sheet.write_number(rows as u32, column, number),
                    Cell::Empty => continue,
                };
                written.map_err(Error::other)?;
            }
            Ok(())
        })?;
        // A zip's writer must be able to go back, which a file on a cluster cannot.
        let mut draft = tempfile::tempfile()?;
        book.save_to_writer(&mut draft).map_err(Error::other)?;
        std::io::Seek::rewind(&mut draft)?;
        std::io::copy(&mut draft, file)?;
        Ok(rows)
    }

    /// The Arrow types of the columns.
    pub fn schema(&self) -> SchemaRef {
        let header = self.header();
        let first_measure = header.len() - self.measures().len();
        let kind = |place: usize| match place {
            _ if place < self.keys() => DataType::Utf8,
            _ if place >= first_measure && self.table.per.is_some() => DataType::Float64,
            _ => DataType::Int64,
        };
        Arc::new(Schema::new(
            header
                .iter()
                .enumerate()
                .map(|(place, name)| Field::new(name, kind(place), true))
                .collect::<Vec<_>>(),
        ))
    }

    /// Gives the rows as Arrow batches of a few megabytes.
    pub fn each_batch(&self, mut each: impl FnMut(RecordBatch) -> Result + Send) -> Result {
        let schema = self.schema();
        let mut columns: Vec<_> = schema
            .fields()
            .iter()
            .map(|field| Builder::new(field.data_type()))
            .collect();
        let (most_rows, mut rows) = (((256 << 10) / columns.len()).clamp(16, 8192), 0);
        let mut flush = |columns: &mut [Builder]| {
            each(RecordBatch::try_new(
                schema.clone(),
                columns.iter_mut().map(Builder::finish).collect(),
            )?)
        };
        self.each(|row| {
            columns
                .iter_mut()
                .zip(self.cells(row))
                .for_each(|(column, cell)| column.push(cell));
            rows += 1;
            if rows % most_rows == 0 {
                flush(&mut columns)
            } else {
                Ok(())
            }
        })?;
        flush(&mut columns)
    }

    /// Time runs along the chart, or else the first column does. The other columns make a series for each value.
    fn write_chart(&self, file: &mut NewFile) -> Result<u64> {
        let is_time = |place: &usize| {
            matches!(self.by[*place], Column::Period(_) | Column::Date)
                || names_a_year(&self.table.by[*place])
        };
        let time = (0..self.by.len()).find(is_time);
        let along = time.unwrap_or(0);
        let (mut points, mut rows) = (Vec::new(), 0);
        self.each(|row| {
            rows += 1;
            if points.len() > Chart::MOST_SERIES * Chart::MOST_POINTS {
                return Err(Usage::LargeChart(Chart::MOST_SERIES, Chart::MOST_POINTS).into());
            }
            let others: Vec<_> = row
                .keys
                .iter()
                .enumerate()
                .filter(|&(place, _)| place != along)
                .map(|(_, key)| or_none(key))
                .collect();
            let values = self
                .cells(row)
                .skip(self.keys() + usize::from(!self.by.is_empty()) + 1);
            for (measure, cell) in self.measures().iter().zip(values) {
                let name = others
                    .iter()
                    .copied()
                    .chain((others.is_empty() || self.measures().len() > 1).then_some(&**measure));
                points.push((
                    name.collect::<Vec<_>>().join(" · "),
                    row.keys[along].clone(),
                    cell.number(),
                ));
            }
            Ok(())
        })?;

        // The documents without a date have no place on a line of time.
        points.retain(|(_, x, _)| time.is_none() || !x.is_empty());
        let mut places: Vec<_> = points.iter().map(|(_, x, _)| x.clone()).collect();
        places.sort_by(|a, b| listing_order(a, b));
        places.dedup();
        let mut series = Vec::<Series>::new();
        for (name, x, value) in points {
            if series.iter().all(|own| own.name != name) && series.len() <= Chart::MOST_SERIES {
                series.push(Series {
                    name: name.clone(),
                    values: vec![None; places.len()],
                });
            }
            let place = places
                .binary_search_by(|own| listing_order(own, &x))
                .unwrap_or_default();
            series
                .iter_mut()
                .filter(|own| own.name == name)
                .for_each(|own| {
                    own.values[place] = value.map(|value| value + own.values[place].unwrap_or(0.0))
                });
        }
        let chart = Chart {
            x_title: self.header().swap_remove(along),
            y_title: self.measure_title(),
            is_line: time.is_some()
                || places.len() > 12 && places.iter().all(|place| is_number(place)),
            places: places.iter().map(|place| or_none(place).into()).collect(),
            series,
            ..Chart::default()
        };
        Ok(file.write_all(chart.to_svg()?.as_bytes()).map(|()| rows)?)
    }

    fn measure_title(&self) -> String {
        let (what, of) = if self.table.value == CellValue::Df {
            ("Documents", "documents")
        } else {
            ("Occurrences", "words")
        };
        let title = match self.table.per {
            Some(per) if per.fract() == 0.0 => format!("{what} per {} {of}", grouped(per as u64)),
            Some(per) => format!("{what} per {per} {of}"),
            None => what.into(),
        };
        if let ([measure], 2..) = (self.measures(), self.by.len()) {
            format!("{measure}: {title}")
        } else {
            title
        }
    }
}

fn or_none(key: &str) -> &str {
    if key.is_empty() { "(none)" } else { key }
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

enum Builder {
    Text(StringBuilder),
    Whole(Int64Builder),
    Rate(Float64Builder),
}

impl Builder {
    fn new(kind: &DataType) -> Self {
        match kind {
            DataType::Utf8 => Self::Text(StringBuilder::new()),
            DataType::Int64 => Self::Whole(Int64Builder::with_capacity(0)),
            _ => Self::Rate(Float64Builder::with_capacity(0)),
        }
    }

    #[inline]
    fn push(&mut self, cell: Cell) {
        match self {
            Self::Text(column) => column.append_option(if let Cell::Text(text) = cell {
                Some(text)
            } else {
                None
            }),
            Self::Whole(column) => column.append_option(if let Cell::Whole(number) = cell {
                Some(number as i64)
            } else {
                None
            }),
            Self::Rate(column) => column.append_option(cell.number()),
        }
    }

    fn finish(&mut self) -> ArrayRef {
        match self {
            Self::Text(column) => ArrayBuilder::finish(column),
            Self::Whole(column) => ArrayBuilder::finish(column),
            Self::Rate(column) => ArrayBuilder::finish(column),
        }
    }
}
