//! The terms table: term, df, tf, and a count for each field.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use arrow_array::builder::{ArrayBuilder, Int64Builder, StringBuilder};
use arrow_array::{Array, Int64Array, StringArray};
use arrow_schema::{DataType, Field as Column};
use cipin_mapreduce::{FileWriter, Output, Sink};
use cipin_writable::Text;

use super::part::{BATCH_ROWS, FlatWriter, Part, may_hold};
use crate::{Field, Result, ResultFolder};

const TABLE: &str = "terms";

/// A term with its totals.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TermCounts {
    /// As the analyzer spells it.
    pub term: String,
    /// The documents that hold it.
    pub df: u64,
    /// Its weighted occurrences.
    pub tf: u64,
    /// Its occurrences in each field, in the manifest's order.
    pub counts: Vec<u64>,
}

impl TermCounts {
    /// Its occurrences in all fields.
    pub fn count(&self) -> u64 {
        self.counts.iter().sum()
    }
}

pub(crate) struct TermsWriter {
    writer: FlatWriter,
    terms: StringBuilder,
    numbers: Vec<Int64Builder>,
}

impl TermsWriter {
    pub fn output(fields: &[Field]) -> Output<Self> {
        let numbers = ["df".into(), "tf".into()]
            .into_iter()
            .chain(fields.iter().map(|field| format!("count_{}", field.name)));
        let mut columns = vec![Column::new("term", DataType::Utf8, false)];
        columns.extend(numbers.map(|name: String| Column::new(name, DataType::Int64, false)));
        let open = move |file| {
            let numbers = columns[1..].iter().map(|_| Int64Builder::new()).collect();
            Ok(Self {
                writer: FlatWriter::new(file, columns.clone())?,
                terms: StringBuilder::new(),
                numbers,
            })
        };
        Output::new(TABLE, open).extension(".parquet")
    }

    pub fn write(&mut self, term: &str, df: u64, tf: u64, counts: &[u64]) -> Result {
        self.terms.append_value(term);
        self.numbers
            .iter_mut()
            .zip([df, tf].iter().chain(counts))
            .for_each(|(column, &n)| column.append_value(n as i64));
        let bytes = self.terms.values_slice().len()
            + self.terms.len() * self.numbers.len() * size_of::<i64>();
        if self.terms.len() == BATCH_ROWS || bytes > 1 << 20 {
            self.flush()
        } else {
            Ok(())
        }
    }

    fn flush(&mut self) -> Result {
        let numbers = self.numbers.iter_mut().map(ArrayBuilder::finish);
        self.writer.write(
            [ArrayBuilder::finish(&mut self.terms)]
                .into_iter()
                .chain(numbers)
                .collect(),
        )
    }
}

impl Sink for TermsWriter {
    fn close(mut self) -> cipin_mapreduce::Result<FileWriter> {
        self.flush()?;
        Ok(self.writer.close()?)
    }
}

/// A row of the terms table.
#[derive(Clone, Copy)]
pub struct TermRow<'a> {
    /// As the analyzer spells it.
    pub term: &'a str,
    pub(crate) part: usize,
    numbers: &'a [Int64Array],
    index: usize,
}

impl TermRow<'_> {
    /// The documents that hold it.
    pub fn df(&self) -> u64 {
        self.numbers[0].value(self.index) as u64
    }

    /// Its weighted occurrences.
    pub fn tf(&self) -> u64 {
        self.numbers[1].value(self.index) as u64
    }

    /// Its occurrences in a field, by the field's place in the manifest.
    pub fn count(&self, field: usize) -> u64 {
        self.numbers[2 + field].value(self.index) as u64
    }

    /// Its occurrences in each field.
    pub fn counts(&self) -> impl Iterator<Item = u64> {
        self.numbers[2..]
            .iter()
            .map(|column| column.value(self.index) as u64)
    }

    /// A copy that outlives the row.
    pub fn to_counts(self) -> TermCounts {
        TermCounts {
            term: self.term.into(),
            df: self.df(),
            tf: self.tf(),
            counts: self.counts().collect(),
        }
    }
}

