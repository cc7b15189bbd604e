//! Words that occur together.

pub(crate) mod job;
mod measures;

use std::str::FromStr;

use cipin_corpus::{Options, Source};
use cipin_mapreduce::Runner;
use cipin_text::Analyzer;
use cipin_writable::Text;
use serde::{Deserialize, Serialize};

use self::job::Ranked;
pub use self::measures::Association;
use self::measures::Measures;
use crate::neighbours::CutCorpus;
use crate::neighbours::cut::Unit;
use crate::{Absence, Error, Reading, Result, Usage, grouped, plural};

/// The widest window of words.
pub(crate) const WIDEST: u32 = 100;

/// The heaviest pairs are nearly always among so many of the commonest words, so those are tried first.
const FIRST_WORDS: usize = 2000;

/// What two words must share to be a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Window {
    /// They are at most so many terms apart, in one field. Neighbours are 1 apart.
    Words(u32),
    /// A sentence or a line.
    Sentence,
    /// A document, in any of its fields.
    Document,
}

impl FromStr for Window {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "sentence" => Ok(Self::Sentence),
            "document" => Ok(Self::Document),
            _ => text
                .parse()
                .map(Self::Words)
                .map_err(|_| Usage::Window(WIDEST).into()),
        }
    }
}

/// Finds the content words that occur together.
#[derive(Clone)]
pub struct Pairs {
    /// How many pairs.
    pub n: usize,
    /// The default is 5 words.
    pub window: Window,
    /// If there are any, each pair's source is one of these words.
    pub with: Vec<String>,
    /// What to rank by.
    pub by: Association,
    /// The least weight. The default is 1, or up to 5 under the measures that favour rare pairs.
    pub min_count: Option<u64>,
    /// How to read the corpus.
    pub input: Options,
    /// How to find its words.
    pub analyzer: Analyzer,
    /// Its `memory` is the budget of the whole process. On a cluster, the workers must see its `temp_dir`.
    pub runner: Runner,
}

impl Default for Pairs {
    fn default() -> Self {
        let (with, by, min_count, input, analyzer, runner) = Default::default();
        Self {
            n: 100,
            window: Window::Words(5),
            with,
            by,
            min_count,
            input,
            analyzer,
            runner,
        }
    }
}

/// Two words, and how strongly they go together.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    /// The word that was asked for, or else the one whose bytes sort first.
    pub source: String,
    /// The other.
    pub target: String,
    /// How often they are within a window of words, or how many sentences or documents hold both.
    pub weight: u64,
    /// log2 of the weight over what chance would give.
    pub pmi: f64,
    /// 14 + log2 of the Dice coefficient.
    pub log_dice: f64,
    /// Dunning's G². It is negative for a pair that is rarer than by chance.
    pub likelihood: f64,
}

/// What [`Pairs::run`] found.
pub struct FoundPairs {
    /// The best first.
    pub pairs: Vec<Pair>,
    /// The least weight that was asked of a pair.
    pub min_count: u64,
    /// How many sentences or documents had more than [`Pairs::MOST_IN_WINDOW`] words to pair.
    pub clipped_windows: u64,
    /// The words of [`Pairs::with`] that do not occur, and why.
    pub absent: Vec<(String, Absence)>,
    /// How the corpus was read.
    pub reading: Reading,
}

impl FoundPairs {
    /// A warning, if the limit on a window's words was met.
    pub fn clipping(&self) -> Option<String> {
        let (windows, most) = (
            plural(self.clipped_windows, "window"),
            grouped(Pairs::MOST_IN_WINDOW as u64),
        );
        (self.clipped_windows > 0).then(|| format!("{windows} had more than {most} different words, so the corpus's rarest were not paired there"))
    }
}

impl Pairs {
    /// Pairs grow with the square of a window's distinct words. Of more than these, the corpus's rarest are left out.
    /// There is no limit under [`with`](Self::with).
    pub const MOST_IN_WINDOW: usize = 5000;

    /// Reads `sources`, which may be paths.
    pub fn run(&self, sources: impl IntoIterator<Item: Into<Source>>) -> Result<FoundPairs> {
        let unit = match self.window {
            Window::Words(1..=WIDEST) => Unit::Word,
            Window::Words(_) => return Err(Usage::Window(WIDEST).into()),
            Window::Sentence => Unit::Sentence,
            Window::Document => Unit::Document,
        };
        let sources = sources.into_iter().map(Into::into).collect();
        let corpus = CutCorpus::new(sources, &self.input, &self.analyzer, unit, &self.runner)?;
        let measures = Measures {
            window: self.window,
            units: corpus.units(),
        };
        let min_count = self
            .min_count
            .unwrap_or(self.by.usual_min_count(corpus.units()))
            .max(1);
        let search = Search::new(self, &corpus, measures)?;
        let (pairs, clipped_windows) = search.best(min_count)?;
        let is_absent = |word: &&String| {
            !search
                .sources
                .iter()
                .any(|(term, _)| **term == corpus.analyzer.counts_as(word))
        };
        let absent = Absence::of_each(&corpus.analyzer, self.with.iter().filter(is_absent))?;
        Ok(FoundPairs {
            pairs,
            min_count,
            clipped_windows,
            absent,
            reading: corpus.reading,
        })
    }
}

