//! The counting loop.
//!
//! The naive structure is a map from each term to a vector of postings: a string hash, a pointer chase and a
//! scattered write for each token. Here a term's id is its place in an array, and postings go to the end of one list,
//! in document order. [`Tally::invert`] sorts them by term afterwards, in one pass.

use std::cell::Cell;
use std::hint::select_unpredictable as select;
use std::mem::take;

use cipin_corpus::Options;
use cipin_text::TermIds;
use cipin_writable::Text;
use prefetch_index::prefetch_index as prefetch;

/// The tables are far larger than the cache. Asking for a place so many steps early lets the misses overlap.
const AHEAD: usize = 16;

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

/// A tally's places have 32 bits, and a larger one would save few keys in the shuffle.
const MOST_POSTINGS: usize = 8 << 20;

/// A tally's large buffers.
#[derive(Default)]
struct Spare {
    /// All empty.
    slots: Vec<Slot>,
    postings: Vec<Posting>,
    sorted: Vec<Posting>,
}

thread_local! {
    /// What this thread's last tally left. Making a slot for each word of the dictionary would take longer than
    /// counting a short text, and the kernel must clear every new page of postings.
    static SPARE: Cell<Spare> = Cell::default();
}

/// One occurrence of a term.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Token {
    id: u32,
    /// Among the tally's documents.
    pub doc: u32,
    pub field: u32,
}

/// A term that is about to be emitted.
struct Term {
    text: Text,
    id: u32,
    df: u32,
}

pub(crate) struct Tally {
    weights: Vec<u32>,
    /// By id.
    slots: Vec<Slot>,
    /// The ids that have a posting, as they first came.
    seen: Vec<u32>,
    postings: Vec<Posting>,
    /// Room to sort the postings into.
    sorted: Vec<Posting>,
    /// Where each finished document's postings end.
    ends: Vec<u32>,
    /// The tokens outside the body. That has most of them, and its counts follow from the tfs.
    tokens: Vec<Token>,
}

impl Tally {
    /// `room` is about the bytes that it may take. They are untouched until used, and save copying to grow.
    pub fn new(weights: &[u32], room: usize) -> Self {
        let Spare {
            slots,
            mut postings,
            sorted,
        } = SPARE.take();
        let most = (room / 2 / size_of::<Posting>()).min(MOST_POSTINGS);
        postings.reserve(most + most / 4);

        Self {
            weights: weights.into(),
            slots,
            seen: Vec::new(),
            postings,
            sorted,
            ends: Vec::new(),
            tokens: Vec::new(),
        }
    }

    /// The memory that it and its terms take, with what growing and inverting will add.
    pub fn bytes(&self, ids: &TermIds) -> usize {
        ids.bytes()
            + 2 * (ids.end() as usize * size_of::<Slot>()
                + size_of_val(&self.ends[..])
                + size_of_val(&self.tokens[..]))
            + self.seen.len() * (size_of::<Term>() + 40)
            + 2 * size_of_val(&self.postings[..])
    }

    /// Whether it should be emptied, however much memory there is.
    pub fn is_full(&self) -> bool {
        self.postings
            .len()
            .max(self.ends.len())
            .max(self.tokens.len())
            > MOST_POSTINGS
    }

