//! Guessing words that the dictionary lacks, where the route is a run of single characters.
//!
//! Each character begins a word, ends one, is in the middle of one, or is a word by itself. The scores have single
//! precision and ties are broken as jieba-rs breaks them, since stored results depend on both.

use super::codes::{Code, FIRST_HAN, FIRST_UNCOMMON, GUESSED, NOTHING, RARE};
use super::lattice::Step;
use super::tables::{START, TRANSITIONS, emissions};

const BEGIN: usize = 0;
const END: usize = 1;
const MIDDLE: usize = 2;
const SINGLE: usize = 3;

/// The two states that each state can follow.
const BEFORE: [[usize; 2]; 4] = [
    [END, SINGLE],
    [BEGIN, MIDDLE],
    [BEGIN, MIDDLE],
    [END, SINGLE],
];

#[derive(Default)]
pub(super) struct Hmm {
    /// For each character, a bit for each state: whether it follows the first of its two states in [`BEFORE`].
    choices: Vec<u8>,
}

/// Makes one word of some single steps. It is [`GUESSED`] at its first place, and [`NOTHING`] at the others.
#[inline]
fn join(steps: &mut [Step]) {
    if let [first, rest @ ..] = steps
        && !rest.is_empty()
    {
        *first = Step::new(GUESSED, 1);
        rest.fill(Step::new(NOTHING, 1));
    }
}

#[derive(PartialEq)]
enum Class {
    Common,
    Uncommon,
    Gap,
}

#[inline]
fn class(code: Code) -> Class {
    match code {
        FIRST_HAN..FIRST_UNCOMMON => Class::Common,
        RARE | FIRST_UNCOMMON.. => Class::Uncommon,
        _ => Class::Gap,
    }
}

impl Hmm {
    /// Joins those steps of a run that make a word.
    #[inline]
    pub fn cut(&mut self, run: &[Code], mut steps: &mut [Step]) {
        for codes in run.chunk_by(|&a, &b| class(a) == class(b)) {
            let own;
            (own, steps) = steps.split_at_mut(codes.len());
            match (class(codes[0]), codes) {
                (Class::Gap, _) | (_, [_]) => {}
                // The model does not know these characters, and jieba leaves them together.
                (Class::Uncommon, _) => join(own),
                (_, &[a, b]) => cut_two([a, b].map(scores), own),
                (_, &[a, b, c]) => cut_three([a, b, c].map(scores), own),
                _ => self.viterbi(codes, own),
            }
        }
    }

    fn viterbi(&mut self, codes: &[Code], steps: &mut [Step]) {
        let mut best: [f32; 4] =
            std::array::from_fn(|state| START[state] + scores(codes[0])[state]);
        self.choices.clear();
        for &code in &codes[1..] {
            let emission = scores(code);
            let through = |which: usize| -> [f32; 4] {
                std::array::from_fn(|to| {
                    best[BEFORE[to][which]] + TRANSITIONS[BEFORE[to][which]][to] + emission[to]
                })
            };
            let (first, second) = (through(0), through(1));
            self.choices.push(
                (0..4)
                    .map(|state| u8::from(first[state] > second[state]) << state)
                    .sum(),
            );
            best = std::array::from_fn(|state| {
                if first[state] > second[state] {
                    first[state]
                } else {
                    second[state]
                }
            });
        }
        let mut state = if best[END] > best[SINGLE] {
            END
        } else {
            SINGLE
        };
        let mut word_end = codes.len();
        for (before, choices) in self.choices.iter().enumerate().rev() {
            state = BEFORE[state][usize::from(choices >> state & 1 == 0)];
            if state == END || state == SINGLE {
                join(&mut steps[before + 1..word_end]);
                word_end = before + 1;
            }
        }
        join(&mut steps[..word_end]);
    }
}

#[inline]
fn scores(code: Code) -> [f32; 4] {
    emissions()[usize::from(code)]
}

/// The score of characters with these emissions, in these states.
#[inline]
fn path<const N: usize>(emissions: [[f32; 4]; N], states: [usize; N]) -> f32 {
    let next = |score, at: usize| {
        score + TRANSITIONS[states[at - 1]][states[at]] + emissions[at][states[at]]
    };
    (1..N).fold(START[states[0]] + emissions[0][states[0]], next)
}

/// Most runs are so short that trying every path is quicker than Viterbi's algorithm.
#[inline]
fn cut_two(emissions: [[f32; 4]; 2], steps: &mut [Step]) {
    if path(emissions, [BEGIN, END]) > path(emissions, [SINGLE, SINGLE]) {
        join(steps);
    }
}

#[inline]
fn cut_three(emissions: [[f32; 4]; 3], steps: &mut [Step]) {
    let last_two = path(emissions, [SINGLE, BEGIN, END]);
    let all = path(emissions, [BEGIN, MIDDLE, END]);
    let first_two = path(emissions, [BEGIN, END, SINGLE]);
    let none = path(emissions, [SINGLE, SINGLE, SINGLE]);
    if last_two.max(all) > first_two.max(none) {
        join(&mut steps[usize::from(last_two > all)..]);
    } else if first_two > none {
        join(&mut steps[..2]);
    }
}
