//! Results that answer one question and are gone: of new text, or of some of another result's documents.

use std::ops::Deref;

use cipin_corpus::{Names, Options, Source};
use cipin_mapreduce::{Engine, Location, Runner};
use cipin_storage::Staging;

use super::merge::{LEFT_OUT, Share, write_tables};
use crate::budget::job_runner;
use crate::query::condition::Selection;
use crate::result::Draft;
use crate::{Condition, Count, Mismatch, Result, ResultFolder, Usage};

/// A result in a temporary folder, which is removed with it.
pub struct TemporaryResult {
    result: ResultFolder,
    _staging: Staging,
}

impl TemporaryResult {
    /// Counts new text with the analyzer and weights of `model`, for [`Vectors::text`](crate::Vectors::text) and
    /// [`Keywords::text`](crate::Keywords::text).
    pub fn count_like(
        model: &ResultFolder,
        sources: impl IntoIterator<Item: Into<Source>>,
        input: Options,
        runner: &Runner,
    ) -> Result<Self> {
        let fields = &model.manifest().fields;
        let names = fields.iter().map(|field| &field.name);
        if !input.field_names().iter().eq(names.clone()) {
            return Err(Usage::OtherFields(Names::of(names)).into());
        }
        let weights = fields
            .iter()
            .map(|field| (field.name.clone(), field.weight))
            .collect();
        let count = Count {
            input,
            analyzer: model.analyzer()?,
            weights,
            overwrite: false,
            runner: on_this_machine(runner),
        };
        // A staging that is never published is a temporary folder that the next run removes if this one is killed.
        let staging = Staging::new(&temporary_name(runner))?;
        let result = count.run(sources, staging.draft())?;
        if result.manifest().is_tagged() && !model.manifest().is_tagged() {
            return Err(Mismatch::TaggedText(model.location().clone()).into());
        }
        Ok(Self {
            result,
            _staging: staging,
        })
    }

    /// The result that a count of only those documents would give that meet all the `conditions`.
    pub fn subset(whole: &ResultFolder, conditions: &[Condition], runner: &Runner) -> Result<Self> {
        let (selection, mut documents) = (Selection::new(whole, conditions)?, 0);
        let mut numbers = Vec::with_capacity(whole.manifest().documents as usize);
        whole.each_document(|row| {
            let is_taken = selection.takes(&row);
            numbers.push(if is_taken { documents as u32 } else { LEFT_OUT });
            documents += u64::from(is_taken);
            Ok(runner.progress.check()?)
        })?;
        let runner = job_runner(
            &on_this_machine(runner),
            whole.manifest().settings().bytes() + size_of_val(&numbers[..]),
        )?;
        let draft = Draft::begin(&temporary_name(&runner), false)?;
        let mut manifest = write_tables(
            &[Share {
                result: whole,
                numbers: Some(&numbers),
                documents,
            }],
            whole,
            &draft,
            &runner,
        )?;
        manifest.subset = whole
            .manifest()
            .subset
            .iter()
            .cloned()
            .chain(conditions.iter().map(ToString::to_string))
            .collect();
        let (mut result, staging) = draft.into_temporary(manifest);
        result.location = whole.location().clone();
        result.own_analyzer = whole.own_analyzer.clone();
        Ok(Self {
            result,
            _staging: staging,
        })
    }
}

/// A cluster's workers cannot see this machine's temporary folder.
fn on_this_machine(runner: &Runner) -> Runner {
    Runner {
        engine: Engine::Local,
        dry_run: false,
        ..runner.clone()
    }
}

fn temporary_name(runner: &Runner) -> Location {
    let folder = Location::from(runner.temp_dir.clone().unwrap_or_else(std::env::temp_dir));
    folder.join(format!("text-{:016x}", fastrand::u64(..)))
}

impl Deref for TemporaryResult {
    type Target = ResultFolder;

    fn deref(&self) -> &ResultFolder {
        &self.result
    }
}
