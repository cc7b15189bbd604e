//! The documents table: doc, id, label, title, length, source, and from format 2 on date, words and the kept columns.

use std::ops::{Range, RangeInclusive};

use arrow_array::builder::{ArrayBuilder, Int64Builder, StringBuilder};
use arrow_array::{Array, Int64Array, StringArray};
use arrow_schema::{DataType, Field};
use cipin_corpus::unused_name;
use cipin_mapreduce::{FileWriter, Output, Sink};
use cipin_writable::Text;

use parquet::file::statistics::Statistics;

use super::Layout;
use super::part::{BATCH_ROWS, FlatWriter, Part};
use crate::{Manifest, Result, ResultFolder};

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
    /// `2020-01-02`, `2020-01` or `2020`.
    pub date: Option<&'a str>,
    /// Its words, unweighted, before filters and n-grams. A result of format 1 may not know.
    pub words: Option<u64>,
    /// Its value in each of [`Manifest::kept`](crate::Manifest::kept). Empty means none.
    pub kept: &'a [Text],
}

/// The columns of format 1, and those of format 2 without the kept ones.
const OLD_COLUMNS: usize = 6;
const OWN_COLUMNS: [&str; 8] = [
    "doc", "id", "label", "title", "length", "source", "date", "words",
];

pub(crate) struct DocumentsWriter {
    writer: FlatWriter,
    columns: usize,
    numbers: [Int64Builder; 3],
    texts: [StringBuilder; 5],
    kept: Vec<StringBuilder>,
}

impl DocumentsWriter {
    pub fn output(layout: &Layout) -> Output<Self> {
        let mut names: Vec<String> = OWN_COLUMNS.map(String::from).into();
        for name in &layout.kept {
            names.push(unused_name(name, &names));
        }
        names.truncate(if layout.format == 1 {
            OLD_COLUMNS
        } else {
            names.len()
        });
        let column = |(place, name): (usize, &String)| {
            let kind = if matches!(&**name, "doc" | "length" | "words") {
                DataType::Int64
            } else {
                DataType::Utf8
            };
            Field::new(name, kind, name == "label" || place >= OLD_COLUMNS)
        };
        let (columns, kept): (Vec<_>, _) = (
            names.iter().enumerate().map(column).collect(),
            layout.kept.len(),
        );
        let open = move |file| {
            let kept = (0..kept).map(|_| StringBuilder::new()).collect();
            Ok(Self {
                writer: FlatWriter::new(file, columns.clone())?,
                columns: columns.len(),
                numbers: Default::default(),
                texts: Default::default(),
                kept,
            })
        };
        Output::new(TABLE, open).extension(".parquet")
    }

    pub fn write(&mut self, row: DocumentRow) -> Result {
        let ([doc, length, words], [id, label, title, source, date]) =
            (&mut self.numbers, &mut self.texts);
        doc.append_value(row.doc as i64);
        id.append_value(row.id);
        label.append_option(row.label);
        title.append_value(row.title);
        length.append_value(row.length as i64);
        source.append_value(row.source);
        date.append_option(row.date);
        words.append_option(row.words.map(|words| words as i64));
        for (column, value) in self.kept.iter_mut().zip(row.kept) {
            column.append_option(Some(value).filter(|value| !value.is_empty()));
        }
        let is_full = doc.len() == BATCH_ROWS
            || self
                .texts
                .iter()
                .chain(&self.kept)
                .any(|text| text.values_slice().len() > 1 << 20);
        if is_full { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result {
        let ([doc, length, words], [id, label, title, source, date]) =
            (&mut self.numbers, &mut self.texts);
        let own: [&mut dyn ArrayBuilder; 8] = [doc, id, label, title, length, source, date, words];
        let mut columns: Vec<_> = own.map(|column| column.finish()).into();
        columns.extend(self.kept.iter_mut().map(ArrayBuilder::finish));
        columns.truncate(self.columns);
        self.writer.write(columns)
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
    manifest: &'a Manifest,
    numbers: [Int64Array; 2],
    texts: [StringArray; 4],
    /// The dates, and the words. A table of format 1 has neither.
    later: Option<(StringArray, Int64Array)>,
    kept: Vec<StringArray>,
    /// The kept values of the last row.
    values: Vec<Text>,
    /// In format 1, what a length is divided by to give the words, if that tells them.
    weight: Option<u64>,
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
            if self.manifest.format > 1 {
                self.later = Some((part.cast(column(6))?, part.cast(column(7))?));
                self.kept = (0..self.manifest.kept.len())
                    .map(|place| part.cast(column(OWN_COLUMNS.len() + place)))
                    .collect::<Result<_>>()?;
            }
            self.index = 0;
        }
        Ok(Some(self.numbers[0].value(self.index) as u64))
    }

    fn take(&mut self) -> DocumentRow<'_> {
        let ([doc, length], [id, label, title, source], at) =
            (&self.numbers, &self.texts, self.index);
        self.index += 1;
        self.values.clear();
        self.values
            .extend(self.kept.iter().map(|column| Text::from(column.value(at))));
        let (date, words) = match &self.later {
            Some((date, words)) => (
                date.is_valid(at).then(|| date.value(at)),
                words.is_valid(at).then(|| words.value(at) as u64),
            ),
            None => (
                None,
                self.weight.map(|weight| length.value(at) as u64 / weight),
            ),
        };
        DocumentRow {
            date,
            words,
            kept: &self.values,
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
        let manifest = result.manifest();
        let weight = manifest
            .common_weight()
            .filter(|_| manifest.settings().keeps_every_word())
            .map(u64::from);
        let open = |number| {
            Ok(PartCursor {
                manifest,
                later: None,
                kept: Vec::new(),
                values: Vec::new(),
                weight,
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
