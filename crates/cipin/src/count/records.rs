//! What the count's mappers send to its reducers.

use cipin_mapreduce::{Emitter, Position, Result};
use cipin_writable::{Bytes, Text, Writable, hash_partition};

use crate::number_lists::{pack, unpack};
use crate::result::{FieldCount, prefix};

#[derive(Writable, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key {
    Documents(BatchStart),
    Term(Text),
}

/// Where a batch of documents begins.
#[derive(Writable, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BatchStart {
    /// About what share of the corpus comes before it, as a fraction of 2^32.
    share_before: u32,
    pub position: Position,
}

impl BatchStart {
    pub fn new(share_before: f64, position: Position) -> Self {
        Self {
            share_before: (share_before * f64::from(u32::MAX)) as u32,
            position,
        }
    }
}

impl Key {
    /// Each partition gets one stretch of the documents, so that the parts of their table are in doc order.
    pub fn partition(&self, partitions: usize) -> usize {
        match self {
            Self::Documents(start) => {
                ((u64::from(start.share_before) * partitions as u64) >> 32) as usize
            }
            Self::Term(_) => hash_partition(self, partitions),
        }
    }
    pub fn prefix(&self) -> u64 {
        match self {
            Self::Documents(_) => 0,
            Self::Term(term) => prefix(term),
        }
    }
}

#[derive(Writable)]
pub(crate) enum Value {
    Documents(Batch),
    Postings(Block),
}

/// Consecutive documents of one file.
#[derive(Writable, Default)]
pub(crate) struct Batch {
    pub source: String,
    pub splits_before: u32,
    pub entries: Vec<BatchedDocument>,
}

#[derive(Writable)]
pub(crate) struct BatchedDocument {
    pub id: Text,
    pub label: Text,
    pub title: Text,
    pub length: u64,
    pub words: Option<u64>,
    pub date: Text,
    pub kept: Vec<Text>,
    /// 0 for a document that is a whole file.
    pub line: u64,
}

/// Consecutive postings of one term, no more than a row of the postings table has.
#[derive(Writable, Default)]
pub(crate) struct Block {
    /// The document that the first gap counts from.
    pub base: Position,
    /// The term's count in each field, the gaps between its documents, their tfs, and their counts outside the body.
    packed: Bytes,
}

impl Block {
    /// The reducer adds up the `counts` of all a term's blocks. So where a list of postings is cut into several
    /// blocks, one takes the list's counts and the others take none. The docs of `in_fields` count from the base.
    pub fn fill(
        &mut self,
        base: Position,
        counts: &[u64],
        gaps: impl ExactSizeIterator<Item = u32> + Clone,
        tfs: impl ExactSizeIterator<Item = u32> + Clone,
        in_fields: impl Iterator<Item = FieldCount>,
    ) {
        let packed = &mut self.packed.0;
        self.base = base;
        packed.clear();
        (counts.len() as u64).write(packed);
        counts.iter().for_each(|count| count.write(packed));
        pack(gaps, packed);
        pack(tfs, packed);
        in_fields.for_each(|FieldCount { doc, field, count }| (doc, field, count).write(packed));
    }

    /// Adds the block's counts to `counts`, and appends its postings, given the doc of its base.
    #[inline]
    pub fn unpack<'a>(
        &self,
        base: u64,
        counts: &mut [u64],
        docs: &mut Vec<i64>,
        tfs: &mut Vec<i32>,
        in_fields: &'a mut Vec<FieldCount>,
    ) -> cipin_writable::Result<&'a [FieldCount]> {
        let packed = &mut &self.packed.0[..];
        for count in counts.iter_mut().take(u64::read(packed)? as usize) {
            *count += u64::read(packed)?;
        }
        let mut doc = base as i64;
        unpack(packed, docs, |gap| {
            doc += i64::from(gap);
            doc
        })?;
        unpack(packed, tfs, |tf| tf as i32)?;
        in_fields.clear();
        while !packed.is_empty() {
            let (doc, field, count) = <(u64, u32, u32)>::read(packed)?;
            in_fields.push(FieldCount {
                doc: base + doc,
                field,
                count,
            });
        }
        Ok(in_fields)
    }
}

/// Gathers consecutive documents into batches.
#[derive(Default)]
pub(crate) struct Batcher {
    first: BatchStart,
    batch: Batch,
    bytes: usize,
}

impl Batcher {
    pub fn push(
        &mut self,
        at: BatchStart,
        source: &str,
        splits_before: u32,
        entry: BatchedDocument,
        out: &mut Emitter<Key, Value>,
    ) -> Result {
        if self.batch.entries.is_empty() || self.batch.source != source || self.bytes > 64 << 10 {
            self.flush(out)?;
            (self.first, self.batch.source, self.batch.splits_before) =
                (at, source.into(), splits_before);
        }
        self.bytes += size_of::<BatchedDocument>()
            + entry.id.len()
            + entry.label.len()
            + entry.title.len()
            + entry
                .kept
                .iter()
                .map(|value| size_of::<Text>() + value.len())
                .sum::<usize>();
        self.batch.entries.push(entry);
        Ok(())
    }

    pub fn flush(&mut self, out: &mut Emitter<Key, Value>) -> Result {
        let Self { first, batch, .. } = std::mem::take(self);
        if batch.entries.is_empty() {
            Ok(())
        } else {
            out.emit_in_order(Key::Documents(first), &Value::Documents(batch))
        }
    }
}
