//! What `discover` and `pairs` share. Both ask about words in their order, which a result does not keep.
//!
//! A first job cuts the corpus, stores its words in order, and counts them (`cut.rs`). So the corpus is read once. Each
//! later job reads those passages (`passage.rs`), knows only the commonest words, by their ranks, and counts what
//! stands near what (`stripes.rs`).

pub(crate) mod cut;
pub(crate) mod passage;
pub(crate) mod stripes;

use std::cmp::Reverse;

use cipin_corpus::{Options, Source};
use cipin_mapreduce::{Best, Chain, Engine, Job, Location, Runner, Step};
use cipin_text::{Analyzer, Settings};
use cipin_writable::Text;

use self::cut::Unit;
use self::passage::Passages;
use crate::budget::job_runner;
use crate::cluster::{SentCorpus, stop_if_dry};
use crate::input::notes::Notes;
use crate::result::NoticeLog;
use crate::{Reading, Result, Usage};

/// What a ranked word takes in a job: its spelling twice, its frequency, and its place in the tasks' tables.
const RANKED_WORD_BYTES: usize = 128;

/// A corpus that the first job has cut.
pub(crate) struct CutCorpus {
    chain: Chain,
    step: Step,
    runner: Runner,
    pub analyzer: Analyzer,
    pub reading: Reading,
}

impl CutCorpus {
    /// The terms are single words, whatever n-grams `analyzer` has.
    pub fn new(
        sources: Vec<Source>,
        options: &Options,
        analyzer: &Analyzer,
        unit: Unit,
        runner: &Runner,
    ) -> Result<Self> {
        let analyzer = analyzer.with_settings(&Settings {
            ngram: (1, 1),
            ..analyzer.settings().clone()
        })?;
        let chain = Chain::new(&working_folder(&sources, runner)?, runner)?;
        let runner = Runner {
            temp_dir: None,
            ..runner.clone()
        };
        let mut notes = Notes::new(
            sources.iter().map(Source::name).collect(),
            options,
            NoticeLog::default(),
        );
        let corpus = SentCorpus::new(sources, options, &analyzer, chain.folder(), &runner)?;
        let first_runner = job_runner(&runner, corpus.bytes())?;
        let step = chain.run(
            &first_runner,
            cut::RECIPE.job_for(&runner, cut::SideData { corpus, unit })?,
        )?;
        stop_if_dry(&step.report)?;
        notes.add_job(step.folder(), &step.report)?;
        Ok(Self {
            chain,
            step,
            runner,
            analyzer,
            reading: notes.finish()?,
        })
    }

    /// How many of the first job's [`Unit`]s the corpus has.
    pub fn units(&self) -> u64 {
        self.step.report.counters.get(cut::UNITS)
    }

    /// Gives each word with the number of units that hold it.
    pub fn each_word(&self, each: impl FnMut(Text, u64)) -> Result {
        Ok(self.step.each_record(cut::WORDS, each)?)
    }

    /// The `n` most frequent of the words that are wanted, by rank.
    pub fn commonest(
        &self,
        n: usize,
        is_wanted: impl Fn(&str, u64) -> bool,
    ) -> Result<Vec<(Text, u64)>> {
        let mut best = Best::new(n);
        self.each_word(|word, frequency| {
            if best.admits(|(Reverse(least), _)| frequency >= *least) && is_wanted(&word, frequency)
            {
                best.offer((Reverse(frequency), word));
            }
        })?;
        Ok(best
            .into_sorted()
            .into_iter()
            .map(|(Reverse(frequency), word)| (word, frequency))
            .collect())
    }

    /// The input of a later job, which knows these words by their places in the list.
    pub fn passages(&self, ranked: &[(Text, u64)]) -> Passages {
        Passages::new(
            self.step.files(cut::PASSAGES).collect(),
            ranked.iter().map(|(word, _)| word.clone()).collect(),
        )
    }

    /// The runner for a later job with so many ranked words, and so many other bytes of side data.
    pub fn runner_for(&self, words: usize, held: usize) -> Result<Runner> {
        job_runner(
            &self.runner,
            self.analyzer.bytes() + words * RANKED_WORD_BYTES + held,
        )
    }

    pub fn run(&self, runner: &Runner, job: Job) -> Result<Step> {
        Ok(self.chain.run(runner, job)?)
    }
}

/// Where the jobs' outputs go. A cluster's workers must see it, so there it follows the input.
fn working_folder(sources: &[Source], runner: &Runner) -> Result<Location> {
    match (&runner.temp_dir, sources.first().and_then(Source::location)) {
        (Some(chosen), _) => Ok(chosen.into()),
        _ if runner.engine == Engine::Local => Ok(std::env::temp_dir().into()),
        (_, Some(input @ Location::Hdfs { .. })) => Ok(input.with_path("/tmp")),
        (_, Some(Location::S3 { .. })) => Err(Usage::NoSharedFolder.into()),
        _ => Ok(".".into()),
    }
}
