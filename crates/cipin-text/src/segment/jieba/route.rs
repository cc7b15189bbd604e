//! The likeliest way through the lattice, by dynamic programming from each clause's end.
//!
//! Equal scores are common, and rounding decides them. So the sums are jieba's own, in its order.

use std::hint::select_unpredictable as select;

use super::codes::Code;
use super::dictionary::Dictionary;
use super::lattice::{Lattice, SHORT, Step, WINDOW};

/// No word reaches further past its window.
const REACH: usize = u8::MAX as usize;

pub(super) struct Router {
    lattice: Lattice,
    /// For each place of the window and some beyond it, the best score from there to the end of its clause.
    best: [f64; WINDOW + REACH],
    /// The places where the best is no short word of the dictionary.
    exceptions: Vec<(usize, Step)>,
}

impl Default for Router {
    fn default() -> Self {
        Self {
            lattice: Lattice::default(),
            best: [0.0; WINDOW + REACH],
            exceptions: Vec::new(),
        }
    }
}

/// The greater of two scores. Unlike `f64::max` it need not look for NaN, and is one instruction.
#[inline]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

impl Router {
    /// Chooses a step for each place of `steps`. `codes` has one more, which is `END`.
    pub fn route(&mut self, dictionary: &Dictionary, codes: &[Code], steps: &mut [Step]) {
        for (number, steps) in steps.chunks_mut(WINDOW).enumerate().rev() {
            let codes = &codes[number * WINDOW..];
            let is_last = codes.len() == steps.len() + 1;
            if is_last {
                self.best[steps.len()..][..SHORT].fill(0.0);
            } else {
                self.best.copy_within(..REACH, WINDOW);
            }
            self.lattice.fill(dictionary, codes, steps.len());
            self.score(dictionary, steps.len());
            self.choose(steps);
        }
    }

    /// Finds each place's best score. Each waits for the next, so this loop does nothing else.
    #[inline(never)]
    fn score(&mut self, dictionary: &Dictionary, len: usize) {
        let len = len.min(WINDOW);
        let mut next_long = self.lattice.long.last().map_or(usize::MAX, |word| word.at);
        let mut ahead: [f64; SHORT] = std::array::from_fn(|further| self.best[len + further]);
        for at in (0..len).rev() {
            let [one, two, three, four] =
                std::array::from_fn(|depth| self.lattice.scores[depth][at] + ahead[depth]);
            let mut score = greater(one, greater(two, greater(three, four)));
            if at == next_long || score == f64::NEG_INFINITY {
                score = self.score_exception(dictionary, at, score);
                next_long = self.lattice.long.last().map_or(usize::MAX, |word| word.at);
            }
            // What ends a clause has an infinite score, and all else a negative one. So this starts each clause at 0.
            score = if score < 0.0 { score } else { 0.0 };
            self.best[at] = score;
            ahead = [score, ahead[0], ahead[1], ahead[2]];
        }
    }

    /// Lets the long words at a place compete with the short ones' `score`. If there is no word at all, the character
    /// stands alone.
    #[cold]
    fn score_exception(&mut self, dictionary: &Dictionary, at: usize, mut score: f64) -> f64 {
        while let Some(word) = self.lattice.long.pop_if(|word| word.at == at) {
            let other =
                dictionary.scores[word.step.id() as usize] + self.best[at + word.step.len()];
            if other >= score {
                score = other;
                self.exceptions.push((at, word.step));
            }
        }
        if score == f64::NEG_INFINITY {
            score = dictionary.unknown + self.best[at + 1];
            self.exceptions.push((at, self.lattice.steps[0][at]));
        }
        score
    }

    /// Finds the word that gives each place its score. Of two that do, the longer wins.
    fn choose(&mut self, steps: &mut [Step]) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // SAFETY: this processor has the instructions that the function is compiled for.
            return unsafe { self.choose_with_avx2(steps) };
        }
        self.choose_portably(steps);
    }

    /// No place waits for another here, so the compiler does as many at once as its vector instructions hold.
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn choose_with_avx2(&mut self, steps: &mut [Step]) {
        self.choose_portably(steps);
    }

    #[inline(always)]
    fn choose_portably(&mut self, steps: &mut [Step]) {
        for (at, chosen) in steps.iter_mut().enumerate().take(WINDOW) {
            *chosen = (1..SHORT).fold(self.lattice.steps[0][at], |shorter, depth| {
                let is_best =
                    self.lattice.scores[depth][at] + self.best[at + depth + 1] == self.best[at];
                select(is_best, self.lattice.steps[depth][at], shorter)
            });
        }
        for (at, step) in self.exceptions.drain(..) {
            steps[at] = step;
        }
    }
}

#[test]
fn the_portable_choice_is_the_one_that_this_processor_makes() {
    use super::codes::{END, FIRST_PLAIN};

    let (dictionary, mut router) = (Dictionary::built_in(), Router::default());
    for seed in 1..200 {
        let word = |n: u32| {
            dictionary
                .spelling(FIRST_PLAIN + seed * n * n % 300_000)
                .chars()
                .map(super::tables::code)
        };
        let codes: Vec<_> = (0..)
            .flat_map(word)
            .take(300 + seed as usize)
            .chain([END])
            .collect();
        let [mut chosen, mut portable] = [(); 2].map(|()| vec![Step::default(); codes.len() - 1]);
        router.route(&dictionary, &codes, &mut chosen);
        router.lattice.fill(&dictionary, &codes, portable.len());
        router.score(&dictionary, portable.len());
        router.choose_portably(&mut portable);
        assert!(chosen == portable && chosen.iter().any(|step| step.len() > 2));
    }
}
