//! How strongly two words go together.

use serde::{Deserialize, Serialize};

use super::Window;

/// What pairs are ranked by. Each is a field of [`Pair`](crate::Pair).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Association {
    /// The commonest pairs come first.
    #[default]
    Weight,
    /// Rare words that are always together come first.
    Pmi,
    /// Like PMI, but it does not change with the size of the corpus.
    LogDice,
    /// The pairs that are most surely no accident come first.
    Likelihood,
}

impl Association {
    /// Two words that occur once, side by side, would top some rankings. A small corpus has little else.
    pub(super) fn usual_min_count(self, units: u64) -> u64 {
        match self {
            Self::Weight | Self::Likelihood => 1,
            Self::Pmi | Self::LogDice => (units / 200).clamp(1, 5),
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Measures {
    pub window: Window,
    /// The corpus's words, sentences or documents. A word's frequency is how many of them hold it.
    pub units: u64,
}

impl Measures {
    /// How many chances each unit gives a word to meet another.
    fn chances(self) -> u64 {
        if let Window::Words(reach) = self.window {
            2 * u64::from(reach)
        } else {
            1
        }
    }

    pub fn most_weight(self, frequency: u64) -> u64 {
        frequency * self.chances()
    }

    pub fn score(self, by: Association, weight: u64, frequencies: [u64; 2]) -> f64 {
        let [a, b, all] = [frequencies[0], frequencies[1], self.units]
            .map(|units| (units * self.chances()) as f64);
        let (both, expected) = (weight as f64, a * b / all);
        match by {
            Association::Weight => both,
            Association::Pmi => (both / expected).log2(),
            Association::LogDice => {
                14.0 + (2.0 * both / (frequencies[0] + frequencies[1]) as f64).log2()
            }
            Association::Likelihood => {
                let term = |seen: f64, row: f64, column: f64| {
                    if seen > 0.0 {
                        seen * (seen * all / (row * column)).ln()
                    } else {
                        0.0
                    }
                };
                let one_alone = term(a - both, a, all - b) + term(b - both, all - a, b);
                let sum = term(both, a, b) + one_alone + term(all - a - b + both, all - a, all - b);
                (2.0 * sum.max(0.0)).copysign(both - expected)
            }
        }
    }
}