/// Steps through one part.
pub(crate) struct TermCursor<'a> {
    part: Part<'a>,
    number: usize,
    fields: usize,

    terms: StringArray,
    numbers: Vec<Int64Array>,
    /// One past the current row.
    next: usize,
}

impl<'a> TermCursor<'a> {
    /// The terms of one part, or with `near` only the few row groups that may hold that term.
    pub fn open(result: &'a ResultFolder, number: usize, near: Option<&str>) -> Result<Self> {
        let part = Part::open(
            result,
            TABLE,
            number,
            may_hold(near.as_ref().map(std::slice::from_ref)),
        )?;
        let (terms, fields) = (StringArray::new_null(0), result.manifest.fields.len());
        Ok(Self {
            part,
            number,
            fields,
            terms,
            numbers: Vec::new(),
            next: 0,
        })
    }
    #[inline]
    pub fn next(&mut self) -> Result<Option<TermRow<'_>>> {
        while self.next == self.terms.len() {
            let Some(batch) = self.part.next_batch()? else {
                return Ok(None);
            };
            self.terms = self.part.cast(batch.columns().first())?;
            self.numbers = (1..3 + self.fields)
                .map(|column| self.part.cast(batch.columns().get(column)))
                .collect::<Result<_>>()?;
            self.next = 0;
        }
        self.next += 1;
        Ok(Some(self.current()))
    }

    #[inline]
    fn current(&self) -> TermRow<'_> {
        let index = self.next - 1;
        TermRow {
            term: self.terms.value(index),
            part: self.number,
            numbers: &self.numbers,
            index,
        }
    }
}

/// A term's first eight bytes, as a number that sorts as they do.
#[inline]
pub(crate) fn prefix(term: &str) -> u64 {
    match term.as_bytes().first_chunk() {
        Some(&bytes) => u64::from_be_bytes(bytes),
        None => term
            .bytes()
            .zip((0..8).rev())
            .fold(0, |prefix, (byte, place)| {
                prefix | u64::from(byte) << (8 * place)
            }),
    }
}

/// The prefix decides nearly every comparison without a look at the term.
type Head = Reverse<(u64, Text, usize)>;

fn head(row: TermRow) -> Head {
    Reverse((prefix(row.term), row.term.into(), row.part))
}

/// Steps through all parts at once, in the order of the terms' bytes.
pub(crate) struct MergedTerms<'a> {
    cursors: Vec<TermCursor<'a>>,
    heads: BinaryHeap<Head>,
    has_begun: bool,
}

impl<'a> MergedTerms<'a> {
    pub fn open(result: &'a ResultFolder) -> Result<Self> {
        let open = |part| TermCursor::open(result, part, None);
        let mut cursors: Vec<_> = (0..result.parts()).map(open).collect::<Result<_>>()?;
        let mut heads = BinaryHeap::new();
        for cursor in &mut cursors {
            heads.extend(cursor.next()?.map(head));
        }
        Ok(Self {
            cursors,
            heads,
            has_begun: false,
        })
    }
    #[inline]
    pub fn next(&mut self) -> Result<Option<TermRow<'_>>> {
        // The cursors already stand at their first rows, so the first call moves none of them.
        let has_begun = std::mem::replace(&mut self.has_begun, true);
        if has_begun && let Some(mut least) = self.heads.peek_mut() {
            match self.cursors[least.0.2].next()? {
                Some(row) => *least = head(row),
                None => drop(PeekMut::pop(least)),
            }
        }
        Ok(self.current())
    }

    /// The row that `next` last gave.
    pub fn current(&self) -> Option<TermRow<'_>> {
        self.heads
            .peek()
            .map(|Reverse((.., part))| self.cursors[*part].current())
    }
}
