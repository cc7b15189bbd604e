//! The job that counts pairs. A pair is counted in the row of whichever word has the lower rank.

use std::cmp::Reverse;
use std::sync::Arc;

use cipin_mapreduce::{
    Best, Emitter, Job, Mapper, Output, Recipe, Reducer, Result, SequenceFile, Task, Values,
};
use cipin_writable::seq::Compression;
use cipin_writable::{Double, Text};
use serde::{Deserialize, Serialize};

use super::measures::Measures;
use super::{Association, Pairs, Window};
use crate::Usage;
use crate::neighbours::passage::{BREAK, END_OF_DOCUMENT, END_OF_FIELD, Passages, UNRANKED, mark};
use crate::neighbours::stripes::{RowSums, Stripe, Stripes};

/// The output, with each reducer's best pairs.
pub(super) const PAIRS: &str = "pairs";

/// The counter of windows that had too many words.
pub(super) const CLIPPED: &str = "clipped windows";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Rules {
    pub measures: Measures,
    /// By rank.
    pub frequencies: Vec<u64>,
    /// If only the first ranks are sources, how many they are.
    pub sources: Option<u32>,
    pub by: Association,
    pub n: usize,
    /// The least weight.
    pub least: u64,
}

pub(crate) const RECIPE: Recipe<(Passages, Rules)> =
    Recipe::new("cipin pairs", |(passages, rules)| {
        let (window, sources, width) = (
            rules.measures.window,
            rules.sources,
            rules.frequencies.len(),
        );
        let order = Arc::new(Order::new(rules, passages.words().iter()));
        Ok(Job::read(passages)
            .map_with(move |_| {
                Ok(PairMapper {
                    window,
                    sources,
                    width,
                    stripes: Stripes::default(),
                    distinct: Vec::new(),
                })
            })
            .reduce_with(move |_| {
                Ok(PairReducer {
                    sums: RowSums::new(width),
                    best: Best::new(order.rules.n),
                    order: order.clone(),
                    output: Output::sequence_file(PAIRS, Compression::None),
                })
            }))
    });

struct PairMapper {
    window: Window,
    sources: Option<u32>,
    width: usize,
    stripes: Stripes,
    distinct: Vec<u32>,
}

impl PairMapper {
    fn add_field(&mut self, words: &[u32], reach: usize) {
        let (first, sources) = (self.stripes.columns.len(), self.sources.unwrap_or(UNRANKED));
        if words.iter().any(|&word| word < sources) {
            self.stripes.columns.extend(words);
        }
        for (at, &word) in words
            .iter()
            .enumerate()
            .filter(|(_, word)| **word < sources)
        {
            self.stripes.add(
                word,
                first + at.saturating_sub(reach)..first + words.len().min(at + reach + 1),
            );
        }
    }

    /// Adds a sentence or a document, and says whether it was clipped.
    fn add_unit(&mut self, words: &[u32]) -> bool {
        let (distinct, sources) = (&mut self.distinct, self.sources.unwrap_or(UNRANKED));
        if !words.iter().any(|&word| word < sources) {
            return false;
        }
        distinct.clear();
        distinct.extend(words.iter().filter(|&&word| word < UNRANKED));
        distinct.sort_unstable();
        distinct.dedup();
        let is_clipped = self.sources.is_none() && distinct.len() > Pairs::MOST_IN_WINDOW;
        if is_clipped {
            distinct.truncate(Pairs::MOST_IN_WINDOW);
        }
        let first = self.stripes.columns.len();
        self.stripes.columns.extend(&*distinct);
        for (at, &word) in distinct
            .iter()
            .enumerate()
            .take_while(|(_, word)| **word < sources)
        {
            self.stripes
                .add(word, first + at + 1..first + distinct.len());
        }
        is_clipped
    }
}

impl Mapper<[u32], u32, Stripe> for PairMapper {
    fn map(&mut self, passage: &[u32], out: &mut Emitter<u32, Stripe>) -> Result {
        let window = self.window;
        let end = mark(match window {
            Window::Sentence => BREAK,
            Window::Words(_) => END_OF_FIELD,
            Window::Document => END_OF_DOCUMENT,
        });
        for words in passage.split(|&word| word >= end) {
            match window {
                Window::Words(reach) => self.add_field(words, reach as usize),
                _ if self.add_unit(words) => out.count(CLIPPED, 1),
                _ => {}
            }
        }
        Ok(())
    }

    fn bytes(&self) -> usize {
        self.stripes.bytes()
    }

    fn flush(&mut self, out: &mut Emitter<u32, Stripe>) -> Result {
        self.stripes.emit(
            self.width,
            |row, column| ((row < column) & (column < UNRANKED)).then_some(column),
            out,
        )
    }
}

/// A pair, in a form that sorts the best first, and ties by their words' bytes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ranked {
    score: Reverse<Double>,
    by_bytes: [u32; 2],
    pub source: u32,
    pub target: u32,
    pub weight: u64,
}

pub(super) struct Order {
    rules: Rules,
    /// By rank, a word's place in the order of their bytes.
    by_bytes: Vec<u32>,
}

impl Order {
    pub fn new<'a>(rules: Rules, words: impl Iterator<Item = &'a Text>) -> Self {
        let mut sorted: Vec<(&Text, usize)> = words.zip(0..).collect();
        sorted.sort_unstable();
        let mut by_bytes = vec![0; sorted.len()];
        sorted
            .iter()
            .zip(0..)
            .for_each(|(&(_, rank), place)| by_bytes[rank] = place);
        Self { rules, by_bytes }
    }

    pub fn rank(&self, a: u32, b: u32, weight: u64) -> Ranked {
        let Rules {
            measures,
            frequencies,
            sources,
            by,
            ..
        } = &self.rules;
        let key = |rank: u32| {
            (
                sources.is_some_and(|sources| rank >= sources),
                self.by_bytes[rank as usize],
            )
        };
        let ranks @ [source, target] = if key(a) < key(b) { [a, b] } else { [b, a] };
        let score = measures.score(*by, weight, ranks.map(|rank| frequencies[rank as usize]));
        Ranked {
            // Adding zero turns -0 into 0, so that the two tie.
            score: Reverse(Double(score + 0.0)),
            by_bytes: ranks.map(|rank| key(rank).1),
            source,
            target,
            weight,
        }
    }
}

struct PairReducer {
    order: Arc<Order>,
    sums: RowSums,
    best: Best<Ranked>,
    output: Output<SequenceFile<(u32, u32), u64>>,
}

impl Reducer<u32, Stripe> for PairReducer {
    fn reduce(&mut self, &row: &u32, stripes: &mut Values<u32, Stripe>, task: &mut Task) -> Result {
        let cells = self
            .sums
            .of_stripes(stripes)?
            .iter()
            .filter(|&&(_, weight)| weight >= self.order.rules.least);
        self.best
            .extend(cells.map(|&(column, weight)| self.order.rank(row, column, weight)));
        if self.best.bytes() > task.memory() {
            Err(crate::Error::from(Usage::ManyPairs).into())
        } else {
            Ok(())
        }
    }

    fn finish(&mut self, task: &mut Task) -> Result {
        for Ranked {
            source,
            target,
            weight,
            ..
        } in std::mem::replace(&mut self.best, Best::new(0)).into_sorted()
        {
            task.to(&self.output)?.write(&(source, target), &weight)?;
        }
        Ok(())
    }
}
