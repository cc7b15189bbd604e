//! The hash table of a tally's terms.

use std::hash::BuildHasher;

use cipin_writable::Text;
use foldhash::HashMap;

/// Two to a cache line. It holds all that a token must read and write.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Slot {
    /// 0 in an empty slot.
    key: u128,
    pub term: u32,
    /// One more than the place of its latest posting.
    pub latest: u32,
    pub df: u32,
}

/// An open table that numbers terms as they first come. A key is a term's own bytes, as
/// [`Terms::packed`](cipin_text::Terms::packed) gives them.
pub(super) struct Table {
    slots: Vec<Slot>,
    /// Random, so that no corpus can be made to collide.
    seeds: [u64; 2],
    names: Names,
    long_numbers: HashMap<Text, u32>,
    long_bytes: usize,
}

/// The terms by their numbers.
#[derive(Default)]
pub(super) struct Names {
    keys: Vec<u128>,
    /// Terms too long to be their own key get a number instead, behind a first byte that no term has.
    long_terms: Vec<Text>,
}

impl Names {
    pub fn get(&self, number: usize) -> Text {
        let key = self.keys[number];
        if key as u8 == 0 {
            return self.long_terms[(key >> 8) as usize - 1].clone();
        }
        let bytes = key.to_le_bytes();
        Text::from_utf8(&bytes[..16 - key.leading_zeros() as usize / 8])
            .expect("a key is a whole term")
    }
}

impl Table {
    pub fn new() -> Self {
        let random = foldhash::fast::RandomState::default();
        Self {
            slots: vec![Slot::default(); 64],
            seeds: [0u8, 1].map(|n| random.hash_one(n)),
            names: Names::default(),
            long_numbers: HashMap::default(),
            long_bytes: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.names.keys.len()
    }

    /// With what it would take to grow, if that is near.
    pub fn bytes(&self) -> usize {
        let copies = if self.len() * 3 > self.slots.len() {
            3
        } else {
            1
        };
        copies * self.slots.len() * size_of::<Slot>()
            + 2 * self.len() * size_of::<u128>()
            + self.long_bytes
    }

    #[cold]
    pub fn long_key(&mut self, term: &str) -> u128 {
        let long_terms = &mut self.names.long_terms;
        let number = self.long_numbers.get(term).copied().unwrap_or_else(|| {
            long_terms.push(term.into());
            self.long_numbers
                .insert(term.into(), long_terms.len() as u32);
            self.long_bytes += 2 * term.len() + 128;
            long_terms.len() as u32
        });
        u128::from(number) << 8
    }

    /// Gives the slot of each of the first `len` keys. The others are those that will be asked for next.
    #[inline]
    pub fn each_slot(&mut self, keys: &[u128], len: usize, mut each: impl FnMut(&mut Slot)) {
        // The table is far larger than the cache. Asking for a slot so many tokens early lets the misses overlap.
        const AHEAD: usize = 24;
        while (self.len() + len) * 2 > self.slots.len() {
            self.grow();
        }
        let (first_choice, slots, known) =
            (self.hasher(), &mut self.slots[..], &mut self.names.keys);
        let mask = slots.len() - 1;
        for (index, &key) in keys[..len].iter().enumerate() {
            keys.get(index + AHEAD)
                .inspect(|&&later| prefetch(&slots[first_choice(later) & mask]));
            let mut at = first_choice(key);
            while slots[at & mask].key != key {
                if slots[at & mask].key == 0 {
                    slots[at & mask] = Slot {
                        key,
                        term: known.len() as u32,
                        latest: 0,
                        df: 0,
                    };
                    known.push(key);
                    break;
                }
                at += 1;
            }
            each(&mut slots[at & mask]);
        }
    }

    /// The terms, and each one's df.
    pub fn finish(self) -> (Names, Vec<u32>) {
        let mut dfs = vec![0; self.len() + 1];
        // Whether a slot is empty is a coin toss, so the empty ones write too, to a spare place.
        for slot in &self.slots {
            dfs[std::hint::select_unpredictable(slot.key == 0, self.len(), slot.term as usize)] =
                slot.df;
        }
        dfs.pop();
        (self.names, dfs)
    }

    fn hasher(&self) -> impl Fn(u128) -> usize + use<> {
        let ([a, b], shift) = (self.seeds, 64 - self.slots.len().trailing_zeros());
        move |key| {
            let product = u128::from(key as u64 ^ a) * u128::from((key >> 64) as u64 ^ b);
            ((product as u64 ^ (product >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> shift)
                as usize
        }
    }

    #[cold]
    fn grow(&mut self) {
        let doubled = vec![Slot::default(); 2 * self.slots.len()];
        let old = std::mem::replace(&mut self.slots, doubled);
        let first_choice = self.hasher();
        for mut slot in old.into_iter().filter(|slot| slot.key != 0) {
            let mut at = first_choice(slot.key);
            // Common terms came first. Where two want one place, the earlier gets it and is found at the first try.
            while slot.key != 0 {
                if self.slots[at].key == 0 || self.slots[at].term > slot.term {
                    std::mem::swap(&mut self.slots[at], &mut slot);
                }
                at = (at + 1) & (self.slots.len() - 1);
            }
        }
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
