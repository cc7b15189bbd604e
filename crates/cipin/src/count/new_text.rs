//! Counting new text as a result's corpus was counted.

use std::ops::Deref;

use cipin_corpus::{Names, Options, Source};
use cipin_mapreduce::{Location, Runner};
use cipin_storage::Staging;

use crate::{Count, Mismatch, Result, ResultFolder, Usage};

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
            runner: runner.clone(),
        };
        // A staging that is never published is a temporary folder that the next run removes if this one is killed.
        let temp = Location::from(runner.temp_dir.clone().unwrap_or_else(std::env::temp_dir));
        let staging = Staging::new(&temp.join(format!("text-{:016x}", fastrand::u64(..))))?;
        let result = count.run(sources, staging.draft())?;
        if result.manifest().is_tagged() && !model.manifest().is_tagged() {
            return Err(Mismatch::TaggedText(model.location().clone()).into());
        }
        Ok(Self {
            result,
            _staging: staging,
        })
    }
}

impl Deref for TemporaryResult {
    type Target = ResultFolder;

    fn deref(&self) -> &ResultFolder {
        &self.result
    }
}