/// The pairs, and how many windows were clipped.
type Round = (Vec<Pair>, u64);

struct Search<'a> {
    pairs: &'a Pairs,
    corpus: &'a CutCorpus,
    measures: Measures,
    /// The words of `with` that occur, with their frequencies. They get the first ranks.
    sources: Vec<(Text, u64)>,
}

impl<'a> Search<'a> {
    fn new(pairs: &'a Pairs, corpus: &'a CutCorpus, measures: Measures) -> Result<Self> {
        let asked: Vec<_> = pairs
            .with
            .iter()
            .map(|word| corpus.analyzer.counts_as(word))
            .collect();
        let mut sources = Vec::new();
        if !asked.is_empty() {
            sources = corpus.commonest(asked.len(), |word, _| {
                asked.iter().any(|asked| asked == word)
            })?;
        }
        Ok(Self {
            pairs,
            corpus,
            measures,
            sources,
        })
    }

    /// A word's frequency bounds the weights of its pairs. So once some `n` pairs are known, rarer words need no look.
    fn best(&self, mut least: u64) -> Result<Round> {
        if self.sources.is_empty() && !self.pairs.with.is_empty() {
            return Ok(Round::default());
        }
        let content_words = self.corpus.analyzer.content_words();
        let is_source = |word: &str| self.sources.iter().any(|(source, _)| source == word);
        let may_pair = |word: &str, frequency, least| {
            self.measures.most_weight(frequency) >= least
                && content_words.contains(word)
                && !is_source(word)
        };
        let commonest = |n, least| {
            self.corpus
                .commonest(n, |word, frequency| may_pair(word, frequency, least))
        };
        if self.pairs.by == Association::Weight {
            let mut words = commonest(FIRST_WORDS + 1, least)?;
            let next_frequency = words
                .get(FIRST_WORDS)
                .map_or(0, |&(_, frequency)| frequency);
            words.truncate(FIRST_WORDS);
            let first = self.round(words, least)?;
            if first.0.len() == self.pairs.n {
                least = first.0.last().map_or(u64::MAX, |pair| pair.weight);
            }
            if self.measures.most_weight(next_frequency) < least {
                return Ok(first);
            }
        }
        let mut words = 0;
        self.corpus
            .each_word(|word, frequency| words += usize::from(may_pair(&word, frequency, least)))?;
        // This refuses too many words before they are loaded.
        self.corpus.runner_for(words, 0)?;
        self.round(commonest(words, least)?, least)
    }

    fn round(&self, words: Vec<(Text, u64)>, least: u64) -> Result<Round> {
        let ranked = [self.sources.clone(), words].concat();
        let runner = self.corpus.runner_for(ranked.len(), 0)?;
        let rules = job::Rules {
            measures: self.measures,
            frequencies: ranked.iter().map(|&(_, frequency)| frequency).collect(),
            sources: (!self.sources.is_empty()).then_some(self.sources.len() as u32),
            by: self.pairs.by,
            n: self.pairs.n,
            least,
        };
        let order = job::Order::new(rules.clone(), ranked.iter().map(|(word, _)| word));
        let step = self.corpus.run(
            &runner,
            job::RECIPE.job_for(&runner, (self.corpus.passages(&ranked), rules))?,
        )?;
        let mut best = cipin_mapreduce::Best::new(self.pairs.n);
        step.each_record(job::PAIRS, |(source, target), weight| {
            best.offer(order.rank(source, target, weight))
        })?;
        let pair = |Ranked {
                        source,
                        target,
                        weight,
                        ..
                    }| {
            let [(source, a), (target, b)] = [source, target].map(|rank| &ranked[rank as usize]);
            let score = |by| self.measures.score(by, weight, [*a, *b]);
            Pair {
                source: source.to_string(),
                target: target.to_string(),
                weight,
                pmi: score(Association::Pmi),
                log_dice: score(Association::LogDice),
                likelihood: score(Association::Likelihood),
            }
        };
        Ok((
            best.into_sorted().into_iter().map(pair).collect(),
            step.report.counters.get(job::CLIPPED),
        ))
    }
}
