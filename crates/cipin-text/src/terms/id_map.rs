//! A hash table from two numbers to an id.
//!
//! It may be far larger than the cache. Unlike a library's, it can be told which key will be wanted soon.

use std::hash::BuildHasher;

/// A key of zeros marks an empty slot.
pub(super) struct IdMap<N> {
    slots: Vec<([N; 2], u32)>,
    len: usize,
    /// Random, so that no corpus can be made to collide.
    seeds: [u64; 2],
}

impl<N> Default for IdMap<N> {
    fn default() -> Self {
        let random = foldhash::fast::RandomState::default();
        Self {
            slots: Vec::new(),
            len: 0,
            seeds: [0u8, 1].map(|n| random.hash_one(n)),
        }
    }
}

impl<N: Copy + Default + PartialEq + Into<u64>> IdMap<N> {
    /// With what it would take to grow, if that is near.
    pub fn bytes(&self) -> usize {
        let copies = if self.len * 5 > self.slots.len() * 2 {
            3
        } else {
            1
        };
        copies * size_of_val(&self.slots[..])
    }

    #[inline]
    fn first_choice(&self, [a, b]: [N; 2]) -> usize {
        let product = u128::from(a.into() ^ self.seeds[0]) * u128::from(b.into() ^ self.seeds[1]);
        let hash = (product as u64 ^ (product >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }

    /// The slot that holds `key`, or else the empty one where it belongs.
    #[inline]
    fn place(&self, key: [N; 2]) -> usize {
        let mut at = self.first_choice(key);
        while self.slots[at].0 != key && self.slots[at].0 != [N::default(); 2] {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }

    /// The id of `key`, or 0.
    #[inline(always)]
    pub fn get(&self, key: [N; 2]) -> u32 {
        if self.slots.is_empty() {
            0
        } else {
            self.slots[self.place(key)].1
        }
    }

    /// The id of `key`. For a key that is new it is 0, and the caller must set it.
    #[inline]
    pub fn entry(&mut self, key: [N; 2]) -> &mut u32 {
        if self.len * 2 >= self.slots.len() {
            self.grow();
        }
        let place = self.place(key);
        let slot = &mut self.slots[place];
        self.len += usize::from(slot.0 != key);
        slot.0 = key;
        &mut slot.1
    }

    #[cold]
    fn grow(&mut self) {
        // Each collision costs a mispredicted branch, so a table that is still small grows faster and stays emptier.
        let factor = if self.slots.len() < 1 << 15 { 8 } else { 2 };
        let larger = vec![Default::default(); (factor * self.slots.len()).max(16)];
        for slot in std::mem::replace(&mut self.slots, larger) {
            if slot.0 != [N::default(); 2] {
                let place = self.place(slot.0);
                self.slots[place] = slot;
            }
        }
    }

    /// Starts to fetch the slot of `key` into the cache.
    #[inline]
    pub fn expect(&self, key: [N; 2]) {
        prefetch_index::prefetch_index(&self.slots, self.first_choice(key));
    }
}