    /// Adds terms to a field of the current document.
    pub fn add(&mut self, terms: &[u32], field: usize, ids: &TermIds) {
        if self.slots.len() < ids.end() as usize {
            self.slots.resize(ids.end() as usize, Slot::default());
        }
        if field != Options::BODY {
            let (doc, field) = (self.ends.len() as u32, field as u32);
            self.tokens
                .extend(terms.iter().map(|&id| Token { id, doc, field }));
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
        for (index, &id) in terms.iter().enumerate() {
            prefetch(
                &*slots,
                terms.get(index + AHEAD).map_or(0, |&later| later as usize),
            );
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

    /// Numbers the terms in the order of `seen`. Afterwards a slot's `latest` is its term's number.
    fn number_terms(&mut self) {
        for (&id, number) in self.seen.iter().zip(0..) {
            self.slots[id as usize].latest = number;
        }
    }

    /// Empties the tally and `ids`, and gives the terms in order, each with its count in each field, its postings, and its
    /// tokens outside the body.
    pub fn invert<E>(
        &mut self,
        ids: &mut TermIds,
        mut each: impl FnMut(&Text, &[u64], &[Posting], &[Token]) -> Result<(), E>,
    ) -> Result<(), E> {
        let terms = self.sorted_terms(ids);
        ids.clear();
        let (tokens, token_ends) = self.tokens_by_term();
        self.sort_by_term(&terms);
        self.clear();

        let (mut counts, mut later, mut first_token) =
            (vec![0; self.weights.len()], &self.sorted[..], 0);
        for (term, end) in terms.iter().zip(token_ends) {
            let postings;
            (postings, later) = later.split_at(term.df as usize);
            let own = &tokens[std::mem::replace(&mut first_token, end) as usize..end as usize];
            let mut tf: u64 = postings.iter().map(|posting| u64::from(posting.tf)).sum();
            counts.fill(0);
            for token in own {
                counts[token.field as usize] += 1;
                tf -= u64::from(self.weights[token.field as usize]);
            }
            counts[Options::BODY] = tf / u64::from(self.weights[Options::BODY]);
            each(&term.text, &counts, postings, own)?;
        }
        Ok(())
    }

    /// The terms in the order of their bytes. `seen` gets that order too.
    fn sorted_terms(&mut self, ids: &TermIds) -> Vec<Term> {
        // In the order of their ids, the spellings and the slots are read from start to end.
        self.seen.sort_unstable();
        let mut spelling = String::new();
        let term = |&id: &u32| {
            spelling.clear();
            ids.spell(id, &mut spelling);
            Term {
                text: spelling.as_str().into(),
                id,
                df: self.slots[id as usize].df,
            }
        };
        let mut terms: Vec<_> = self.seen.iter().map(term).collect();
        let order = order_by_bytes(&terms);
        let take_term = |(index, &place): (usize, &u32)| {
            prefetch(
                &terms,
                order.get(index + AHEAD).map_or(0, |&later| later as usize),
            );
            let term = &mut terms[place as usize];
            Term {
                text: take(&mut term.text),
                ..*term
            }
        };
        let sorted: Vec<_> = order.iter().enumerate().map(take_term).collect();
        self.seen
            .iter_mut()
            .zip(&sorted)
            .for_each(|(id, term)| *id = term.id);
        sorted
    }

    /// The tokens in the order of `seen` and then as they came, and where each term's end.
    fn tokens_by_term(&mut self) -> (Vec<Token>, Vec<u32>) {
        self.number_terms();
        let (mut next, mut sorted) = (
            vec![0; self.seen.len()],
            vec![Token::default(); self.tokens.len()],
        );
        for token in &mut self.tokens {
            token.id = self.slots[token.id as usize].latest;
            next[token.id as usize] += 1;
        }
        next.iter_mut()
            .fold(0, |start, len| start + std::mem::replace(len, start));
        for token in take(&mut self.tokens) {
            sorted[next[token.id as usize] as usize] = token;
            next[token.id as usize] += 1;
        }
        (sorted, next)
    }

    /// Fills `sorted` with the postings, in the order of `terms` and then by document.
    fn sort_by_term(&mut self, terms: &[Term]) {
        // While sorting, `latest` is where a term's next posting goes, and `df` is its last document.
        let (slots, postings, mut start) = (&mut self.slots[..], &self.postings[..], 0);
        for term in terms {
            slots[term.id as usize] = Slot {
                latest: start,
                df: 0,
            };
            start += term.df;
        }
        if self.sorted.len() < postings.len() {
            self.sorted
                .reserve_exact(self.postings.capacity() - self.sorted.len());
            self.sorted.resize(postings.len(), Posting::default());
        }
        let sorted = &mut self.sorted[..];
        let later_id = |index: usize| postings.get(index).map_or(0, |posting| posting.id as usize);
        let starts = [&0].into_iter().chain(&self.ends);
        for ((&start, &end), doc) in starts.zip(&self.ends).zip(0..) {
            for index in start as usize..end as usize {
                prefetch(&*slots, later_id(index + 2 * AHEAD));
                prefetch(&*sorted, slots[later_id(index + AHEAD)].latest as usize);
                let slot = &mut slots[postings[index].id as usize];
                sorted[slot.latest as usize] = Posting {
                    id: doc - slot.df,
                    tf: postings[index].tf,
                };
                *slot = Slot {
                    latest: slot.latest + 1,
                    df: doc,
                };
            }
        }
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
            postings: take(&mut self.postings),
            ends: take(&mut self.ends),
        }
    }

    fn clear(&mut self) {
        for id in self.seen.drain(..) {
            self.slots[id as usize] = Slot::default();
        }
        self.postings.clear();
        self.ends.clear();
    }
}

impl Drop for Tally {
    fn drop(&mut self) {
        /// A thread may live on, as Python's does, so it keeps little more than the dictionary needs.
        const KEPT_SLOTS: usize = 1 << 20;
        self.clear();
        self.slots.truncate(KEPT_SLOTS);
        self.slots.shrink_to(KEPT_SLOTS);
        SPARE.set(Spare {
            slots: take(&mut self.slots),
            postings: take(&mut self.postings),
            sorted: take(&mut self.sorted),
        });
    }
}

/// The places of some distinct terms, in the order of their bytes.
fn order_by_bytes(terms: &[Term]) -> Vec<u32> {
    // A term's first twelve bytes and its place make one number, which sorts without a look at the term.
    let key = |(Term { text: term, .. }, place): (&Term, u32)| {
        let mut bytes = [0; 16];
        let len = term.len().min(12);
        bytes[..len].copy_from_slice(&term.as_bytes()[..len]);
        u128::from_be_bytes(bytes) | u128::from(place)
    };
    let mut keys: Vec<_> = terms.iter().zip(0..).map(key).collect();
    // Dealing them out by their first bytes leaves short lists to sort.
    let first_bytes = |key: &u128| (key >> 112) as usize;
    if keys.len() > 1 << 14 {
        let mut next = vec![0u32; 1 << 16];
        keys.iter().for_each(|key| next[first_bytes(key)] += 1);
        next.iter_mut()
            .fold(0, |start, len| start + std::mem::replace(len, start));
        let mut dealt = vec![0; keys.len()];
        for key in &keys {
            dealt[next[first_bytes(key)] as usize] = *key;
            next[first_bytes(key)] += 1;
        }
        keys = dealt;
        keys.chunk_by_mut(|a, b| first_bytes(a) == first_bytes(b))
            .for_each(<[_]>::sort_unstable);
    } else {
        keys.sort_unstable();
    }
    for tied in keys
        .chunk_by_mut(|a, b| a >> 32 == b >> 32)
        .filter(|tied| tied.len() > 1)
    {
        tied.sort_unstable_by_key(|&key| terms[key as u32 as usize].text.as_str());
    }
    keys.into_iter().map(|key| key as u32).collect()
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
        let starts = [&0].into_iter().chain(&self.ends);
        starts
            .zip(&self.ends)
            .map(|(&start, &end)| &self.postings[start as usize..end as usize])
    }
}
