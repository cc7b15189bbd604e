//! What cipin's jobs share in order to run on a cluster.

use std::sync::Arc;

use cipin_mapreduce::{Cause, Job, Location, Report, Runner};
use cipin_text::{Analyzer, Settings};
use serde::{Deserialize, Serialize};

use crate::{Error, Result, count, output};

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
        let lend = |sent: &mut SentAnalyzer| sent.own = self.analyzer.clone();
        count::RECIPE.serve_completed(|data| lend(&mut data.analyzer), describe);
        output::matrix::parts::RECIPE.serve_with(describe);
    }
}

/// An analyzer in a job's side data. Only its settings travel, and they hold the word lists.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SentAnalyzer {
    settings: Arc<Settings>,
    #[serde(skip)]
    own: Analyzer,
}

impl SentAnalyzer {
    pub fn new(analyzer: &Analyzer) -> Self {
        Self {
            settings: analyzer.shared_settings(),
            own: analyzer.clone(),
        }
    }

    pub fn get(&self) -> Result<Analyzer> {
        Ok(self.own.with_settings(&self.settings)?)
    }
}

/// Runs a job into `folder`. A dry run has nothing to go on with, so it ends in [`Error::DryRun`].
pub(crate) fn run_job(runner: &Runner, job: Job, folder: &Location) -> Result<Report> {
    let mut report = runner.run_into(job, folder)?;
    report
        .command
        .take()
        .map_or(Ok(report), |command| Err(Error::DryRun(command)))
}
