//! The count: an ordinary job on `cipin-mapreduce`.
//!
//! A mapper tallies its split in memory, and emits a block of postings for each distinct term. The values of a key
//! reach the reducer in input order, so it has only to put the blocks end to end.

pub(crate) mod add;
mod fields;
mod mapper;
pub(crate) mod merge;

mod records;
mod reducer;
pub(crate) mod shared_files;
pub(crate) mod tally;
pub(crate) mod temporary;

use cipin_corpus::{Format, Options, Source};
use cipin_mapreduce::{Counters, Engine, Job, Location, Recipe, Report, Runner};
use cipin_text::Analyzer;
use serde::{Deserialize, Serialize};

use self::mapper::CountMapper;
use self::records::Key;
use self::reducer::{CountReducer, Numbering};
use crate::budget::job_runner;
use crate::cluster::SentCorpus;
use crate::input::analyzers::Analyzers;
use crate::input::notes::Notes;
use crate::result::{Draft, Layout, NoticeLog};
use crate::{Documents, Field, Manifest, Result, ResultFolder, Usage, Worker};

/// The main job. Set the fields you need, and take the rest from `Count::default()`.
#[derive(Clone, Default)]
pub struct Count {
    /// How to read the corpus.
    pub input: Options,
    /// How to find its terms.
    pub analyzer: Analyzer,
    /// Weights by field name. The title's is 2 and the others' 1, unless they are given here.
    pub weights: Vec<(String, u32)>,
    /// Replace an earlier result at the output, once the new one is complete.
    pub overwrite: bool,
    /// Its `memory` is the budget of the whole process.
    pub runner: Runner,
}

/// A count whose job has run.
struct Ran {
    draft: Draft,
    report: Report,
    runner: Runner,
    fields: Vec<Field>,
}

impl Count {
    /// Short for [`Worker::serve`], which a program that counts on a cluster calls first in `main`.
    pub fn serve() {
        Worker::default().serve();
    }

    /// Counts `sources`, which may be paths, into the folder `output`.
    pub fn run(
        &self,
        sources: impl IntoIterator<Item: Into<Source>>,
        output: impl Into<Location>,
    ) -> Result<ResultFolder> {
        if self.runner.dry_run {
            return Err(Usage::DryRun.into());
        }
        let sources: Vec<Source> = sources.into_iter().map(Into::into).collect();
        let names = sources.iter().map(Source::name).collect();
        let Ran {
            draft,
            report,
            runner,
            fields,
        } = self.run_job(sources, output.into(), &self.runner)?;

        let documents = report.counters.get(Counters::MAP_INPUT_RECORDS);
        let are_all_tagged = documents > 0 && report.counters.get(mapper::TAGGED) == documents;
        let is_tagged = are_all_tagged || self.input.format == Some(Format::Tagged);
        let tagged = if is_tagged {
            Analyzers::new(&self.analyzer)?.tagged
        } else {
            None
        };
        let analyzer = tagged.as_ref().unwrap_or(&self.analyzer);
        let mut manifest = Manifest::new(
            fields,
            Layout::new(self.input.kept_names()),
            analyzer.into(),
            &report,
        );
        manifest.input_options = self.input.clone();
        let mut notes = Notes::new(names, &self.input, NoticeLog::new(&draft.folder()));
        notes.add_job(&draft.folder(), &report)?;
        manifest
            .files
            .retain(|name, _| !name.starts_with(Documents::NOTES));
        notes.finish_into(&mut manifest)?;
        let mut result = draft.publish(manifest, &runner)?;
        result.cluster_report = (runner.engine != Engine::Local).then_some(report);
        Ok(result.with_segmenter_of(&self.analyzer))
    }

    /// The command that [`run`](Self::run) would give to Spark or Hadoop. Nothing is counted.
    pub fn dry_run(
        &self,
        sources: impl IntoIterator<Item: Into<Source>>,
        output: impl Into<Location>,
    ) -> Result<String> {
        if self.runner.engine == Engine::Local {
            return Err(Usage::DryRun.into());
        }
        let runner = Runner {
            dry_run: true,
            ..self.runner.clone()
        };
        let ran = self.run_job(
            sources.into_iter().map(Into::into).collect(),
            output.into(),
            &runner,
        )?;
        Ok(ran.report.command.unwrap_or_default())
    }

    fn run_job(&self, sources: Vec<Source>, output: Location, runner: &Runner) -> Result<Ran> {
        let fields = fields::with_weights(self.input.field_names(), &self.weights)?;
        let corpus = SentCorpus::new(sources, &self.input, &self.analyzer, &output, runner)?;
        let runner = job_runner(runner, corpus.bytes())?;
        let job = RECIPE.job_for(
            &runner,
            SideData {
                corpus,
                fields: fields.clone(),
            },
        )?;
        let draft = Draft::begin(&output, self.overwrite)?;
        let report = runner.run_into(job, &draft.folder())?;
        Ok(Ran {
            draft,
            report,
            runner,
            fields,
        })
    }
}

/// What a cluster's workers build the job from.
#[derive(Serialize, Deserialize)]
pub(crate) struct SideData {
    pub corpus: SentCorpus,
    fields: Vec<Field>,
}

pub(crate) const RECIPE: Recipe<SideData> =
    Recipe::new("cipin count", |SideData { corpus, fields }| {
        let (documents, analyzers) = corpus.open()?;
        Ok(job(documents, analyzers, fields))
    });

fn job(documents: Documents, analyzers: Analyzers, fields: Vec<Field>) -> Job<'static> {
    let weights: Vec<_> = fields.iter().map(|field| field.weight).collect();
    let (skip_bad, layout) = (
        documents.options().skip_bad,
        Layout::new(documents.options().kept_names()),
    );
    Job::read(documents)
        .map_with(move |task| CountMapper::new(&analyzers, &weights, skip_bad, task.memory()))
        .partition_by(Key::partition)
        .sort_prefix(Key::prefix)
        .reduce_with(move |task| CountReducer::new(&fields, &layout, Numbering::BySplit, task))
}
