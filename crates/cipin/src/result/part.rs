//! What the three Parquet tables share.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use cipin_corpus::{ParquetFile, rows_in_batch};
use cipin_mapreduce::FileWriter;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ArrowWriter, ProjectionMask};
use parquet::basic::{Compression, Encoding};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder};
use parquet::file::statistics::Statistics;

use crate::{Damage, Result, ResultFolder};

/// The rows that are gathered before they are encoded, and that are decoded at a time.
pub(super) const BATCH_ROWS: usize = 4096;

/// Only the first column has statistics: a part is sorted by it, so they let a reader pass over whole row groups.
pub(crate) fn properties(first_column: &str) -> WriterPropertiesBuilder {
    WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_dictionary_enabled(false)
        .set_data_page_size_limit(256 << 10)
        .set_statistics_enabled(EnabledStatistics::None)
        .set_column_statistics_enabled(first_column.into(), EnabledStatistics::Chunk)
}

/// Writes flat columns of text and whole numbers.
pub(super) struct FlatWriter {
    schema: SchemaRef,
    writer: ArrowWriter<FileWriter>,
    /// What the open row group will take in a reader's memory, however well it compresses.
    group_bytes: usize,
}

impl FlatWriter {
    pub fn new(file: FileWriter, columns: Vec<Field>) -> Result<Self> {
        let mut properties =
            properties(columns[0].name()).set_max_row_group_row_count(Some(128 << 10));
        for column in columns
            .iter()
            .filter(|column| *column.data_type() == DataType::Int64)
            // This encoder takes a megabyte for each column, and a result may have hundreds of fields.
            .take(8)
        {
            properties = properties
                .set_column_encoding(column.name().as_str().into(), Encoding::DELTA_BINARY_PACKED);
        }
        let schema = Arc::new(Schema::new(columns));
        Ok(Self {
            writer: ArrowWriter::try_new(file, schema.clone(), Some(properties.build()))?,
            schema,
            group_bytes: 0,
        })
    }

    pub fn write(&mut self, columns: Vec<ArrayRef>) -> Result {
        const GROUP_BYTES: usize = 4 << 20;
        let bytes = columns
            .iter()
            .map(|column| column.to_data().get_slice_memory_size());
        self.group_bytes += bytes.sum::<Result<usize, _>>()?;
        self.writer
            .write(&RecordBatch::try_new(self.schema.clone(), columns)?)?;
        if self.group_bytes > GROUP_BYTES {
            self.group_bytes = 0;
            self.writer.flush()?;
        }
        Ok(())
    }

    pub fn close(self) -> Result<FileWriter> {
        Ok(self.writer.into_inner()?)
    }
}

/// Reads one file of a table in batches of rows.
pub(super) struct Part<'a> {
    result: &'a ResultFolder,
    name: String,
    file: ParquetFile,
    metadata: ArrowReaderMetadata,
    groups: std::vec::IntoIter<usize>,
    columns: ProjectionMask,
    /// Each row group has a reader of its own, with batches to suit the size of its rows.
    group: Option<ParquetRecordBatchReader>,
}

impl<'a> Part<'a> {
    /// `wanted` chooses row groups by the least and greatest values of their first column.
    pub fn open(
        result: &'a ResultFolder,
        table: &str,
        part: usize,
        wanted: impl Fn(&Statistics) -> bool,
    ) -> Result<Self> {
        let name = format!("{table}/part-r-{part:05}.parquet");
        let file = ParquetFile(result.file(&name)?);
        let metadata = ArrowReaderMetadata::load(&file, Default::default());
        let metadata =
            metadata.map_err(|error| result.damaged(&name, Damage::Malformed(error.into())))?;
        let all = metadata.metadata().row_groups();
        let is_wanted = |&group: &usize| all[group].column(0).statistics().is_none_or(&wanted);
        let groups = (0..all.len())
            .filter(is_wanted)
            .collect::<Vec<_>>()
            .into_iter();
        Ok(Self {
            result,
            name,
            file,
            metadata,
            groups,
            columns: ProjectionMask::all(),
            group: None,
        })
    }

    /// Reads only these columns, which keep their order.
    pub fn only(self, columns: &[usize]) -> Result<Self> {
        let schema = self.metadata.parquet_schema();
        if columns.iter().any(|&column| column >= schema.num_columns()) {
            return Err(self.result.damaged(&self.name, Damage::Shape));
        }
        Ok(Self {
            columns: ProjectionMask::leaves(schema, columns.iter().copied()),
            ..self
        })
    }

    pub fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        loop {
            if let Some(batch) = self.group.as_mut().and_then(Iterator::next) {
                return Ok(Some(batch?));
            }
            self.group = None;
            let Some(group) = self.groups.next() else {
                return Ok(None);
            };
            let rows = rows_in_batch(self.metadata.metadata().row_group(group), BATCH_ROWS);
            let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(
                self.file.clone(),
                self.metadata.clone(),
            );
            self.group = Some(
                builder
                    .with_row_groups(vec![group])
                    .with_projection(self.columns.clone())
                    .with_batch_size(rows)
                    .build()?,
            );
        }
    }

    pub fn cast<A: Array + Clone + 'static>(&self, column: Option<&ArrayRef>) -> Result<A> {
        let column = column.and_then(|column| column.as_any().downcast_ref());
        column
            .cloned()
            .ok_or_else(|| self.result.damaged(&self.name, Damage::Shape))
    }
}

/// Whether a row group of terms may hold one of `terms`, which are sorted. With `None`, all do.
pub(super) fn may_hold(terms: Option<&[&str]>) -> impl Fn(&Statistics) -> bool {
    move |statistics| {
        let Some(terms) = terms else { return true };
        let from = statistics
            .min_bytes_opt()
            .map_or(0, |min| terms.partition_point(|term| term.as_bytes() < min));
        terms.get(from).is_some_and(|term| {
            statistics
                .max_bytes_opt()
                .is_none_or(|max| term.as_bytes() <= max)
        })
    }
}
