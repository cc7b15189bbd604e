//! A corpus's own words, which the dictionary lacks.
//!
//! Runs of adjacent words grow one word at a time, with a job for each length. Only the common runs of one length are
//! followed into the next, since a run is never more frequent than its parts.

mod judge;
pub(crate) mod runs;
pub(crate) mod trial;

use std::cmp::Reverse;
use std::io::Write;

use cipin_corpus::{Options, Source};
use cipin_mapreduce::{Best, Location, Runner};
use cipin_text::Analyzer;
use cipin_writable::Text;
use foldhash::HashMap;

use self::judge::Judge;
use self::runs::{MOST_RUNS, Run, Side, Survey};
use crate::neighbours::CutCorpus;
use crate::neighbours::cut::Unit;
use crate::output::new_file::NewFile;
use crate::{Reading, Result};

/// The most words in a run.
const LONGEST: usize = 4;

/// What the runs of all lengths take here and in a job.
const RUNS_BYTES: usize = 24 << 20;

/// Finds new words.
#[derive(Clone)]
pub struct Discover {
    /// How many words.
    pub n: usize,
    /// The fewest times that a word must occur.
    pub min_count: u64,
    /// How to read the corpus.
    pub input: Options,
    /// How it is cut now. The words of its lists are not new.
    pub analyzer: Analyzer,
    /// Its `memory` is the budget of the whole process. On a cluster, the workers must see its `temp_dir`.
    pub runner: Runner,
}

impl Default for Discover {
    fn default() -> Self {
        let (input, analyzer, runner) = Default::default();
        Self {
            n: 1000,
            min_count: 3,
            input,
            analyzer,
            runner,
        }
    }
}

/// A word that the dictionary lacks.
#[derive(Clone, Debug, PartialEq)]
pub struct NewWord {
    /// Normalized, as terms are.
    pub word: String,
    /// How often it occurs with this cut.
    pub count: u64,
    /// The documents that it does so in.
    pub df: u64,
    /// The terms that it is most often cut into now. It is one term if jieba guesses it.
    pub cut: Vec<String>,
    /// Normalized PMI at its weakest joint: 0 by chance, and 1 if the parts never occur apart.
    pub cohesion: f64,
    /// The entropy of the character beside it in nats, on the side where that is lower.
    pub freedom: f64,
    /// What the words are ranked by.
    pub score: f64,
}

/// What [`Discover::run`] found.
pub struct Discovered {
    /// The best first.
    pub words: Vec<NewWord>,
    /// How the corpus was read.
    pub reading: Reading,
}

impl Discover {
    /// Reads `sources`, which may be paths.
    pub fn run(&self, sources: impl IntoIterator<Item: Into<Source>>) -> Result<Discovered> {
        let sources = sources.into_iter().map(Into::into).collect();
        let corpus = CutCorpus::new(
            sources,
            &self.input,
            &self.analyzer,
            Unit::WordInRun,
            &self.runner,
        )?;
        let ranked = corpus.commonest(MOST_RUNS, |_, _| true)?;
        let judge = Judge::new(&corpus, &ranked);
        let mut growth = Growth::new(&ranked, self.min_count.max(2));
        let mut words = HashMap::<String, NewWord>::default();
        while growth.runs.len() < LONGEST && !growth.longest().is_empty() {
            for word in growth.survey_and_grow(&corpus, &judge)? {
                // One text may be cut in several ways, and the commonest stands for it.
                if words
                    .get(&word.word)
                    .is_none_or(|other| word.count > other.count)
                {
                    words.insert(word.word.clone(), word);
                }
            }
        }
        let mut words: Vec<_> = words.into_values().collect();
        words.sort_by(|a, b| {
            b.score
                .total_cmp(&a.score)
                .then_with(|| a.word.cmp(&b.word))
        });
        drop(growth);
        let words = trial::first_that_win(words, self.n, &corpus, &ranked)?;
        Ok(Discovered {
            words,
            reading: corpus.reading,
        })
    }

    /// The same, and writes the words to `output` as a user dictionary, with one on each line.
    pub fn write(
        &self,
        sources: impl IntoIterator<Item: Into<Source>>,
        output: impl Into<Location>,
        overwrite: bool,
    ) -> Result<Discovered> {
        let mut file = NewFile::begin(&output.into(), overwrite)?;
        let found = self.run(sources)?;
        found
            .words
            .iter()
            .try_for_each(|new| writeln!(file, "{}", new.word))?;
        file.publish().map(|()| found)
    }
}

