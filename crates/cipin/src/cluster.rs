//! What cipin's jobs share in order to run on a cluster.

use std::sync::Arc;

use cipin_corpus::{Options, Source};
use cipin_mapreduce::{Cause, Engine, Location, Report, Runner};
use cipin_text::{Analyzer, Settings};
use serde::{Deserialize, Serialize};

use crate::input::analyzers::{Analyzers, options_for};
use crate::{Documents, Error, Result, Usage, count, discover, neighbours, output, pairs};

/// A cluster starts the submitting program again for each task. So a program that runs one of cipin's jobs there calls
/// [`serve`](Self::serve) first in `main`.
pub struct Worker {
    /// A segmenter cannot travel with a job. If the program has one of its own, give an analyzer that has it.
    pub analyzer: Analyzer,
    /// Only the words of a task's error reach the user, and this chooses them.
    pub describe: fn(&Error) -> String,
}

impl Default for Worker {
    fn default() -> Self {
        Self {
            analyzer: Analyzer::default(),
            describe: Error::to_string,
        }
    }
}

impl Worker {
    /// If an engine started this process for a task, this runs the task and exits. Otherwise it returns at once.
    pub fn serve(&self) {
        let describe = |cause: Cause| (self.describe)(&cause.into());
        let lend = |corpus: &mut SentCorpus| corpus.own_analyzer = self.analyzer.clone();
        count::RECIPE.serve_completed(|data| lend(&mut data.corpus), describe);
        neighbours::cut::RECIPE.serve_completed(|data| lend(&mut data.corpus), describe);
        discover::runs::RECIPE.serve_with(describe);
        discover::trial::RECIPE.serve_with(describe);
        pairs::job::RECIPE.serve_with(describe);
        output::matrix::parts::RECIPE.serve_with(describe);
    }
}

/// A corpus and its analyzer, in a job's side data.
#[derive(Serialize, Deserialize)]
pub(crate) struct SentCorpus {
    paths: Vec<Location>,
    options: Options,
    /// It is left out of the input.
    output: Location,
    /// They hold the word lists.
    settings: Arc<Settings>,
    #[serde(skip)]
    own_analyzer: Analyzer,
    /// On this machine the sources need not be paths.
    #[serde(skip)]
    documents: Option<Documents>,
}

impl SentCorpus {
    pub fn new(
        sources: Vec<Source>,
        options: &Options,
        analyzer: &Analyzer,
        output: &Location,
        runner: &Runner,
    ) -> Result<Self> {
        let options = options_for(analyzer, options);
        let (paths, documents) = if runner.engine == Engine::Local {
            (
                Vec::new(),
                Some(Documents::new(sources, options.clone())?.for_result(output)),
            )
        } else {
            let paths = sources
                .iter()
                .map(|source| source.location().cloned().ok_or(Usage::StreamOnCluster));
            (paths.collect::<Result<_, _>>()?, None)
        };
        let (settings, own_analyzer) = (analyzer.shared_settings(), analyzer.clone());
        Ok(Self {
            paths,
            options,
            output: output.clone(),
            settings,
            own_analyzer,
            documents,
        })
    }

    /// The memory that the list of files and the word lists take beside a job's tasks.
    pub fn bytes(&self) -> usize {
        self.documents.as_ref().map_or(0, Documents::listing_bytes) + self.own_analyzer.bytes()
    }

    pub fn open(self) -> Result<(Documents, Analyzers)> {
        let documents = match self.documents {
            Some(documents) => documents,
            None => Documents::new(self.paths.into_iter().map(Source::Path), self.options)?
                .for_result(&self.output),
        };
        Ok((
            documents,
            Analyzers::new(&self.own_analyzer.with_settings(&self.settings)?)?,
        ))
    }
}

/// A dry run has nothing to go on with, so it ends in [`Error::DryRun`].
pub(crate) fn stop_if_dry(report: &Report) -> Result {
    report
        .command
        .clone()
        .map_or(Ok(()), |command| Err(Error::DryRun(command)))
}
