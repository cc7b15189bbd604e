//! One Parquet row for each document: doc, id, label, indices, values. Each band is a row group.

use std::io::Write;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int32Array, Int64Array, ListArray, StringArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, Field, FieldRef, Schema};
use cipin_mapreduce::{FileWriter, Sink};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::basic::{Compression, Encoding};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::ColumnPath;

use crate::output::new_file::NewFile;
use crate::result::properties;
use crate::vectors::MatrixRows;
use crate::vectors::transpose::Band;
use crate::{Matrix, Result};

pub(super) fn write(rows: &MatrixRows, file: &mut NewFile) -> Result {
    let MatrixWriter { mut file, encoders } = MatrixWriter::new(file)?;
    rows.stream(
        |band, matrix| encode(band, matrix, &encoders),
        |chunks| append(chunks, &mut file),
    )?;
    Ok(file.close().map(drop)?)
}

pub(super) struct MatrixWriter<W: Write + Send> {
    file: SerializedFileWriter<W>,
    encoders: ArrowRowGroupWriterFactory,
}

impl<W: Write + Send> MatrixWriter<W> {
    pub fn new(file: W) -> Result<Self> {
        let items =
            |list: &str| ColumnPath::new([list, "list", "element"].map(String::from).into());
        let properties = properties("doc")
            .set_column_encoding(items("indices"), Encoding::DELTA_BINARY_PACKED)
            .set_column_compression(items("values"), Compression::UNCOMPRESSED);
        let writer = ArrowWriter::try_new(
            file,
            Schema::new(Vec::from(fields())).into(),
            Some(properties.build()),
        )?;
        let (file, encoders) = writer.into_serialized_writer()?;
        Ok(Self { file, encoders })
    }

    pub fn write(&mut self, band: &Band, matrix: Matrix) -> Result {
        append(encode(band, matrix, &self.encoders)?, &mut self.file)
    }
}

impl Sink for MatrixWriter<FileWriter> {
    fn close(self) -> cipin_mapreduce::Result<FileWriter> {
        Ok(self.file.into_inner()?)
    }
}

fn element(kind: DataType) -> FieldRef {
    Arc::new(Field::new("element", kind, false))
}

fn fields() -> [Field; 5] {
    [
        Field::new("doc", DataType::Int64, false),
        Field::new("id", DataType::Utf8, false),
        Field::new("label", DataType::Utf8, true),
        Field::new("indices", DataType::List(element(DataType::Int32)), false),
        Field::new("values", DataType::List(element(DataType::Float64)), false),
    ]
}

fn encode(
    band: &Band,
    matrix: Matrix,
    encoders: &ArrowRowGroupWriterFactory,
) -> Result<Vec<ArrowColumnChunk>> {
    let offsets = OffsetBuffer::<i32>::new(matrix.indptr.iter().map(|&end| end as i32).collect());
    let list = |items: ArrayRef| {
        Arc::new(ListArray::new(
            element(items.data_type().clone()),
            offsets.clone(),
            items,
            None,
        ))
    };
    let documents = || band.documents.iter();
    let columns: [ArrayRef; 5] = [
        Arc::new(Int64Array::from_iter_values(
            documents().map(|document| document.doc as i64),
        )),
        Arc::new(StringArray::from_iter_values(
            documents().map(|document| document.id.as_str()),
        )),
        Arc::new(StringArray::from_iter(
            documents().map(|document| document.label.as_deref()),
        )),
        list(Arc::new(Int32Array::from(matrix.indices))),
        list(Arc::new(Float64Array::from(matrix.data))),
    ];
    let mut chunks = Vec::new();
    for ((field, column), mut encoder) in fields()
        .iter()
        .zip(&columns)
        .zip(encoders.create_column_writers(0)?)
    {
        for leaf in compute_leaves(field, column)? {
            encoder.write(&leaf)?;
        }
        chunks.push(encoder.close()?);
    }
    Ok(chunks)
}

fn append(
    chunks: Vec<ArrowColumnChunk>,
    file: &mut SerializedFileWriter<impl Write + Send>,
) -> Result {
    let mut group = file.next_row_group()?;
    chunks
        .into_iter()
        .try_for_each(|chunk| chunk.append_to_row_group(&mut group))?;
    Ok(group.close().map(drop)?)
}
