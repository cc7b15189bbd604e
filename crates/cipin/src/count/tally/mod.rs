//! The counting loop.
//!
//! The naive structure is a map from each term to a vector of postings: a string hash, a pointer chase and a
//! scattered write for each token. Here a term is a 16-byte number in an open table, and postings go to the end of
//! one list, in document order. [`Counted::invert`] sorts them by term afterwards, in one pass.

mod counted;
mod slots;

use cipin_corpus::Options;
use cipin_text::Terms;

pub(crate) use self::counted::Counted;
use self::slots::{Slot, Table};

#[derive(Clone, Copy, Default)]
pub(crate) struct Posting {
    /// A term's number in the tally. After [`Counted::invert`], the gap since the term's last document.
    pub id: u32,
    pub tf: u32,
}

/// Inverting makes a second copy.
const POSTING_BYTES: usize = 2 * size_of::<Posting>();

/// mimalloc reuses a freed block of up to 32 MiB. A larger one goes back to the kernel, and clearing its pages again
/// for every flush took 7% of the count.
const MOST_ENTRIES: usize = (29 << 20) / size_of::<Posting>();

/// Tokens wait in batches of up to this many. The table and jieba's dictionary then take turns in the cache instead of
/// sharing it, and the table can look ahead past the end of a short document.
const LARGEST_BATCH: usize = 256 << 10;

/// What the waiting tokens are, in order.
enum Step {
    Terms { len: usize, field: usize },
    EndDocument,
}

pub(crate) struct Tally {
    weights: Vec<u32>,
    table: Table,
    batch: usize,
    waiting: Vec<u128>,
    steps: Vec<Step>,
    /// By field and term number. The body's stay empty: it has most of the tokens, and its counts follow from the tfs.
    counts: Vec<Vec<u32>>,
    entries: Vec<Posting>,
    /// Where each finished document's entries end.
    ends: Vec<u32>,
    length: u64,
    tokens: u64,
}

impl Tally {
    /// `room` is about the bytes that it will hold. They are untouched until used, and save copying to grow.
    pub fn new(weights: &[u32], room: usize) -> Self {
        // A token may be a new term, which takes some 200 bytes that `bytes` cannot know of while it waits.
        let batch = (room >> 10).min(LARGEST_BATCH);
        Self {
            weights: weights.into(),
            table: Table::new(),
            batch,
            waiting: Vec::with_capacity(batch + batch / 8),
            steps: Vec::new(),
            counts: vec![Vec::new(); weights.len()],
            entries: Vec::with_capacity(
                (room / POSTING_BYTES).min(MOST_ENTRIES) + batch + batch / 8,
            ),
            ends: Vec::new(),
            length: 0,
            tokens: 0,
        }
    }

    /// The most that it may hold before the next flush, with what growing and inverting will take.
    pub fn bytes(&self) -> usize {
        // Numbers within a tally have 32 bits, so it must be flushed long before they run out.
        if self.tokens + self.ends.len() as u64 > 1 << 30 || self.entries.len() > MOST_ENTRIES {
            return usize::MAX;
        }
        self.table.bytes()
            + self.table.len() * (16 + 8 * self.weights.len())
            + self.batch * (size_of::<u128>() + size_of::<Step>())
            + self.entries.len() * POSTING_BYTES
            + self.ends.len() * 8
    }

    /// Adds terms to a field of the current document.
    pub fn add(&mut self, terms: &Terms, field: usize) {
        let (start, mut has_long) = (self.waiting.len(), false);
        self.waiting
            .extend(terms.packed().inspect(|&key| has_long |= key == 0));
        if has_long {
            for (index, key) in self.waiting[start..]
                .iter_mut()
                .enumerate()
                .filter(|(_, key)| **key == 0)
            {
                *key = self.table.long_key(terms.get(index));
            }
        }
        self.tokens += terms.len() as u64;
        self.length += terms.len() as u64 * u64::from(self.weights[field]);
        self.push(Step::Terms {
            len: terms.len(),
            field,
        });
    }

    /// Ends the current document, and returns its length: the sum of its tfs.
    pub fn end_document(&mut self) -> u64 {
        self.push(Step::EndDocument);
        std::mem::take(&mut self.length)
    }

    pub fn finish(mut self) -> Counted {
        self.count_waiting();
        let Self {
            weights,
            table,
            counts,
            entries,
            ends,
            ..
        } = self;
        let (names, dfs) = table.finish();
        Counted {
            weights,
            names,
            dfs,
            counts,
            entries,
            ends,
        }
    }

    fn push(&mut self, step: Step) {
        self.steps.push(step);
        if self.waiting.len().max(self.steps.len()) >= self.batch {
            self.count_waiting();
        }
    }

    fn count_waiting(&mut self) {
        let Self {
            weights,
            table,
            waiting,
            steps,
            counts,
            entries,
            ends,
            ..
        } = self;
        let mut keys = &waiting[..];
        for step in steps.drain(..) {
            let Step::Terms { len, field } = step else {
                ends.push(entries.len() as u32);
                continue;
            };
            let (start, mut end) = (ends.last().copied().unwrap_or(0), entries.len() as u32);
            entries.resize(end as usize + len, Posting::default());
            let (room, weight) = (&mut entries[..], weights[field]);
            let mut post = |slot: &mut Slot| {
                // Whether the document has had this term is a coin toss, so it must not be a branch.
                let is_new = slot.latest <= start;
                end += u32::from(is_new);
                slot.df += u32::from(is_new);
                slot.latest = std::hint::select_unpredictable(is_new, end, slot.latest);
                let entry = &mut room[slot.latest as usize - 1];
                *entry = Posting {
                    id: slot.term,
                    tf: entry.tf.wrapping_add(weight),
                };
            };
            if field == Options::BODY {
                table.each_slot(keys, len, post);
            } else {
                let counts = &mut counts[field];
                counts.resize(counts.len().max(table.len() + len), 0);
                table.each_slot(keys, len, |slot| {
                    post(slot);
                    counts[slot.term as usize] += 1;
                });
            }
            entries.truncate(end as usize);
            keys = &keys[len..];
        }
        waiting.clear();
    }
}
