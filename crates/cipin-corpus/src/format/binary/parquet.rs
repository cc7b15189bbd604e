//! Parquet files and Arrow tables.

use std::borrow::Cow;
use std::io::{BufReader, Read};
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch, RecordBatchReader, downcast_dictionary_array};
use arrow_cast::display::array_value_to_string;
use arrow_schema::{ArrowError, DataType, Field, FieldRef, Schema};
use cipin_storage::FileReader;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::errors::ParquetError;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::{ChunkReader, Length};

use crate::detect::prose::{SURVEYED, Survey};
use crate::list::origin::Origin;
use crate::record::columns::Columns;
use crate::record::date::DateName;
use crate::record::rows::Rows;
use crate::{Findings, Problem, Result};

/// A stored file that the `parquet` crate can read.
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

/// A Parquet file whose columns' roles are known.
pub(crate) struct Table<'a> {
    origin: &'a Origin,
    file: ParquetFile,
    metadata: ArrowReaderMetadata,
    findings: Findings,
    /// The columns that are decoded. Others may hold pictures or vectors.
    wanted: Vec<usize>,
}

impl<'a> Table<'a> {
    /// The roles come from the file's first rows, whichever of its row groups are then read.
    pub fn open(file: FileReader, origin: &'a Origin, columns: &Columns) -> Result<Self> {
        let file = ParquetFile(file);
        let metadata = ArrowReaderMetadata::load(&file, Default::default())
            .map_err(|error| origin.damaged(error))?;
        let schema = metadata.schema().clone();
        let with_text =
            (0..schema.fields().len()).filter(|&column| is_surveyed(schema.field(column)));
        let mut table = Self {
            origin,
            file,
            metadata,
            findings: Findings::default(),
            wanted: with_text.collect(),
        };

        let first = first_batches(&mut table.batches(0..table.groups().len())?, origin)?;
        table.findings = findings(&schema, &first, origin, columns)?;
        let mapping = table
            .findings
            .map(&names(&schema), columns)
            .map_err(|problem| origin.unsuitable(problem))?;
        table.wanted = mapping.iter().map(|&(column, _)| column).collect();
        Ok(table)
    }

    fn groups(&self) -> &[RowGroupMetaData] {
        self.metadata.metadata().row_groups()
    }

    /// The bytes that each row group takes in the file.
    pub fn group_sizes(&self) -> Vec<u64> {
        self.groups()
            .iter()
            .map(|group| group.compressed_size().max(0) as u64)
            .collect()
    }

    fn batches(&self, groups: Range<usize>) -> Result<ParquetRecordBatchReader> {
        // A column of repeated cells is far larger than it is stored, so no batch has many rows.
        let batch_rows = self.groups()[groups.clone()]
            .iter()
            .map(|group| rows_in_batch(group, 64))
            .min();
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(
            self.file.clone(),
            self.metadata.clone(),
        );
        let wanted = ProjectionMask::roots(builder.parquet_schema(), self.wanted.iter().copied());
        let builder = builder
            .with_projection(wanted)
            .with_row_groups(groups.collect());
        builder
            .with_batch_size(batch_rows.unwrap_or(1))
            .build()
            .map_err(|error| self.origin.damaged(error))
    }
}

/// Reads those of `groups` that the file has. Damage spoils only its own row group, however the file was split.
pub(crate) fn read(file: FileReader, groups: Range<usize>, out: &mut Rows) -> Result {
    let table = Table::open(file, out.origin, out.columns)?;
    out.set_findings(table.findings.clone())?;
    let mut rows_before = 0;
    for (number, group) in table.groups().iter().enumerate() {
        if groups.contains(&number) {
            let read = |batches: ParquetRecordBatchReader| {
                read_rows(
                    &batches.schema(),
                    batches,
                    &table.findings,
                    rows_before,
                    out,
                )
            };
            table
                .batches(number..number + 1)
                .and_then(read)
                .or_else(|error| out.skip(error))?;
        }
        rows_before += group.num_rows().max(0) as u64;
    }
    Ok(())
}

pub(crate) fn read_batches(mut batches: impl RecordBatchReader, out: &mut Rows) -> Result {
    let (schema, first) = (batches.schema(), first_batches(&mut batches, out.origin)?);
    let findings = findings(&schema, &first, out.origin, out.columns)?;
    out.set_findings(findings.clone())?;
    read_rows(
        &schema,
        first.into_iter().map(Ok).chain(batches),
        &findings,
        0,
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

fn findings(
    schema: &Schema,
    first: &[RecordBatch],
    origin: &Origin,
    columns: &Columns,
) -> Result<Findings> {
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
        .findings(columns)
        .map_err(|problem| origin.unsuitable(problem))
}

fn read_rows(
    schema: &Schema,
    batches: impl Iterator<Item = Result<RecordBatch, ArrowError>>,
    findings: &Findings,
    rows_before: u64,
    out: &mut Rows,
) -> Result {
    let mapping = findings
        .map(&names(schema), out.columns)
        .map_err(|problem| out.origin.unsuitable(problem))?;
    let mut number = rows_before;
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
