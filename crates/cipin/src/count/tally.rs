//! The counting loop.
//!
//! The naive structure is a map from each term to a vector of postings: a string hash, a pointer chase and a
//! scattered write for each token. Here a term's id is its place in an array, and postings go to the end of one list,
//! in document order. [`Tally::invert`] sorts them by term afterwards, in one pass.

use std::cell::Cell;
use std::hint::select_unpredictable as select;

use cipin_corpus::Options;
use cipin_text::TermIds;

#[derive(Clone, Copy, Default)]
pub(crate) struct Posting {
    /// A term's id. After [`Tally::invert`], the gap since the term's last document.
    pub id: u32,
    pub tf: u32,
}

/// All that a token must read and write.
#[derive(Clone, Copy, Default)]
struct Slot {
    /// One more than the place of the term's latest posting.
    latest: u32,
    df: u32,
}

/// mimalloc reuses a freed block of up to 32 MiB. A larger one goes back to the kernel, which must clear it again.
const MOST_POSTINGS: usize = (29 << 20) / size_of::<Posting>();

thread_local! {
    /// The slots of this thread's last tally, all empty. There is one for each word of the dictionary, and making
    /// them anew would take longer than counting a short text.
    static SPARE_SLOTS: Cell<Vec<Slot>> = Cell::default();
}

pub(crate) struct Tally {
    weights: Vec<u32>,
    /// By id.
    slots: Vec<Slot>,
    /// The ids that have a posting, as they first came.
    seen: Vec<u32>,
    postings: Vec<Posting>,
    /// Where each finished document's postings end.
    ends: Vec<u32>,
    /// The tokens of each field but the body. That has most of them, and its counts follow from the tfs.
    tokens: Vec<Vec<u32>>,
    token_count: usize,
}

impl Tally {
    pub fn new(weights: &[u32]) -> Self {
        let (seen, postings, ends) = Default::default();
        let tokens = vec![Vec::new(); weights.len()];
        Self {
            weights: weights.into(),
            slots: SPARE_SLOTS.take(),
            seen,
            postings,
            ends,
            tokens,
            token_count: 0,
        }
    }

    /// The memory that it and its terms take, with what growing and inverting will add.
    pub fn bytes(&self, ids: &TermIds) -> usize {
        ids.bytes()
            + 2 * (ids.end() as usize * size_of::<Slot>()
                + size_of_val(&self.ends[..])
                + self.token_count * size_of::<u32>())
            + self.seen.len() * (8 + 4 * self.weights.len())
            + 3 * size_of_val(&self.postings[..])
    }

    /// Whether it should be emptied, however much memory there is.
    pub fn is_full(&self) -> bool {
        self.postings.len().max(self.ends.len()) > MOST_POSTINGS
    }

    /// Adds terms to a field of the current document.
    pub fn add(&mut self, terms: &[u32], field: usize, ids: &TermIds) {
        if self.slots.len() < ids.end() as usize {
            self.slots.resize(ids.end() as usize, Slot::default());
        }
        if field != Options::BODY {
            self.tokens[field].extend_from_slice(terms);
            self.token_count += terms.len();
        }
        let (start, mut end) = (
            self.ends.last().copied().unwrap_or(0),
            self.postings.len() as u32,
        );
        self.postings
            .resize(end as usize + terms.len(), Posting::default());
        let (slots, room, weight) = (
            &mut self.slots[..],
            &mut self.postings[..],
            self.weights[field],
        );
        for &id in terms {
            let slot = &mut slots[id as usize];
            if slot.df == 0 {
                self.seen.push(id);
            }
            // Whether the document has had this term is a coin toss, so it must not be a branch.
            let is_new = slot.latest <= start;
            end += u32::from(is_new);
            *slot = Slot {
                latest: select(is_new, end, slot.latest),
                df: slot.df + u32::from(is_new),
            };
            let posting = &mut room[slot.latest as usize - 1];
            *posting = Posting {
                id,
                tf: posting.tf.wrapping_add(weight),
            };
        }
        self.postings.truncate(end as usize);
    }

    pub fn end_document(&mut self) {
        self.ends.push(self.postings.len() as u32);
    }

    /// Numbers the terms as they first came. Afterwards a slot's `latest` is its term's number.
    fn number_terms(&mut self) {
        for (&id, number) in self.seen.iter().zip(0..) {
            self.slots[id as usize].latest = number;
        }
    }

