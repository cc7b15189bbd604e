//! The likeliest way through the lattice, by dynamic programming from each clause's end.
//!
//! Equal scores are common, and rounding decides them. So the sums are jieba's own, in its order.

use std::hint::select_unpredictable as select;

use super::codes::{Code, ends_clause};
use super::dictionary::Dictionary;
use super::lattice::{Lattice, LongWord, SHORT};

/// The lattice is built for so many places at a time, which keeps it in the cache.
const WINDOW: usize = 2048;

/// No word reaches further past its window.
const REACH: usize = u8::MAX as usize;

/// The word that the route takes at a place: its id, and its length in the lowest byte.
#[derive(Clone, Copy, Default)]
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
}

#[derive(Default)]
pub(super) struct Router {
    lattice: Lattice,
    /// For each place of the window and some beyond it, the best score from there to the end of its clause.
    best: Vec<f64>,
}

impl Router {
    /// Chooses a step for each place of `steps`. `codes` has one more, which is `END`.
    pub fn route(&mut self, dictionary: &Dictionary, codes: &[Code], steps: &mut [Step]) {
        let room = steps.len().min(WINDOW) + REACH;
        self.best.resize(self.best.len().max(room), 0.0);
        for (number, steps) in steps.chunks_mut(WINDOW).enumerate().rev() {
            let codes = &codes[number * WINDOW..];
            let is_last = codes.len() == steps.len() + 1;
            if is_last {
                self.best[steps.len()..][..SHORT].fill(0.0);
            } else {
                self.best.copy_within(..REACH, WINDOW);
            }
            self.lattice.fill(&dictionary.nodes, codes, steps.len());
            self.choose(dictionary, codes, steps);
        }
    }

    fn choose(&mut self, dictionary: &Dictionary, codes: &[Code], steps: &mut [Step]) {
        let len = steps.len();
        let (scores, codes, short) = (
            &*dictionary.scores,
            &codes[..len],
            &self.lattice.short[..len],
        );
        let (best, mut long) = (&mut self.best[..], &self.lattice.long[..]);
        let mut next_long = long.last().map_or(usize::MAX, |word| word.at);
        // The best scores of the next four places stay in registers, since each place waits for them.
        let mut ahead: [f64; SHORT] = std::array::from_fn(|further| best[len + further]);
        for at in (0..len).rev() {
            let ids = &short[at];
            let own = ids.map(|id| scores[id as usize]);
            // A shorter word must be strictly better.
            let (mut score, mut depth) = (own[SHORT - 1] + ahead[SHORT - 1], SHORT - 1);
            for shorter in (0..SHORT - 1).rev() {
                let other = own[shorter] + ahead[shorter];
                depth = select(other > score, shorter, depth);
                score = if other > score { other } else { score };
            }
            let mut step = Step::new(ids[depth], depth + 1);
            if at == next_long {
                (score, step) = with_long_words((score, step), &mut long, scores, best);
                next_long = long.last().map_or(usize::MAX, |word| word.at);
            }
            if score == f64::NEG_INFINITY {
                std::hint::cold_path();
                (score, step) = (dictionary.unknown + ahead[0], Step::new(ids[0], 1));
            }
            // A mask takes the place of a branch, since a clause's end cannot be predicted.
            let keep = u64::from(ends_clause(codes[at])).wrapping_sub(1);
            score = f64::from_bits(score.to_bits() & keep);
            (best[at], steps[at]) = (score, step);
            ahead = [score, ahead[0], ahead[1], ahead[2]];
        }
    }
}

/// Lets the last place's words of `long` compete with `choice`, and takes them off the list.
#[cold]
fn with_long_words(
    mut choice: (f64, Step),
    long: &mut &[LongWord],
    scores: &[f64],
    best: &[f64],
) -> (f64, Step) {
    let at = long[long.len() - 1].at;
    while let [earlier @ .., word] = *long
        && word.at == at
    {
        let score = scores[word.id as usize] + best[at + word.len];
        if score >= choice.0 {
            choice = (score, Step::new(word.id, word.len));
        }
        *long = earlier;
    }
    choice
}
