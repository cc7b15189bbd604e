//! The documents table: doc, id, label, title, length, source.

use std::ops::{Range, RangeInclusive};

use arrow_array::builder::{ArrayBuilder, Int64Builder, StringBuilder};
use arrow_array::{Array, Int64Array, StringArray};
use arrow_schema::{DataType, Field};
use cipin_mapreduce::{FileWriter, Output, Sink};

use parquet::file::statistics::Statistics;

use super::part::{BATCH_ROWS, FlatWriter, Part};
use crate::{Result, ResultFolder};

const TABLE: &str = "documents";

/// A row of the documents table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DocumentRow<'a> {
    /// Its number, from 0, in input order.
    pub doc: u64,
    /// The input's own, or else the file and line.
    pub id: &'a str,
    /// Its class.
    pub label: Option<&'a str>,
    /// Empty if it has none.
    pub title: &'a str,
    /// The sum of its tfs.
    pub length: u64,
    /// Its file.
    pub source: &'a str,
}

pub(crate) struct DocumentsWriter {
    writer: FlatWriter,
    numbers: [Int64Builder; 2],
    texts: [StringBuilder; 4],
}

impl DocumentsWriter {
    pub fn output() -> Output<Self> {
        let open = |file| {
            let text = |name| Field::new(name, DataType::Utf8, name == "label");
            let number = |name| Field::new(name, DataType::Int64, false);
            let columns = vec![
                number("doc"),
                text("id"),
                text("label"),
                text("title"),
                number("length"),
                text("source"),
            ];
            Ok(Self {
                writer: FlatWriter::new(file, columns)?,
                numbers: Default::default(),
                texts: Default::default(),
            })
        };
        Output::new(TABLE, open).extension(".parquet")
    }

    pub fn write(&mut self, row: DocumentRow) -> Result {
        let ([doc, length], [id, label, title, source]) = (&mut self.numbers, &mut self.texts);
        doc.append_value(row.doc as i64);
        id.append_value(row.id);
        label.append_option(row.label);
        title.append_value(row.title);
        length.append_value(row.length as i64);
        source.append_value(row.source);
        let is_full = doc.len() == BATCH_ROWS
            || self
                .texts
                .iter()
                .any(|text| text.values_slice().len() > 1 << 20);
        if is_full { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result {
        let ([doc, length], [id, label, title, source]) = (&mut self.numbers, &mut self.texts);
        let columns: [&mut dyn ArrayBuilder; 6] = [doc, id, label, title, length, source];
        self.writer
            .write(columns.map(|column| column.finish()).into())
    }
}

impl Sink for DocumentsWriter {
    fn close(mut self) -> cipin_mapreduce::Result<FileWriter> {
        self.flush()?;
        Ok(self.writer.close()?)
    }
}

struct PartCursor<'a> {
    part: Part<'a>,

    numbers: [Int64Array; 2],
    texts: [StringArray; 4],
    index: usize,
}

impl PartCursor<'_> {
    /// The doc that the cursor stands at.
    fn doc(&mut self) -> Result<Option<u64>> {
        while self.index == self.numbers[0].len() {
            let Some(batch) = self.part.next_batch()? else {
                return Ok(None);
            };
            let (part, column) = (&self.part, |index| batch.columns().get(index));
            self.numbers = [part.cast(column(0))?, part.cast(column(4))?];
            self.texts = [
                part.cast(column(1))?,
                part.cast(column(2))?,
                part.cast(column(3))?,
                part.cast(column(5))?,
            ];
            self.index = 0;
        }
        Ok(Some(self.numbers[0].value(self.index) as u64))
    }

    fn take(&mut self) -> DocumentRow<'_> {
        let ([doc, length], [id, label, title, source], at) =
            (&self.numbers, &self.texts, self.index);
        self.index += 1;
        DocumentRow {
            doc: doc.value(at) as u64,
            id: id.value(at),
            label: label.is_valid(at).then(|| label.value(at)),
            title: title.value(at),
            length: length.value(at) as u64,
            source: source.value(at),
        }
    }
}

/// Steps through several parts at once, by doc. In results of cipin 0.2 and before, the parts take turns.
pub(crate) struct DocumentCursor<'a> {
    parts: Vec<PartCursor<'a>>,
    /// The part of the last row, and the doc after that row's. That part nearly always has that doc too.
    expected: (usize, u64),
}

impl<'a> DocumentCursor<'a> {
    /// `wanted` chooses row groups by their range of docs.
    pub fn open(
        result: &'a ResultFolder,
        parts: Range<usize>,
        wanted: impl Fn(RangeInclusive<i64>) -> bool,
    ) -> Result<Self> {
        let is_wanted = |statistics: &Statistics| match statistics {
            Statistics::Int64(docs) => docs
                .min_opt()
                .zip(docs.max_opt())
                .is_none_or(|(&min, &max)| wanted(min..=max)),
            _ => true,
        };
        let open = |number| {
            Ok(PartCursor {
                part: Part::open(result, TABLE, number, is_wanted)?,
                numbers: std::array::from_fn(|_| Int64Array::new_null(0)),
                texts: std::array::from_fn(|_| StringArray::new_null(0)),
                index: 0,
            })
        };
        Ok(Self {
            parts: parts.map(open).collect::<Result<_>>()?,
            expected: (0, 0),
        })
    }
    #[inline]
    pub fn next(&mut self) -> Result<Option<DocumentRow<'_>>> {
        let (mut part, doc) = self.expected;
        if self
            .parts
            .get_mut(part)
            .map(PartCursor::doc)
            .transpose()?
            .flatten()
            != Some(doc)
        {
            let docs = self
                .parts
                .iter_mut()
                .map(PartCursor::doc)
                .collect::<Result<Vec<_>>>()?;
            let Some((_, least)) = docs
                .into_iter()
                .zip(0..)
                .filter(|(doc, _)| doc.is_some())
                .min()
            else {
                return Ok(None);
            };
            part = least;
        }
        let row = self.parts[part].take();
        self.expected = (part, row.doc + 1);
        Ok(Some(row))
    }
}
