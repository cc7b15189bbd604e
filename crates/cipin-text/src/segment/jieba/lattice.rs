//! Every dictionary word that begins at each place of a text.
//!
//! The naive way walks the trie from one place until it fails, and so waits for each node in turn. This takes all the
//! places one step down, and then those that are left one step more. No branch depends on what a step finds, so the
//! processor has many nodes on their way from memory at once.

use std::hint::select_unpredictable as select;

use super::codes::{Code, NOTHING};
use super::trie::{self, Node};

/// Words up to this length have a slot at every place. Longer ones are rare.
pub(super) const SHORT: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct LongWord {
    pub at: usize,
    pub len: usize,
    pub id: u32,
}

#[derive(Default)]
pub(super) struct Lattice {
    /// For each place, the ids of the words of one to four codes that begin there.
    pub short: Vec<[u32; SHORT]>,
    /// By place, and then longest first.
    pub long: Vec<LongWord>,
    /// The place and the base of each walk that can go on.
    walks: Vec<(u32, u32)>,
}

impl Lattice {
    /// Finds the words that begin at the first `len` of `codes`. The last of `codes` is `END`.
    pub fn fill(&mut self, nodes: &[Node], codes: &[Code], len: usize) {
        if self.short.len() < len {
            self.short.resize(len, [NOTHING; SHORT]);
            self.walks.resize(len, (0, 0));
        }
        self.long.clear();
        let mut walks = self.first_two_steps(nodes, &codes[..=len]);
        let mut depth = 2;
        while walks > 0 {
            walks = self.step(nodes, &codes[depth..], depth, walks);
            depth += 1;
        }
        self.long
            .sort_unstable_by_key(|word| (word.at, std::cmp::Reverse(word.len)));
    }

    /// Returns how many walks can go on.
    fn first_two_steps(&mut self, nodes: &[Node], codes: &[Code]) -> usize {
        let (walks, mut going_on) = (&mut self.walks[..], 0);
        for ((pair, ids), at) in codes.windows(2).zip(&mut self.short).zip(0..) {
            let first = nodes[usize::from(pair[0])];
            let second = nodes[trie::base(first) + usize::from(pair[1])];
            let second = select(trie::label(second) == pair[1], second, 0);
            *ids = [trie::id(first), trie::id(second), NOTHING, NOTHING];
            // Every walk is written down, and one that has ended is overwritten by the next.
            walks[going_on] = (at, trie::base(second) as u32);
            going_on += usize::from(trie::base(second) != 0);
        }
        going_on
    }

    /// Takes each walk to its next code, which is at its place in `later_codes`.
    fn step(&mut self, nodes: &[Node], later_codes: &[Code], depth: usize, count: usize) -> usize {
        let (walks, short, mut going_on) = (&mut self.walks[..count], &mut self.short[..], 0);
        for walk in 0..count {
            let (at, base) = walks[walk];
            let code = later_codes[at as usize];
            let child = nodes[base as usize + usize::from(code)];
            let child = select(trie::label(child) == code, child, 0);
            if depth < SHORT {
                short[at as usize][depth] = trie::id(child);
            } else if trie::id(child) != NOTHING {
                self.long.push(LongWord {
                    at: at as usize,
                    len: depth + 1,
                    id: trie::id(child),
                });
            }
            walks[going_on] = (at, trie::base(child) as u32);
            going_on += usize::from(trie::base(child) != 0);
        }
        going_on
    }
}
