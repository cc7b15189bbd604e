//! Parquet files and Arrow tables.

use std::borrow::Cow;
use std::io::{BufReader, Read};

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatchReader, downcast_dictionary_array};
use arrow_cast::display::array_value_to_string;
use arrow_schema::{DataType, Schema};
use cipin_storage::FileReader;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use crate::record::rows::Rows;
use crate::{Problem, Result};
use parquet::file::metadata::RowGroupMetaData;

/// A local or HDFS file that the `parquet` crate can read.
#[derive(Clone)]
pub struct ParquetFile(pub FileReader);

impl Length for ParquetFile {
    fn len(&self) -> u64 {
        self.0.size()
    }
}

impl ChunkReader for ParquetFile {
    type T = BufReader<FileReader>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::new(self.0.range(start..self.len())))
    }

    fn get_bytes(&self, start: u64, len: usize) -> Result<bytes::Bytes, ParquetError> {
        let end = start
            .checked_add(len as u64)
            .filter(|&end| end <= self.len());
        let end =
            end.ok_or_else(|| ParquetError::EOF("a page lies beyond the end of the file".into()))?;
        let mut bytes = vec![0; len];
        self.0.range(start..end).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

/// How many rows of a row group to decode at a time, up to `most`, so that a batch takes about a megabyte.
pub fn rows_in_batch(group: &RowGroupMetaData, most: usize) -> usize {
    let row_bytes = group.total_byte_size() / group.num_rows().max(1);
    (((1 << 20) / row_bytes.max(1)) as usize).clamp(1, most)
}

fn names(schema: &Schema) -> Vec<String> {
    schema
        .fields()
        .iter()
        .map(|field| field.name().clone())
        .collect()
}

pub(crate) fn read(file: FileReader, out: &mut Rows) -> Result {
    let damaged = |error: ParquetError| out.origin.damaged(error);
    let builder = ParquetRecordBatchReaderBuilder::try_new(ParquetFile(file)).map_err(damaged)?;
    let mapping = out
        .columns
        .map_header(&names(builder.schema()))
        .map_err(|cause| out.origin.unsuitable(cause))?;
    let wanted = ProjectionMask::roots(
        builder.parquet_schema(),
        mapping.iter().map(|&(column, _)| column),
    );
    // A column of repeated cells is far larger than it is stored, so no batch has many rows.
    let groups = builder.metadata().row_groups().iter();
    let batch_rows = groups
        .map(|group| rows_in_batch(group, 64))
        .min()
        .unwrap_or(1);
    let batches = builder
        .with_projection(wanted)
        .with_batch_size(batch_rows)
        .build()
        .map_err(damaged)?;
    read_batches(batches, out)
}

pub(crate) fn read_batches(batches: impl RecordBatchReader, out: &mut Rows) -> Result {
    let mapping = out
        .columns
        .map_header(&names(&batches.schema()))
        .map_err(|cause| out.origin.unsuitable(cause))?;
    let mut number = 0;
    for batch in batches {
        let batch = batch.map_err(|error| out.origin.damaged(error))?;
        for row in 0..batch.num_rows() {
            number += 1;
            let in_column = |column, problem| {
                Problem::InColumn(
                    batch.schema().field(column).name().into(),
                    Box::new(problem),
                )
            };
            let cell = |column| {
                text(batch.column(column), row)
                    .map(Some)
                    .map_err(|problem| in_column(column, problem))
            };
            let built = out.builder.fill(&mapping, cell);
            out.push(number, built)?;
        }
    }
    Ok(())
}

/// A value as text, and a list of values as lines.
fn text(column: &dyn Array, row: usize) -> Result<Cow<'_, str>, Problem> {
    let utf8 = |bytes| {
        str::from_utf8(bytes)
            .map(Cow::from)
            .map_err(|_| Problem::NotTextValue("bytes that are not UTF-8".into()))
    };
    let lines = |list: &dyn Array| {
        Ok((0..list.len())
            .map(|i| text(list, i))
            .collect::<Result<Vec<_>, _>>()?
            .join("\n")
            .into())
    };
    match column.data_type() {
        _ if column.is_null(row) => Ok("".into()),
        DataType::Utf8 => Ok(column.as_string::<i32>().value(row).into()),
        DataType::LargeUtf8 => Ok(column.as_string::<i64>().value(row).into()),
        DataType::Utf8View => Ok(column.as_string_view().value(row).into()),
        DataType::Binary => utf8(column.as_binary::<i32>().value(row)),
        DataType::LargeBinary => utf8(column.as_binary::<i64>().value(row)),
        DataType::BinaryView => utf8(column.as_binary_view().value(row)),
        DataType::Dictionary(..) => downcast_dictionary_array!(
            column => column.key(row).map_or(Ok("".into()), |key| text(column.values(), key)),
            _ => unreachable!("it is a dictionary")
        ),
        // The instant is stored in UTC. Showing it in a named zone would take a database of zones.
        DataType::Timestamp(unit, Some(_)) => {
            arrow_cast::cast(&column.slice(row, 1), &DataType::Timestamp(*unit, None))
                .and_then(|instant| array_value_to_string(&instant, 0))
                .map(|instant| (instant + "Z").into())
                .map_err(|error| Problem::Unreadable(error.to_string()))
        }
        DataType::List(_) => lines(&column.as_list::<i32>().value(row)),
        DataType::LargeList(_) => lines(&column.as_list::<i64>().value(row)),
        nested @ (DataType::Struct(_) | DataType::Map(..)) => {
            Err(Problem::NotTextValue(format!("a value of type {nested}")))
        }
        _ => array_value_to_string(column, row)
            .map(Cow::from)
            .map_err(|error| Problem::Unreadable(error.to_string())),
    }
}
