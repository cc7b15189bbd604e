//! A table of words as Arrow batches.

use std::sync::Arc;

use arrow_array::builder::{ArrayBuilder, Float64Builder, Int64Builder, StringBuilder};
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema, SchemaRef};

use crate::{Cell, Result, TableRows};

impl TableRows<'_> {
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
