//! One Parquet row for each document: doc, id, label, indices, values.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, Float64Array, Int32Array, Int64Array, ListArray, RecordBatch, StringArray,
};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, Field, Schema};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::compute_leaves;
use parquet::basic::Encoding;
use parquet::schema::types::ColumnPath;

use crate::Matrix;
use crate::Result;
use crate::output::new_file::NewFile;
use crate::result::properties;
use crate::vectors::MatrixRows;
use crate::vectors::transpose::Band;

pub(super) fn write(rows: &MatrixRows, file: &mut NewFile) -> Result<Vec<NewFile>> {
    let element = |kind| Arc::new(Field::new("element", kind, false));
    let schema = Arc::new(Schema::new(vec![
        Field::new("doc", DataType::Int64, false),
        Field::new("id", DataType::Utf8, false),
        Field::new("label", DataType::Utf8, true),
        Field::new("indices", DataType::List(element(DataType::Int32)), false),
        Field::new("values", DataType::List(element(DataType::Float64)), false),
    ]));
    let batch = |band: &Band, matrix: Matrix| {
        let offsets =
            OffsetBuffer::<i32>::new(matrix.indptr.iter().map(|&end| end as i32).collect());
        let list = |items: ArrayRef| {
            Arc::new(ListArray::new(
                element(items.data_type().clone()),
                offsets.clone(),
                items,
                None,
            ))
        };
        let columns: Vec<ArrayRef> = vec![
            Arc::new(Int64Array::from_iter_values(
                (band.first as i64..).take(band.documents.len()),
            )),
            Arc::new(StringArray::from_iter_values(
                band.documents.iter().map(|document| document.id.as_str()),
            )),
            Arc::new(StringArray::from_iter(
                band.documents
                    .iter()
                    .map(|document| document.label.as_deref()),
            )),
            list(Arc::new(Int32Array::from(matrix.indices))),
            list(Arc::new(Float64Array::from(matrix.data))),
        ];
        RecordBatch::try_new(schema.clone(), columns)
    };
    let items = |list: &str| ColumnPath::new([list, "list", "element"].map(String::from).into());
    let properties = properties("doc")
        .set_column_encoding(items("indices"), Encoding::DELTA_BINARY_PACKED)
        .set_column_compression(items("values"), parquet::basic::Compression::UNCOMPRESSED);
    let (mut writer, encoders) =
        ArrowWriter::try_new(file, schema.clone(), Some(properties.build()))?
            .into_serialized_writer()?;
    // Each band is a row group, so that the threads do the encoding.
    rows.stream(
        |band, matrix| {
            let batch = batch(band, matrix)?;
            let mut chunks = Vec::new();
            for (index, mut encoder) in encoders.create_column_writers(0)?.into_iter().enumerate() {
                for leaf in compute_leaves(&schema.fields()[index], batch.column(index))? {
                    encoder.write(&leaf)?;
                }
                chunks.push(encoder.close()?);
            }
            Ok(chunks)
        },
        |chunks| {
            let mut group = writer.next_row_group()?;
            chunks
                .into_iter()
                .try_for_each(|chunk| chunk.append_to_row_group(&mut group))?;
            Ok(group.close().map(drop)?)
        },
    )?;
    writer.close()?;
    Ok(Vec::new())
}