    /// Empties the tally, and gives each term's id with its count in each field and its postings.
    pub fn invert<E>(
        &mut self,
        mut each: impl FnMut(u32, &[u64], &[Posting]) -> Result<(), E>,
    ) -> Result<(), E> {
        let fields = self.weights.len();
        let by_field = self.counts_by_field();
        let (sorted, dfs) = self.sort_by_term();
        let (mut counts, mut later) = (vec![0; fields], &sorted[..]);
        let given = self
            .seen
            .iter()
            .zip(dfs)
            .zip(by_field.chunks(fields))
            .try_for_each(|((&id, df), own)| {
                let postings;
                (postings, later) = later.split_at(df as usize);
                let mut tf: u64 = postings.iter().map(|posting| u64::from(posting.tf)).sum();
                for ((count, &own), &weight) in counts.iter_mut().zip(own).zip(&self.weights) {
                    *count = own.into();
                    tf -= *count * u64::from(weight);
                }
                counts[Options::BODY] = tf / u64::from(self.weights[Options::BODY]);
                each(id, &counts, postings)
            });
        self.clear();
        given
    }

    /// For each term in the order of `seen`, its count in each field but the body.
    fn counts_by_field(&mut self) -> Vec<u32> {
        self.number_terms();
        let fields = self.weights.len();
        let mut counts = vec![0; self.seen.len() * fields];
        for (field, tokens) in self.tokens.iter_mut().enumerate() {
            for id in std::mem::take(tokens) {
                counts[self.slots[id as usize].latest as usize * fields + field] += 1;
            }
        }
        counts
    }

    /// The postings, with their terms in the order of `seen`, and those terms' dfs.
    fn sort_by_term(&mut self) -> (Vec<Posting>, Vec<u32>) {
        // While sorting, `latest` is where a term's next posting goes, and `df` is its last document.
        let mut start = 0;
        let begin = |&id: &u32| {
            let Slot { df, .. } = std::mem::replace(
                &mut self.slots[id as usize],
                Slot {
                    latest: start,
                    df: 0,
                },
            );
            start += df;
            df
        };
        let dfs = self.seen.iter().map(begin).collect();
        let mut sorted = vec![Posting::default(); self.postings.len()];
        for (row, doc) in rows(&self.postings, &self.ends).zip(0..) {
            for posting in row {
                let slot = &mut self.slots[posting.id as usize];
                sorted[slot.latest as usize] = Posting {
                    id: doc - slot.df,
                    tf: posting.tf,
                };
                *slot = Slot {
                    latest: slot.latest + 1,
                    df: doc,
                };
            }
        }
        (sorted, dfs)
    }

    /// The documents as they are, with their terms numbered from 0.
    pub fn into_rows(mut self) -> Counted {
        self.number_terms();
        let totals = |&id: &u32| TermTotals {
            id,
            df: self.slots[id as usize].df,
            tf: 0,
        };
        let mut terms: Vec<_> = self.seen.iter().map(totals).collect();
        for posting in &mut self.postings {
            posting.id = self.slots[posting.id as usize].latest;
            terms[posting.id as usize].tf += u64::from(posting.tf);
        }
        Counted {
            terms,
            postings: std::mem::take(&mut self.postings),
            ends: std::mem::take(&mut self.ends),
        }
    }

    fn clear(&mut self) {
        for id in self.seen.drain(..) {
            self.slots[id as usize] = Slot::default();
        }
        self.postings.clear();
        self.ends.clear();
        self.token_count = 0;
    }
}

impl Drop for Tally {
    fn drop(&mut self) {
        /// A thread may live on, as Python's does, so it keeps little more than the dictionary needs.
        const KEPT_SLOTS: usize = 1 << 20;
        self.clear();
        self.slots.truncate(KEPT_SLOTS);
        self.slots.shrink_to(KEPT_SLOTS);
        SPARE_SLOTS.set(std::mem::take(&mut self.slots));
    }
}

fn rows<'a>(postings: &'a [Posting], ends: &'a [u32]) -> impl Iterator<Item = &'a [Posting]> {
    let starts = [&0].into_iter().chain(ends);
    starts
        .zip(ends)
        .map(|(&start, &end)| &postings[start as usize..end as usize])
}

pub(crate) struct TermTotals {
    pub id: u32,
    pub df: u32,
    pub tf: u64,
}

/// Documents whose postings hold places in `terms`.
pub(crate) struct Counted {
    pub terms: Vec<TermTotals>,
    pub postings: Vec<Posting>,
    ends: Vec<u32>,
}

impl Counted {
    pub fn documents(&self) -> usize {
        self.ends.len()
    }

    /// Each document's postings, in the order its terms first came.
    pub fn rows(&self) -> impl Iterator<Item = &[Posting]> {
        rows(&self.postings, &self.ends)
    }
}
