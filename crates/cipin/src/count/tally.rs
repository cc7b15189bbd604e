//! The counting loop.
//!
//! The naive structure is a map from each term to a vector of postings: a string hash, a pointer chase and a
//! scattered write for each token. Here a term is a 16-byte number in an open table, and postings go to the end of
//! one list, in document order. [`Tally::invert`] sorts them by term afterwards, in one pass.

use std::hash::BuildHasher;

use cipin_corpus::Options;
use cipin_text::Terms;
use cipin_writable::Text;
use foldhash::HashMap;

/// Two to a cache line. It holds all that a token must read and write.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Slot {
    /// 0 in an empty slot.
    key: u128,
    term: u32,
    /// One more than the place of its latest posting.
    latest: u32,
    df: u32,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Entry {
    /// A term's number in the tally. After [`Tally::invert`], the gap since the term's last document.
    pub id: u32,
    pub tf: u32,
}

/// Inverting makes a second copy.
const ENTRY_BYTES: usize = 2 * size_of::<Entry>();

pub(crate) struct Tally {
    weights: Vec<u32>,
    slots: Vec<Slot>,
    /// Random, so that no corpus can be made to collide.
    seeds: [u64; 2],
    /// By term number.
    keys: Vec<u128>,
    /// Terms too long to be their own key get a number instead, behind a first byte that no term has.
    long_terms: Vec<Text>,
    long_numbers: HashMap<Text, u32>,
    long_bytes: usize,
    /// By field and term number. The body's stay empty: it has most of the tokens, and its counts follow from the tfs.
    counts: Vec<Vec<u32>>,
    entries: Vec<Entry>,
    /// Where each finished document's entries end.
    ends: Vec<u32>,
    length: u64,
    tokens: u64,
    staged: Vec<(u128, usize)>,
}

impl Tally {
    pub fn new(weights: &[u32]) -> Self {
        let random = foldhash::fast::RandomState::default();
        Self {
            weights: weights.into(),
            slots: vec![Slot::default(); 64],
            seeds: [0u8, 1].map(|n| random.hash_one(n)),
            keys: Vec::new(),
            long_terms: Vec::new(),
            long_numbers: HashMap::default(),
            long_bytes: 0,
            counts: vec![Vec::new(); weights.len()],
            entries: Vec::new(),
            ends: Vec::new(),
            length: 0,
            tokens: 0,
            staged: Vec::new(),
        }
    }

    /// Takes room for the postings that fit in `bytes`. It is untouched until used, and saves copying them to grow.
    pub fn with_room(mut self, bytes: usize) -> Self {
        self.entries.reserve(bytes.min(1 << 30) / ENTRY_BYTES + (64 << 10));
        self
    }

    /// The most that it may hold before the next flush, with what growing and inverting will take.
    pub fn bytes(&self) -> usize {
        // Numbers within a tally have 32 bits, so it must be flushed long before they run out.
        if self.tokens + self.ends.len() as u64 > 1 << 30 {
            return usize::MAX;
        }
        let table = self.slots.len() * size_of::<Slot>() * if self.keys.len() * 3 > self.slots.len() { 3 } else { 1 };
        table
            + self.keys.len() * (48 + 8 * self.weights.len())
            + self.long_bytes
            + self.entries.len() * ENTRY_BYTES
            + self.ends.len() * 8
    }

    /// Adds terms to a field of the current document.
    pub fn add(&mut self, terms: &Terms, field: usize) {
        while (self.keys.len() + terms.len()) * 2 > self.slots.len() {
            self.grow();
        }
        let (hasher, mut staged, mut has_long) = (self.hasher(), std::mem::take(&mut self.staged), false);
        staged.clear();
        staged.extend(terms.packed().inspect(|&key| has_long |= key == 0).map(|key| (key, hasher(key))));
        if has_long {
            for (index, stage) in staged.iter_mut().enumerate().filter(|(_, (key, _))| *key == 0) {
                let key = self.long_key(terms.get(index));
                *stage = (key, hasher(key));
            }
        }
        if field == Options::BODY {
            self.count(&staged, self.weights[field], |_| {});
        } else {
            let mut counts = std::mem::take(&mut self.counts[field]);
            counts.resize(counts.len().max(self.keys.len() + staged.len()), 0);
            self.count(&staged, self.weights[field], |term| counts[term as usize] += 1);
            self.counts[field] = counts;
        }
        self.staged = staged;
        self.tokens += terms.len() as u64;
        self.length += terms.len() as u64 * u64::from(self.weights[field]);
    }

