//! Reading the postings table: term, docs, tfs, counts, and the counts in each field but the body.
//! A list of more than [`ROW_POSTINGS`] goes on in further rows.

use arrow_array::{Int32Array, Int64Array, ListArray, RecordBatch, StringArray};
use cipin_corpus::Options;

use super::part::{Part, may_hold};
use crate::{Result, ResultFolder};

pub(super) const TABLE: &str = "postings";

/// The most postings in a row.
pub(crate) const ROW_POSTINGS: usize = 1 << 16;

// The places of the columns.
const TFS: usize = 2;
const COUNTS: usize = 3;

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

/// Which lists of a row are wanted beside its docs. The others come empty, since decoding them takes time.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lists {
    pub tfs: bool,
    pub counts: bool,
    pub fields: bool,
}

/// A row with its unweighted counts.
pub(crate) struct CountedRow<'a> {
    pub row: PostingsRow<'a>,
    pub counts: &'a [i32],
    /// Each field but the body that has terms, with the counts in it.
    pub in_fields: &'a [(usize, &'a [i32])],
}

/// Gives the rows of one part in order, or with `near` only those of the row groups that may hold that term.
pub(crate) fn each_postings_row(
    result: &ResultFolder,
    part: usize,
    near: Option<&str>,
    mut each: impl FnMut(PostingsRow) -> Result,
) -> Result {
    let lists = Lists {
        tfs: true,
        ..Lists::default()
    };
    each_counted_row(
        result,
        part,
        near.as_ref().map(std::slice::from_ref),
        lists,
        &mut |counted| each(counted.row),
    )
}

/// The same, for any lists and several terms, which are sorted.
pub(crate) fn each_counted_row(
    result: &ResultFolder,
    part: usize,
    near: Option<&[&str]>,
    lists: Lists,
    each: &mut dyn FnMut(CountedRow) -> Result,
) -> Result {
    let sources = Sources::new(result, lists)?;
    let mut part = Part::open(result, TABLE, part, may_hold(near))?.only(&sources.columns)?;
    let mut last_of_batch = String::new();
    while let Some(batch) = part.next_batch()? {
        let terms: StringArray = part.cast(batch.columns().first())?;
        let docs: ListArray = part.cast(batch.columns().get(1))?;
        let (ends, docs): (_, Int64Array) = (docs.value_offsets(), part.cast(Some(docs.values()))?);
        let (tfs, counts, fields) = sources.lists(&part, &batch)?;

        let (mut previous, mut in_fields) = (last_of_batch.as_str(), Vec::new());
        for (row, ends) in ends.windows(2).enumerate() {
            let (term, range) = (terms.value(row), ends[0] as usize..ends[1] as usize);
            let is_first = std::mem::replace(&mut previous, term) != term;
            let [tfs, counts] =
                [&tfs, &counts].map(|list| list.values().get(range.clone()).unwrap_or_default());
            in_fields.clear();
            in_fields.extend(
                fields
                    .iter()
                    .map(|(field, list)| (*field, &list.values()[range.clone()])),
            );
            let row = PostingsRow {
                term,
                is_first,
                docs: &docs.values()[range],
                tfs,
            };
            each(CountedRow {
                row,
                counts,
                in_fields: &in_fields,
            })?;
        }
        last_of_batch = previous.into();
    }
    Ok(())
}

/// Each field's place, with the counts in it.
type FieldCounts = Vec<(usize, Int32Array)>;

/// Where the wanted lists come from.
struct Sources {
    columns: Vec<usize>,
    lists: Lists,
    /// The fields whose counts are wanted.
    fields: Vec<usize>,
    /// In a table without counts, what a tf is divided by to give one.
    weight: Option<i32>,
}

impl Sources {
    fn new(result: &ResultFolder, lists: Lists) -> Result<Self> {
        let manifest = result.manifest();
        if lists.counts && !manifest.knows_counts()
            || lists.fields && !manifest.knows_field_counts()
        {
            return Err(result.lacks("each document's unweighted counts"));
        }
        let has_terms = |&field: &usize| {
            lists.fields && field != Options::BODY && manifest.fields[field].count > 0
        };
        let fields: Vec<_> = (0..manifest.fields.len()).filter(has_terms).collect();
        let is_derived = !manifest.has_counts && (lists.counts || lists.fields);
        let weight = manifest
            .common_weight()
            .filter(|_| is_derived)
            .map(|weight| weight as i32);

        let mut columns = vec![0, 1];
        columns.extend((lists.tfs || is_derived).then_some(TFS));
        if !is_derived {
            columns.extend(lists.counts.then_some(COUNTS));
            columns.extend(
                fields
                    .iter()
                    .map(|&field| COUNTS + field + usize::from(field < Options::BODY)),
            );
        }
        Ok(Self {
            columns,
            lists,
            fields,
            weight,
        })
    }

    /// A batch's tfs, counts, and counts in fields, each with its rows end to end.
    fn lists(
        &self,
        part: &Part,
        batch: &RecordBatch,
    ) -> Result<(Int32Array, Int32Array, FieldCounts)> {
        let mut columns = batch.columns()[TFS..].iter();
        let mut next = |is_wanted: bool| -> Result<Int32Array> {
            if !is_wanted {
                return Ok(Int32Array::new_null(0));
            }
            part.cast(Some(part.cast::<ListArray>(columns.next())?.values()))
        };
        let tfs = next(self.lists.tfs || self.weight.is_some())?;
        if let Some(weight) = self.weight {
            let counts: Int32Array = tfs.unary(|tf| tf / weight);
            return Ok((
                tfs,
                counts.clone(),
                self.fields
                    .iter()
                    .map(|&field| (field, counts.clone()))
                    .collect(),
            ));
        }
        let counts = next(self.lists.counts)?;
        Ok((
            tfs,
            counts,
            self.fields
                .iter()
                .map(|&field| Ok((field, next(true)?)))
                .collect::<Result<_>>()?,
        ))
    }
}
