//! The postings table: term, docs, tfs. A list of more than [`ROW_POSTINGS`] goes on in further rows.

use std::sync::Arc;

use arrow_array::{Int32Array, Int64Array, ListArray, StringArray};
use cipin_mapreduce::{FileWriter, Output, Sink};
use parquet::basic::{Compression, Encoding};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, Int32Type, Int64Type};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::ColumnPath;

use super::part::{Part, may_hold, properties};
use crate::{Result, ResultFolder};

const TABLE: &str = "postings";

const SCHEMA: &str = "message postings {
    required binary term (STRING);
    required group docs (LIST) { repeated group list { required int64 element; } }
    required group tfs (LIST) { repeated group list { required int32 element; } }
}";

/// The most postings in a row.
pub(crate) const ROW_POSTINGS: usize = 1 << 16;

/// A writer and a reader each hold one row group, and looking up a term decodes one.
const GROUP_POSTINGS: usize = 256 << 10;
const GROUP_TERM_BYTES: usize = 512 << 10;

/// Writes Parquet's columns directly. Parquet marks where each list begins with two levels for every item, and Arrow's
/// writer would spend most of its time working those out.
pub(crate) struct PostingsWriter {
    writer: SerializedFileWriter<FileWriter>,
    terms: Vec<u8>,
    /// Where each row's term and postings end.
    rows: Vec<(usize, usize)>,
    docs: Vec<i64>,
    tfs: Vec<i32>,
    repetitions: Vec<i16>,
    definitions: Vec<i16>,
}

impl PostingsWriter {
    pub fn output() -> Output<Self> {
        let open = |file| {
            let mut properties = properties("term").set_write_batch_size(16 << 10);
            for list in ["docs", "tfs"] {
                let path = ColumnPath::new([list, "list", "element"].map(String::from).into());
                properties = properties
                    .set_column_encoding(path.clone(), Encoding::DELTA_BINARY_PACKED)
                    .set_column_compression(path, Compression::UNCOMPRESSED);
            }
            let writer = SerializedFileWriter::new(
                file,
                Arc::new(parse_message_type(SCHEMA)?),
                Arc::new(properties.build()),
            )?;
            let (terms, rows, docs, tfs, repetitions, definitions) = Default::default();
            Ok(Self {
                writer,
                terms,
                rows,
                docs,
                tfs,
                repetitions,
                definitions,
            })
        };
        Output::new(TABLE, open).extension(".parquet")
    }

    /// Lets `append` add postings to the current term's, and returns how many it added.
    #[inline]
    pub fn extend(
        &mut self,
        term: &str,
        append: impl FnOnce(&mut Vec<i64>, &mut Vec<i32>) -> cipin_writable::Result<()>,
    ) -> cipin_mapreduce::Result<u64> {
        let before = self.docs.len();
        append(&mut self.docs, &mut self.tfs)?;
        // A document with very many terms is tallied in parts, so a block may begin with the last one's document.
        if before > self.in_rows() && self.docs.get(before) == self.docs.get(before - 1) {
            self.docs.remove(before);
            self.tfs[before - 1] += self.tfs.remove(before);
        }
        let added = self.docs.len() - before;
        // Rows are cut at fixed places, so that they do not depend on how the postings arrived.
        while self.docs.len() - self.in_rows() > ROW_POSTINGS {
            self.end_row(term, self.in_rows() + ROW_POSTINGS)?;
        }
        Ok(added as u64)
    }

    pub fn end_term(&mut self, term: &str) -> Result {
        self.end_row(term, self.docs.len())
    }

    fn in_rows(&self) -> usize {
        self.rows.last().map_or(0, |&(_, end)| end)
    }

    fn end_row(&mut self, term: &str, end: usize) -> Result {
        self.terms.extend_from_slice(term.as_bytes());
        self.rows.push((self.terms.len(), end));
        if end >= GROUP_POSTINGS || self.terms.len() >= GROUP_TERM_BYTES {
            self.write_group()
        } else {
            Ok(())
        }
    }

    fn write_group(&mut self) -> Result {
        let (len, text) = (
            self.in_rows(),
            ByteArray::from(std::mem::take(&mut self.terms)),
        );
        self.definitions.resize(self.definitions.len().max(len), 1);
        self.repetitions.clear();
        self.repetitions.resize(len, 1);
        let (mut terms, mut start) = (Vec::with_capacity(self.rows.len()), (0, 0));
        for end in self.rows.drain(..) {
            terms.push(text.slice(start.0, end.0 - start.0));
            self.repetitions[start.1] = 0;
            start = end;
        }
        let levels = Some((&self.definitions[..len], &self.repetitions[..]));
        let mut group = self.writer.next_row_group()?;
        write_column::<ByteArrayType>(&mut group, &terms, None)?;
        write_column::<Int64Type>(&mut group, &self.docs[..len], levels)?;
        write_column::<Int32Type>(&mut group, &self.tfs[..len], levels)?;
        group.close()?;
        self.docs.drain(..len);
        self.tfs.drain(..len);
        Ok(())
    }
}

fn write_column<T: DataType>(
    group: &mut SerializedRowGroupWriter<FileWriter>,
    values: &[T::T],
    levels: Option<(&[i16], &[i16])>,
) -> Result {
    let mut column = group.next_column()?.expect("the schema has three columns");
    let (definitions, repetitions) = levels.unzip();
    column
        .typed::<T>()
        .write_batch(values, definitions, repetitions)?;
    Ok(column.close()?)
}

impl Sink for PostingsWriter {
    fn close(mut self) -> cipin_mapreduce::Result<FileWriter> {
        if !self.rows.is_empty() {
            self.write_group()?;
        }
        Ok(self.writer.into_inner()?)
    }
}

/// A row of the postings table.
pub struct PostingsRow<'a> {
    /// The term.
    pub term: &'a str,
    /// Whether it is the term's first row. A long list goes on in the next.
    pub is_first: bool,
    /// They ascend.
    pub docs: &'a [i64],
    /// The term's tf in each of those.
    pub tfs: &'a [i32],
}

/// Gives the rows of one part in order, or with `near` only those of the row groups that may hold that term.
pub(crate) fn each_postings_row(
    result: &ResultFolder,
    part: usize,
    near: Option<&str>,
    mut each: impl FnMut(PostingsRow) -> Result,
) -> Result {
    let mut part = Part::open(result, TABLE, part, may_hold(near))?;
    let mut last_of_batch = String::new();
    while let Some(batch) = part.next_batch()? {
        let terms: StringArray = part.cast(batch.columns().first())?;
        let lists: [ListArray; 2] = [
            part.cast(batch.columns().get(1))?,
            part.cast(batch.columns().get(2))?,
        ];
        let docs: Int64Array = part.cast(Some(lists[0].values()))?;
        let tfs: Int32Array = part.cast(Some(lists[1].values()))?;
        let mut previous = last_of_batch.as_str();
        for (row, ends) in lists[0].value_offsets().windows(2).enumerate() {
            let (term, range) = (terms.value(row), ends[0] as usize..ends[1] as usize);
            let is_first = std::mem::replace(&mut previous, term) != term;
            each(PostingsRow {
                term,
                is_first,
                docs: &docs.values()[range.clone()],
                tfs: &tfs.values()[range],
            })?;
        }
        last_of_batch = previous.into();
    }
    Ok(())
}