/// The runs that have been found so far.
struct Growth<'a> {
    ranked: &'a [(Text, u64)],
    least: u64,
    /// Those of two words, of three and so on.
    runs: Vec<Vec<Run>>,
    /// For each length from one word on, the runs' counts by their places.
    counts: Vec<Vec<u64>>,
    /// For each list of `runs`, each run's place.
    places: Vec<HashMap<Run, u32>>,
}

impl<'a> Growth<'a> {
    fn new(ranked: &'a [(Text, u64)], least: u64) -> Self {
        let counts = vec![ranked.iter().map(|&(_, count)| count).collect()];
        Self {
            ranked,
            least,
            runs: Vec::new(),
            counts,
            places: Vec::new(),
        }
    }

    /// The counts of the longest runs.
    fn longest(&self) -> &[u64] {
        &self.counts[self.runs.len()]
    }

    /// The ranks of the words of one of the longest runs.
    fn words_of(&self, mut place: u32) -> Vec<u32> {
        let mut words = Vec::new();
        for runs in self.runs.iter().rev() {
            words.push(runs[place as usize].last);
            place = runs[place as usize].start;
        }
        words.push(place);
        words.reverse();
        words
    }

    fn count_of(&self, words: &[u32]) -> Option<u64> {
        let place = runs::place_of(words, &self.places)?;
        Some(self.counts[words.len() - 1][place as usize])
    }

    /// One of the longest runs as a word, if it might be one. Its neighbours are still to be seen.
    fn candidate(&self, place: u32, judge: &Judge) -> Option<NewWord> {
        let (words, count) = (self.words_of(place), self.longest()[place as usize]);
        let cut: Vec<_> = words
            .iter()
            .map(|&word| self.ranked[word as usize].0.to_string())
            .collect();
        let word = cut.concat();
        if count < self.least || !judge.joins[words[0] as usize] || !judge.may_be_new(&word, &cut) {
            return None;
        }
        let halves = |joint| {
            Some([
                self.count_of(&words[..joint])?,
                self.count_of(&words[joint..])?,
            ])
        };
        let halves = (1..words.len()).map(halves).collect::<Option<Vec<_>>>()?;
        let cohesion = judge.cohesion(&word, count, halves);
        (cohesion >= judge::LEAST_COHESION).then_some(NewWord {
            word,
            count,
            df: 0,
            cut,
            cohesion,
            freedom: 0.0,
            score: 0.0,
        })
    }

    /// Gives the longest runs that might be words, and finds the runs that are one longer.
    fn survey_and_grow(&mut self, corpus: &CutCorpus, judge: &Judge) -> Result<Vec<NewWord>> {
        let places = 0..self.longest().len() as u32;
        let survey = Survey {
            joins: judge.joins.clone(),
            runs: self.runs.clone(),
            are_candidates: places
                .clone()
                .map(|place| self.candidate(place, judge).is_some())
                .collect(),
            least: self.least,
        };
        let runner = corpus.runner_for(self.ranked.len(), RUNS_BYTES)?;
        let step = corpus.run(
            &runner,
            runs::RECIPE.job_for(&runner, (corpus.passages(self.ranked), survey))?,
        )?;

        let mut sides = vec![Side::default(); 2 * places.len()];
        step.each_record(runs::SIDES, |row: u32, side| sides[row as usize] = side)?;
        let word = |(&[right, left], place): (&[Side; 2], u32)| {
            let freedom = left.entropy.min(right.entropy);
            let word =
                (freedom >= judge::LEAST_FREEDOM).then(|| self.candidate(place, judge))??;
            let word = NewWord {
                df: left.df,
                freedom,
                ..word
            };
            Some(NewWord {
                score: judge::score(&word),
                ..word
            })
        };
        let words = sides
            .as_chunks()
            .0
            .iter()
            .zip(places)
            .filter_map(word)
            .collect();

        let mut longer = Best::new(MOST_RUNS);
        step.each_record(runs::LONGER, |run: Run, count: u64| {
            longer.offer((Reverse(count), run))
        })?;
        let (counts, runs): (_, Vec<_>) = longer
            .into_sorted()
            .into_iter()
            .map(|(Reverse(count), run)| (count, run))
            .unzip();
        self.places.push(runs.iter().copied().zip(0..).collect());
        self.runs.push(runs);
        self.counts.push(counts);
        Ok(words)
    }
}
