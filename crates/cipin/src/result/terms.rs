//! The terms table: term, df, tf, and a count for each field.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use arrow_array::builder::{ArrayBuilder, Int64Builder, StringBuilder};
use arrow_array::{Array, Int64Array, StringArray};
use arrow_schema::{DataType, Field as Column};
use cipin_mapreduce::{FileWriter, Output, Sink};
use cipin_writable::Text;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;

use super::part::{BATCH_ROWS, FlatWriter, Part, may_hold};
use crate::{Field, Result, ResultFolder};

const TABLE: &str = "terms";

/// A term with its totals.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TermCounts {
    pub term: String,
    pub df: u64,
    pub tf: u64,
    /// By field, in the manifest's order.
    pub counts: Vec<u64>,
}

impl TermCounts {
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
        let numbers =
            ["df".into(), "tf".into()].into_iter().chain(fields.iter().map(|field| format!("count_{}", field.name)));
        let mut columns = vec![Column::new("term", DataType::Utf8, false)];
        columns.extend(numbers.map(|name: String| Column::new(name, DataType::Int64, false)));
        let open = move |file| {
            let numbers = columns[1..].iter().map(|_| Int64Builder::new()).collect();
            Ok(Self { writer: FlatWriter::new(file, columns.clone())?, terms: StringBuilder::new(), numbers })
        };
        Output::new(TABLE, open).extension(".parquet")
    }

    pub fn write(&mut self, term: &str, df: u64, tf: u64, counts: &[u64]) -> Result {
        self.terms.append_value(term);
        self.numbers
            .iter_mut()
            .zip([df, tf].iter().chain(counts))
            .for_each(|(column, &n)| column.append_value(n as i64));
        if self.terms.len() == BATCH_ROWS || self.terms.values_slice().len() > 1 << 20 { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result {
        let numbers = self.numbers.iter_mut().map(ArrayBuilder::finish);
        self.writer.write([ArrayBuilder::finish(&mut self.terms)].into_iter().chain(numbers).collect())
    }
}

impl Sink for TermsWriter {
    fn close(mut self) -> cipin_mapreduce::Result<FileWriter> {
        self.flush()?;
        Ok(self.writer.close()?)
    }
}

/// A row of the table, lent by a [`TermCursor`].
#[derive(Clone, Copy)]
pub(crate) struct TermRow<'a> {
    pub term: &'a str,
    pub part: usize,
    numbers: &'a [Int64Array],
    index: usize,
}

impl TermRow<'_> {
    pub fn df(&self) -> u64 {
        self.numbers[0].value(self.index) as u64
    }

    pub fn tf(&self) -> u64 {
        self.numbers[1].value(self.index) as u64
    }

    pub fn count(&self, field: usize) -> u64 {
        self.numbers[2 + field].value(self.index) as u64
    }

    pub fn counts(&self) -> impl Iterator<Item = u64> {
        self.numbers[2..].iter().map(|column| column.value(self.index) as u64)
    }

    pub fn to_counts(self) -> TermCounts {
        TermCounts { term: self.term.into(), df: self.df(), tf: self.tf(), counts: self.counts().collect() }
    }
}

/// Steps through one part.
pub(crate) struct TermCursor<'a> {
    part: Part<'a>,
    number: usize,
    fields: usize,
    batches: ParquetRecordBatchReader,
    terms: StringArray,
    numbers: Vec<Int64Array>,
    /// One past the current row.
    next: usize,
}

impl TermCursor<'_> {
    #[inline]
    pub fn next(&mut self) -> Result<Option<TermRow<'_>>> {
        while self.next == self.terms.len() {
            let Some(batch) = self.batches.next().transpose()? else { return Ok(None) };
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
        TermRow { term: self.terms.value(index), part: self.number, numbers: &self.numbers, index }
    }
}

impl ResultFolder {
    /// The terms of one part, or with `near` only the few row groups that may hold that term.
    pub(crate) fn term_cursor(&self, number: usize, near: Option<&str>) -> Result<TermCursor<'_>> {
        let part = Part::open(self, TABLE, number)?;
        let batches = part.reader(part.row_groups(may_hold(near))).build()?;
        let (terms, fields) = (StringArray::new_null(0), self.manifest.fields.len());
        Ok(TermCursor { part, number, fields, batches, terms, numbers: Vec::new(), next: 0 })
    }

    /// Gives every term, in the order of their bytes.
    pub(crate) fn each_term(&self, mut each: impl FnMut(TermRow) -> Result) -> Result {
        let mut terms = self.merged_terms()?;
        while let Some(row) = terms.next()? {
            each(row)?;
        }
        Ok(())
    }

    pub(crate) fn merged_terms(&self) -> Result<MergedTerms<'_>> {
        let mut cursors: Vec<_> = (0..self.parts()).map(|part| self.term_cursor(part, None)).collect::<Result<_>>()?;
        let mut heads = BinaryHeap::new();
        for cursor in &mut cursors {
            heads.extend(cursor.next()?.map(head));
        }
        Ok(MergedTerms { cursors, heads, has_begun: false })
    }
}

/// A term's first eight bytes, as a number that sorts as they do.
#[inline]
pub(crate) fn prefix(term: &str) -> u64 {
    match term.as_bytes().first_chunk() {
        Some(&bytes) => u64::from_be_bytes(bytes),
        None => term.bytes().zip((0..8).rev()).fold(0, |prefix, (byte, place)| prefix | u64::from(byte) << (8 * place)),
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

impl MergedTerms<'_> {
    #[inline]
    pub fn next(&mut self) -> Result<Option<TermRow<'_>>> {
        if let Some(mut least) = self.heads.peek_mut().filter(|_| std::mem::replace(&mut self.has_begun, true)) {
            match self.cursors[least.0.2].next()? {
                Some(row) => *least = head(row),
                None => drop(PeekMut::pop(least)),
            }
        }
        Ok(self.current())
    }

    /// The row that `next` last gave.
    pub fn current(&self) -> Option<TermRow<'_>> {
        self.heads.peek().map(|Reverse((.., part))| self.cursors[*part].current())
    }
}
