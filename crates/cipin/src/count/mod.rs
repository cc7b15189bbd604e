//! The count: an ordinary job on `cipin-mapreduce`.
//!
//! A mapper tallies its split in memory, and emits a block of postings for each distinct term. The values of a key
//! reach the reducer in input order, so it has only to put the blocks end to end.

mod mapper;
pub(crate) mod merge;
pub(crate) mod new_text;
mod notes;
pub(crate) mod records;
pub(crate) mod reducer;
pub(crate) mod tally;

use cipin_corpus::{Format, Options, Source};
use cipin_mapreduce::{Counters, Engine, Job, Location, Recipe, Runner};
use cipin_text::{Analyzer, Settings};
use serde::{Deserialize, Serialize};

use self::mapper::{Analyzers, CountMapper};
use self::records::Key;
use self::reducer::{CountReducer, Numbering};
use crate::result::Draft;
use crate::{Documents, Error, Field, Manifest, Result, ResultFolder, job_runner};

/// The largest weight of a field.
const MAX_WEIGHT: u32 = 1000;

/// The main job. Set the fields you need, and take the rest from `Count::default()`.
#[derive(Clone, Default)]
pub struct Count {
    pub input: Options,
    pub analyzer: Analyzer,
    /// Weights by field name. The title's is 2 and the others' 1, unless they are given here.
    pub weights: Vec<(String, u32)>,
    /// Replace an earlier result at the output, once the new one is complete.
    pub overwrite: bool,
    /// Its `memory` is the budget of the whole process.
    pub runner: Runner,
}

impl Count {
    /// A program that counts on a cluster calls this first in `main`. See [`Recipe::serve`].
    pub fn serve() {
        RECIPE.serve();
    }

    /// Counts `sources`, which may be paths, into the folder `output`.
    pub fn run(
        &self,
        sources: impl IntoIterator<Item: Into<Source>>,
        output: impl Into<Location>,
    ) -> Result<ResultFolder> {
        let (output, runner, fields) = (output.into(), job_runner(&self.runner)?, self.fields()?);
        let sources: Vec<Source> = sources.into_iter().map(Into::into).collect();
        let names = sources.iter().map(Source::name).collect();
        let analyzers = Analyzers::new(&self.analyzer)?;
        let job = if runner.engine == Engine::Local {
            job(Documents::new(sources, self.input.clone())?.for_result(&output), analyzers.clone(), fields.clone())
        } else {
            let stream = || {
                Error::Usage(
                    "only this machine can read standard input or its own memory: save the corpus as a file".into(),
                )
            };
            let inputs =
                sources.iter().map(|source| source.location().cloned().ok_or_else(stream)).collect::<Result<_>>()?;
            let (options, settings) = (self.input.clone(), self.analyzer.settings().clone());
            RECIPE.job(SideData { inputs, output: output.clone(), options, settings, fields: fields.clone() })?
        };

        let draft = Draft::begin(&output, self.overwrite)?;
        let report = runner.run_into(job, &draft.folder())?;
        let count = report.counters.get(Counters::MAP_INPUT_RECORDS);
        let is_tagged =
            self.input.format == Some(Format::Tagged) || count > 0 && report.counters.get(mapper::TAGGED) == count;
        let analyzer = analyzers.tagged.as_ref().filter(|_| is_tagged).unwrap_or(&self.analyzer);
        let mut manifest = Manifest::new(fields, analyzer.settings().clone(), &report);
        notes::sum_up(&draft.folder(), &report, names, &mut manifest)?;
        let mut result = draft.publish(manifest, &runner)?;
        result.cluster_report = (runner.engine != Engine::Local).then_some(report);
        Ok(result)
    }

    fn fields(&self) -> Result<Vec<Field>> {
        let names = self.input.field_names();
        // A field's name becomes that of a file and of a column.
        let is_plain = |name: &str| {
            name.len() <= 64
                && name.starts_with(char::is_alphanumeric)
                && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
        };
        for (index, name) in names.iter().enumerate() {
            if !is_plain(name) {
                return Err(Error::Usage(format!(
                    "a field's name has only letters, digits, _ and -, up to 64 bytes, and {name:?} does not"
                )));
            }
            if let Some(other) = names[..index].iter().find(|other| other.to_lowercase() == name.to_lowercase()) {
                return Err(Error::Usage(format!("the fields {other:?} and {name:?} differ only in case")));
            }
        }
        let default = |name: String| Field { weight: if name == "title" { 2 } else { 1 }, name, count: 0 };
        let mut fields: Vec<_> = names.iter().cloned().map(default).collect();
        for (name, weight) in &self.weights {
            let field = fields.iter_mut().find(|field| field.name == *name);
            let field = field.ok_or_else(|| {
                Error::Usage(format!("there is no field {name:?} to weigh: the fields are {}", names.join(", ")))
            })?;
            if !(1..=MAX_WEIGHT).contains(weight) {
                return Err(Error::Usage(format!("a weight is a whole number from 1 to {MAX_WEIGHT}, not {weight}")));
            }
            field.weight = *weight;
        }
        Ok(fields)
    }
}

/// What a cluster's workers build the job from. The settings hold the word lists.
#[derive(Serialize, Deserialize)]
struct SideData {
    inputs: Vec<Location>,
    output: Location,
    options: Options,
    settings: Settings,
    fields: Vec<Field>,
}

const RECIPE: Recipe<SideData> =
    Recipe::new("cipin count", |SideData { inputs, output, options, settings, fields }| {
        let documents = Documents::new(inputs.into_iter().map(Source::Path), options)?.for_result(&output);
        Ok(job(documents, Analyzers::new(&Analyzer::new(settings)?)?, fields))
    });

fn job(documents: Documents, analyzers: Analyzers, fields: Vec<Field>) -> Job<'static> {
    let weights: Vec<_> = fields.iter().map(|field| field.weight).collect();
    let skip_bad = documents.skips_bad();
    Job::read(documents)
        .map_with(move |task| Ok(CountMapper::new(&analyzers, &weights, skip_bad, task.memory())))
        .sort_prefix(Key::prefix)
        .reduce_with(move |task| CountReducer::new(&fields, Numbering::BySplit, task))
}

impl Analyzers {
    fn new(chosen: &Analyzer) -> Result<Self> {
        let tagged = chosen.settings().for_tagged_text().map(Analyzer::new).transpose()?;
        Ok(Self { plain: chosen.clone(), tagged })
    }
}