    /// Gives a key's first choice of slot.
    fn hasher(&self) -> impl Fn(u128) -> usize + use<> {
        let ([a, b], shift) = (self.seeds, 64 - self.slots.len().trailing_zeros());
        move |key| {
            let product = u128::from(key as u64 ^ a) * u128::from((key >> 64) as u64 ^ b);
            ((product as u64 ^ (product >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> shift) as usize
        }
    }

    #[inline]
    fn count(&mut self, staged: &[(u128, usize)], weight: u32, mut count: impl FnMut(u32)) {
        // The table is far larger than the cache. Asking for a slot so many tokens early lets the misses overlap.
        const AHEAD: usize = 24;
        let start = self.ends.last().copied().unwrap_or(0);
        let mut end = self.entries.len() as u32;
        self.entries.resize(end as usize + staged.len(), Entry::default());
        let (slots, entries) = (&mut self.slots[..], &mut self.entries[..]);
        let mask = slots.len() - 1;
        staged.iter().take(AHEAD).for_each(|&(_, at)| prefetch(&slots[at & mask]));
        for (index, &(key, mut at)) in staged.iter().enumerate() {
            staged.get(index + AHEAD).inspect(|(_, at)| prefetch(&slots[at & mask]));
            while slots[at & mask].key != key {
                if slots[at & mask].key == 0 {
                    slots[at & mask] = Slot { key, term: self.keys.len() as u32, latest: 0, df: 0 };
                    self.keys.push(key);
                    break;
                }
                at += 1;
            }
            // Whether the document has had this term is a coin toss, so it must not be a branch.
            let slot = &mut slots[at & mask];
            let is_new = slot.latest <= start;
            end += u32::from(is_new);
            slot.df += u32::from(is_new);
            slot.latest = std::hint::select_unpredictable(is_new, end, slot.latest);
            let entry = &mut entries[slot.latest as usize - 1];
            *entry = Entry { id: slot.term, tf: entry.tf.wrapping_add(weight) };
            count(slot.term);
        }
        self.entries.truncate(end as usize);
    }

    /// Ends the current document, and returns its length: the sum of its tfs.
    pub fn end_document(&mut self) -> u64 {
        self.ends.push(self.entries.len() as u32);
        std::mem::take(&mut self.length)
    }

    #[cold]
    fn long_key(&mut self, term: &str) -> u128 {
        let number = self.long_numbers.get(term).copied().unwrap_or_else(|| {
            self.long_terms.push(term.into());
            self.long_numbers.insert(term.into(), self.long_terms.len() as u32);
            self.long_bytes += 2 * term.len() + 128;
            self.long_terms.len() as u32
        });
        u128::from(number) << 8
    }

    #[cold]
    fn grow(&mut self) {
        let doubled = vec![Slot::default(); 2 * self.slots.len()];
        let old = std::mem::replace(&mut self.slots, doubled);
        let hasher = self.hasher();
        for mut slot in old.into_iter().filter(|slot| slot.key != 0) {
            let mut at = hasher(slot.key);
            // Common terms came first. Where two want one place, the earlier gets it and is found at the first try.
            while slot.key != 0 {
                if self.slots[at].key == 0 || self.slots[at].term > slot.term {
                    std::mem::swap(&mut self.slots[at], &mut slot);
                }
                at = (at + 1) & (self.slots.len() - 1);
            }
        }
    }

    pub fn documents(&self) -> usize {
        self.ends.len()
    }

    pub fn terms(&self) -> usize {
        self.keys.len()
    }

    pub fn term(&self, number: usize) -> Text {
        let key = self.keys[number];
        if key as u8 == 0 {
            return self.long_terms[(key >> 8) as usize - 1].clone();
        }
        let bytes = key.to_le_bytes();
        Text::from_utf8(&bytes[..16 - key.leading_zeros() as usize / 8]).expect("a key is a whole term")
    }

    /// Each document's entries, in the order its terms first came.
    pub fn rows(&self) -> impl Iterator<Item = &[Entry]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| &self.entries[start as usize..end as usize])
    }

    /// Gives each term with its count in each field and its postings.
    pub fn invert<E>(mut self, mut each: impl FnMut(Text, &[u64], &[Entry]) -> Result<(), E>) -> Result<(), E> {
        // For each term, where its next posting goes, and its last document.
        let mut next = vec![(0, 0); self.keys.len()];
        for slot in std::mem::take(&mut self.slots).iter().filter(|slot| slot.key != 0) {
            next[slot.term as usize].0 = slot.df;
        }
        next.iter_mut().fold(0, |start, (df, _)| start + std::mem::replace(df, start));
        let mut postings = vec![Entry::default(); self.entries.len()];
        for (row, doc) in self.rows().zip(0..) {
            for entry in row {
                let (at, last) = &mut next[entry.id as usize];
                postings[*at as usize] = Entry { id: doc - *last, tf: entry.tf };
                (*at, *last) = (*at + 1, doc);
            }
        }
        self.entries = Vec::new();

        let (mut counts, mut start) = (vec![0; self.weights.len()], 0);
        for (term, &(end, _)) in next.iter().enumerate() {
            let postings = &postings[std::mem::replace(&mut start, end as usize)..end as usize];
            let mut tf: u64 = postings.iter().map(|posting| u64::from(posting.tf)).sum();
            for ((count, of_field), &weight) in counts.iter_mut().zip(&self.counts).zip(&self.weights) {
                *count = of_field.get(term).copied().unwrap_or(0).into();
                tf -= *count * u64::from(weight);
            }
            counts[Options::BODY] = tf / u64::from(self.weights[Options::BODY]);
            each(self.term(term), &counts, postings)?;
        }
        Ok(())
    }
}

#[inline]
fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch reads nothing that the program can see.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}
