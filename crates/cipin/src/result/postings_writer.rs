//! Writing the postings table.

use std::sync::Arc;

use cipin_corpus::Options;
use cipin_mapreduce::{FileWriter, Output, Sink};
use parquet::basic::{LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::{SchemaDescriptor, Type};

use super::list_column::ListColumns;
use super::part::properties;
use super::postings::{ROW_POSTINGS, TABLE};
use crate::{Field, Result};

/// A writer and a reader each hold one row group, and looking up a term decodes one.
const GROUP_POSTINGS: usize = 128 << 10;
const GROUP_TERM_BYTES: usize = 512 << 10;

/// A term's count in one field of one document. Few postings have any outside the body, so only those are listed.
#[derive(Clone, Copy, Default)]
pub(crate) struct FieldCount {
    pub doc: u64,
    pub field: u32,
    pub count: u32,
}

pub(crate) struct PostingsWriter {
    writer: SerializedFileWriter<FileWriter>,
    schema: Arc<SchemaDescriptor>,
    /// By field. There are none if the table has no counts.
    weights: Vec<i32>,
    terms: Vec<u8>,
    /// Where each row's term and postings end.
    rows: Vec<(usize, usize)>,
    docs: Vec<i64>,
    tfs: Vec<i32>,
    /// By field, places in `docs` with their counts.
    in_fields: Vec<Vec<(usize, i32)>>,
    counts: Vec<i32>,
}

/// `fields` are those whose counts the table has.
fn schema(fields: &[Field]) -> parquet::errors::Result<Type> {
    let list = |name: &str, kind| {
        let element = Type::primitive_type_builder("element", kind)
            .with_repetition(Repetition::REQUIRED)
            .build()?;
        let items = Type::group_type_builder("list")
            .with_repetition(Repetition::REPEATED)
            .with_fields(vec![element.into()])
            .build()?;
        let list = Type::group_type_builder(name)
            .with_repetition(Repetition::REQUIRED)
            .with_logical_type(Some(LogicalType::List));
        list.with_fields(vec![items.into()]).build()
    };
    let term = Type::primitive_type_builder("term", Physical::BYTE_ARRAY)
        .with_repetition(Repetition::REQUIRED)
        .with_logical_type(Some(LogicalType::String));
    let mut columns = vec![
        term.build()?,
        list("docs", Physical::INT64)?,
        list("tfs", Physical::INT32)?,
    ];
    if !fields.is_empty() {
        columns.push(list("counts", Physical::INT32)?);
    }
    for (_, field) in fields
        .iter()
        .enumerate()
        .filter(|&(place, _)| place != Options::BODY)
    {
        columns.push(list(&format!("counts_{}", field.name), Physical::INT32)?);
    }
    Type::group_type_builder(TABLE)
        .with_fields(columns.into_iter().map(Arc::new).collect())
        .build()
}

impl PostingsWriter {
    pub fn output(fields: &[Field], has_counts: bool) -> Output<Self> {
        let fields = if has_counts {
            fields.to_vec()
        } else {
            Vec::new()
        };
        let open = move |file| {
            let schema = Arc::new(schema(&fields)?);
            let properties = properties("term").set_offset_index_disabled(true).build();
            let (terms, rows, docs, tfs, counts) = Default::default();
            Ok(Self {
                writer: SerializedFileWriter::new(file, schema.clone(), properties.into())?,
                schema: SchemaDescriptor::new(schema).into(),
                weights: fields.iter().map(|field| field.weight as i32).collect(),
                in_fields: vec![Vec::new(); fields.len()],
                terms,
                rows,
                docs,
                tfs,
                counts,
            })
        };
        Output::new(TABLE, open).extension(".parquet")
    }

    /// Lets `append` add postings to the current term's, and returns how many it added.
    /// It also gives their counts outside the body, by doc.
    #[inline]
    pub fn extend<'a>(
        &mut self,
        term: &str,
        append: impl FnOnce(&mut Vec<i64>, &mut Vec<i32>) -> cipin_writable::Result<&'a [FieldCount]>,
    ) -> cipin_mapreduce::Result<u64> {
        let before = self.docs.len();
        let in_fields = append(&mut self.docs, &mut self.tfs)?;
        // A document with very many terms is tallied in parts, so a block may begin with the last one's document.
        let goes_on = before > self.in_rows() && self.docs.get(before) == self.docs.get(before - 1);
        if goes_on {
            self.docs.remove(before);
            self.tfs[before - 1] += self.tfs.remove(before);
        }
        let mut place = before - usize::from(goes_on);
        for &FieldCount { doc, field, count } in in_fields {
            place += self.docs[place..]
                .iter()
                .position(|&own| own == doc as i64)
                .ok_or("a field's count has no posting")?;
            self.in_fields[field as usize].push((place, count as i32));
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
        let starts = [&(0, 0)].into_iter().chain(&self.rows);
        let terms: Vec<_> = starts
            .clone()
            .zip(&self.rows)
            .map(|(start, end)| text.slice(start.0, end.0 - start.0))
            .collect();
        let mut lists =
            ListColumns::new(starts.zip(&self.rows).map(|(start, end)| end.1 - start.1));
        self.rows.clear();

        let mut group = self.writer.next_row_group()?;
        let mut column = group.next_column()?.expect("the first column is the term");
        column
            .typed::<ByteArrayType>()
            .write_batch(&terms, None, None)?;
        column.close()?;
        let mut columns = self.schema.columns()[1..].iter();
        let mut next_column = || {
            columns
                .next()
                .expect("the schema has a column for each list")
                .clone()
        };
        lists.write(&mut group, next_column(), &self.docs[..len])?;
        lists.write(&mut group, next_column(), &self.tfs[..len])?;

        if !self.weights.is_empty() {
            let own = |entries: &[(usize, i32)]| entries.partition_point(|&(place, _)| place < len);
            let in_group: Vec<_> = self
                .in_fields
                .iter()
                .map(|entries| &entries[..own(entries)])
                .collect();
            unweigh(&self.tfs[..len], &in_group, &self.weights, &mut self.counts);
            lists.write(&mut group, next_column(), &self.counts)?;
            self.counts.fill(0);
            for (_, entries) in in_group
                .iter()
                .enumerate()
                .filter(|&(field, _)| field != Options::BODY)
            {
                entries
                    .iter()
                    .for_each(|&(place, count)| self.counts[place] += count);
                lists.write(&mut group, next_column(), &self.counts)?;
                entries
                    .iter()
                    .for_each(|&(place, _)| self.counts[place] = 0);
            }
            for entries in &mut self.in_fields {
                entries.drain(..own(entries));
                entries.iter_mut().for_each(|(place, _)| *place -= len);
            }
        }
        group.close()?;
        self.docs.drain(..len);
        self.tfs.drain(..len);
        Ok(())
    }
}

/// Fills `counts` with each posting's occurrences in all fields. What the other fields leave of a tf is the body's.
fn unweigh(tfs: &[i32], in_fields: &[&[(usize, i32)]], weights: &[i32], counts: &mut Vec<i32>) {
    tfs.clone_into(counts);
    for (entries, weight) in in_fields.iter().zip(weights) {
        entries
            .iter()
            .for_each(|&(place, count)| counts[place] -= weight * count);
    }
    if weights[Options::BODY] > 1 {
        counts
            .iter_mut()
            .for_each(|count| *count /= weights[Options::BODY]);
    }
    in_fields
        .iter()
        .copied()
        .flatten()
        .for_each(|&(place, count)| counts[place] += count);
}

impl Sink for PostingsWriter {
    fn close(mut self) -> cipin_mapreduce::Result<FileWriter> {
        if !self.rows.is_empty() {
            self.write_group()?;
        }
        Ok(self.writer.into_inner()?)
    }
}
