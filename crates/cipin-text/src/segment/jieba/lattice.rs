//! Every dictionary word that begins at each place of a text.
//!
//! The naive way walks the trie from one place until it fails, and so waits for each node in turn. This takes all the
//! places one step down, and then those that are left one step more. No branch and no address of a store depends on
//! what a step finds, so the processor has many nodes on their way from memory at once.

use std::hint::select_unpredictable as select;

use super::codes::{Code, GAP, NOTHING};
use super::dictionary::Dictionary;
use super::trie::{self, Node};

/// The lattice is built for so many places at a time, which keeps it in the cache.
pub(super) const WINDOW: usize = 512;

/// Words up to this length have a slot at every place. Longer ones are rare.
pub(super) const SHORT: usize = 4;

/// A word at some place: its id, and its length in the lowest byte.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Step(u32);

impl Step {
    #[inline]
    pub fn new(id: u32, len: usize) -> Self {
        Self(id << 8 | len as u32)
    }

    #[inline]
    pub fn id(self) -> u32 {
        self.0 >> 8
    }

    #[inline]
    pub fn len(self) -> usize {
        usize::from(self.0 as u8)
    }

    /// Whether it is one character of a clause.
    #[inline]
    pub fn is_single(self) -> bool {
        (self.len() == 1) & (self.id() > GAP.into())
    }
}

#[derive(Clone, Copy)]
pub(super) struct LongWord {
    pub at: usize,
    pub step: Step,
}

pub(super) struct Lattice {
    /// By length and then place, the score of the word that begins there. Minus infinity means that none does.
    pub scores: [[f64; WINDOW]; SHORT],
    pub steps: [[Step; WINDOW]; SHORT],
    /// By place, and then longest first.
    pub long: Vec<LongWord>,
    /// By place, the node that its walk has reached.
    reached: [Node; WINDOW],
    /// The places whose walks go on.
    walks: [u16; WINDOW],
}

impl Default for Lattice {
    fn default() -> Self {
        Self {
            scores: [[0.0; WINDOW]; SHORT],
            steps: [[Step::default(); WINDOW]; SHORT],
            long: Vec::new(),
            reached: [0; WINDOW],
            walks: [0; WINDOW],
        }
    }
}

impl Lattice {
    /// Finds the words that begin at the first `len` of `codes`. The last of `codes` is `END`.
    pub fn fill(&mut self, dictionary: &Dictionary, codes: &[Code], len: usize) {
        let (nodes, scores) = (&*dictionary.nodes, &*dictionary.scores);
        self.long.clear();
        self.scores[2..]
            .iter_mut()
            .for_each(|longer| longer[..len].fill(f64::NEG_INFINITY));
        self.step_to_pairs(nodes, &codes[..=len]);
        let mut walks = self.note_pairs(nodes, scores, &codes[..len]);
        let mut depth = 2;
        while walks > 0 {
            self.step(nodes, &codes[depth..], walks);
            walks = self.note_longer(scores, depth, walks);
            depth += 1;
        }
        self.long
            .sort_unstable_by_key(|word| (word.at, std::cmp::Reverse(word.step.len())));
    }

    /// The steps are loops of their own, and short ones, so that the processor can see far ahead in them.
    #[inline(never)]
    fn step_to_pairs(&mut self, nodes: &[Node], codes: &[Code]) {
        let firsts = &nodes[..1 << Code::BITS];
        for (pair, reached) in codes.windows(2).zip(&mut self.reached) {
            *reached = child_or_dead_end(nodes, firsts[usize::from(pair[0])], pair[1]);
        }
    }

    /// Takes each walk to its next code, which is at its place in `later_codes`.
    #[inline(never)]
    fn step(&mut self, nodes: &[Node], later_codes: &[Code], walks: usize) {
        for &at in &self.walks[..walks] {
            let node = &mut self.reached[usize::from(at) % WINDOW];
            *node = child_or_dead_end(nodes, *node, later_codes[usize::from(at)]);
        }
    }

    /// Writes down the words of one and two codes, and returns how many walks go on.
    #[inline(never)]
    fn note_pairs(&mut self, nodes: &[Node], scores: &[f64], codes: &[Code]) -> usize {
        let (firsts, mut going_on) = (&nodes[..1 << Code::BITS], 0);
        for (at, (&code, &node)) in codes.iter().zip(&self.reached).enumerate() {
            let character = trie::id(firsts[usize::from(code)]);
            self.scores[0][at] = scores[character as usize];
            self.steps[0][at] = Step::new(character, 1);
            self.scores[1][at] = scores[trie::id(node) as usize];
            self.steps[1][at] = Step::new(trie::id(node), 2);
            // Every walk is written down, and one that has ended is overwritten by the next.
            self.walks[going_on % WINDOW] = at as u16;
            going_on += usize::from(trie::base(node) != 0);
        }
        going_on
    }

    /// Writes down the words that the walks have reached, and returns how many go on.
    #[inline(never)]
    fn note_longer(&mut self, scores: &[f64], depth: usize, walks: usize) -> usize {
        let mut going_on = 0;
        for walk in 0..walks.min(WINDOW) {
            let at = usize::from(self.walks[walk]) % WINDOW;
            let (node, id) = (self.reached[at], trie::id(self.reached[at]));
            if depth < SHORT {
                self.scores[depth][at] = scores[id as usize];
                self.steps[depth][at] = Step::new(id, depth + 1);
            } else if id != NOTHING {
                self.long.push(LongWord {
                    at,
                    step: Step::new(id, depth + 1),
                });
            }
            self.walks[going_on % WINDOW] = at as u16;
            going_on += usize::from(trie::base(node) != 0);
        }
        going_on
    }
}

/// A dead end has no word and no children.
#[inline]
fn child_or_dead_end(nodes: &[Node], parent: Node, code: Code) -> Node {
    let child = nodes[trie::base(parent) + usize::from(code)];
    select(trie::label(child) == code, child, 0)
}
