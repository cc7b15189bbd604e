//! Parquet files and Arrow tables.

use std::borrow::Cow;
use std::io::{BufReader, Read};

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch, RecordBatchReader, downcast_dictionary_array};
use arrow_cast::display::array_value_to_string;
use arrow_schema::{ArrowError, DataType, Field, FieldRef, Schema};
use cipin_storage::FileReader;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};
use parquet::errors::ParquetError;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::{ChunkReader, Length};

use crate::detect::prose::{SURVEYED, Survey};
use crate::list::origin::Origin;
use crate::record::date::DateName;
use crate::record::rows::Rows;
use crate::{Findings, Problem, Result};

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
    let file = ParquetFile(file);
    let metadata = ArrowReaderMetadata::load(&file, Default::default()).map_err(damaged)?;
    // A column of repeated cells is far larger than it is stored, so no batch has many rows.
    let groups = metadata.metadata().row_groups().iter();
    let batch_rows = groups
        .map(|group| rows_in_batch(group, 64))
        .min()
        .unwrap_or(1);
    let open = |columns: &[usize]| {
        let builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(file.clone(), metadata.clone());
        let wanted = ProjectionMask::roots(builder.parquet_schema(), columns.iter().copied());
        builder
            .with_projection(wanted)
            .with_batch_size(batch_rows)
            .build()
            .map_err(damaged)
    };

    // Other columns may hold pictures or vectors, which need never be decoded.
    let (schema, origin) = (metadata.schema(), out.origin);
    let with_text: Vec<_> = (0..schema.fields().len())
        .filter(|&column| is_surveyed(schema.field(column)))
        .collect();
    let first = first_batches(&mut open(&with_text)?, origin)?;
    let findings = findings(schema, &first, out)?;
    let mapping = findings
        .map(&names(schema), out.columns)
        .map_err(|problem| origin.unsuitable(problem))?;
    let batches = open(
        &mapping
            .iter()
            .map(|&(column, _)| column)
            .collect::<Vec<_>>(),
    )?;
    read_rows(&batches.schema(), batches, findings, out)
}

pub(crate) fn read_batches(mut batches: impl RecordBatchReader, out: &mut Rows) -> Result {
    let (schema, first) = (batches.schema(), first_batches(&mut batches, out.origin)?);
    let findings = findings(&schema, &first, out)?;
    read_rows(
        &schema,
        first.into_iter().map(Ok).chain(batches),
        findings,
        out,
    )
}

fn is_surveyed(column: &Field) -> bool {
    is_text(column.data_type()) || DateName::of(column.name()).is_some()
}

fn is_text(kind: &DataType) -> bool {
    match kind {
        DataType::Dictionary(_, values) => is_text(values),
        DataType::List(item) | DataType::LargeList(item) => is_text(item.data_type()),
        _ => kind.is_string(),
    }
}

/// Enough batches to judge the columns by.
fn first_batches(
    batches: &mut impl RecordBatchReader,
    origin: &Origin,
) -> Result<Vec<RecordBatch>> {
    let (mut first, mut rows, mut bytes) = (Vec::new(), 0, 0);
    while rows < SURVEYED
        && bytes < 1 << 20
        && let Some(batch) = batches.next()
    {
        let batch = batch.map_err(|error| origin.damaged(error))?;
        (rows, bytes) = (
            rows + batch.num_rows(),
            bytes + batch.get_array_memory_size(),
        );
        first.push(batch);
    }
    Ok(first)
}

fn findings(schema: &Schema, first: &[RecordBatch], out: &Rows) -> Result<Findings> {
    let names = names(schema);
    let cells = |(batch, row): (&RecordBatch, usize)| {
        let cell = |field: &FieldRef| {
            let column = batch
                .column_by_name(field.name())
                .filter(|_| is_surveyed(field))?;
            let text = text(column, row).ok()?;
            Some(text[..text.floor_char_boundary(8 << 10)].to_owned())
        };
        schema
            .fields()
            .iter()
            .map(|field| cell(field).unwrap_or_default())
            .collect()
    };
    let rows = first
        .iter()
        .flat_map(|batch| (0..batch.num_rows()).map(move |row| (batch, row)));
    let rows: Vec<Vec<String>> = rows.take(SURVEYED).map(cells).collect();
    Survey::of_rows(&names, &rows)
        .findings(out.columns)
        .map_err(|problem| out.origin.unsuitable(problem))
}

fn read_rows(
    schema: &Schema,
    batches: impl Iterator<Item = Result<RecordBatch, ArrowError>>,
    findings: Findings,
    out: &mut Rows,
) -> Result {
    let mapping = findings
        .map(&names(schema), out.columns)
        .map_err(|problem| out.origin.unsuitable(problem))?;
    out.set_findings(findings)?;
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
