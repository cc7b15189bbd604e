//! What the three Parquet tables share.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use cipin_corpus::ParquetFile;
use cipin_mapreduce::FileWriter;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};
use parquet::basic::{Compression, Encoding};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder};
use parquet::file::statistics::Statistics;

use crate::{Result, ResultFolder};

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
}

impl FlatWriter {
    pub fn new(file: FileWriter, columns: Vec<Field>) -> Result<Self> {
        let mut properties = properties(columns[0].name()).set_max_row_group_row_count(Some(128 << 10));
        for column in columns.iter().filter(|column| *column.data_type() == DataType::Int64) {
            properties = properties.set_column_encoding(column.name().as_str().into(), Encoding::DELTA_BINARY_PACKED);
        }
        let schema = Arc::new(Schema::new(columns));
        Ok(Self { writer: ArrowWriter::try_new(file, schema.clone(), Some(properties.build()))?, schema })
    }

    pub fn write(&mut self, columns: Vec<ArrayRef>) -> Result {
        self.writer.write(&RecordBatch::try_new(self.schema.clone(), columns)?)?;
        if self.writer.in_progress_size() > 2 << 20 {
            self.writer.flush()?;
        }
        Ok(())
    }

    pub fn close(self) -> Result<FileWriter> {
        Ok(self.writer.into_inner()?)
    }
}

/// One file of a table.
pub(super) struct Part<'a> {
    result: &'a ResultFolder,
    name: String,
    file: ParquetFile,
    metadata: ArrowReaderMetadata,
}

impl<'a> Part<'a> {
    pub fn open(result: &'a ResultFolder, table: &str, part: usize) -> Result<Self> {
        let name = format!("{table}/part-r-{part:05}.parquet");
        let file = ParquetFile(result.file(&name)?);
        let metadata = ArrowReaderMetadata::load(&file, Default::default());
        let metadata = metadata.map_err(|error| result.damaged(&name, format!("is not Parquet ({error})")))?;
        Ok(Self { result, name, file, metadata })
    }

    /// The row groups whose first column may hold what `wanted` asks for, judged by their least and greatest values.
    pub fn row_groups(&self, wanted: impl Fn(&Statistics) -> bool) -> Vec<usize> {
        let groups = self.metadata.metadata().row_groups().iter().enumerate();
        groups.filter(|(_, group)| group.column(0).statistics().is_none_or(&wanted)).map(|(index, _)| index).collect()
    }

    pub fn reader(&self, row_groups: Vec<usize>) -> ParquetRecordBatchReaderBuilder<ParquetFile> {
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(self.file.clone(), self.metadata.clone());
        builder.with_row_groups(row_groups).with_batch_size(BATCH_ROWS)
    }

    pub fn cast<A: Array + Clone + 'static>(&self, column: Option<&ArrayRef>) -> Result<A> {
        let column = column.and_then(|column| column.as_any().downcast_ref());
        column.cloned().ok_or_else(|| self.result.damaged(&self.name, "does not have the columns of its table"))
    }
}

/// Whether a row group of terms may hold `term`. With `None`, all do.
pub(super) fn may_hold(term: Option<&str>) -> impl Fn(&Statistics) -> bool {
    move |statistics| {
        term.map(str::as_bytes).is_none_or(|term| {
            statistics.min_bytes_opt().is_none_or(|min| min <= term)
                && statistics.max_bytes_opt().is_none_or(|max| term <= max)
        })
    }
}
