//! Adding documents to a result.

use cipin_corpus::{Names, Options, Source};
use cipin_mapreduce::Runner;

use crate::{
    InputSummary, Mismatch, Notices, Result, ResultFolder, TemporaryResult, merge, shared_files,
};

/// A result with more documents, and how those were read.
pub struct Added {
    /// It has taken the old one's place.
    pub result: ResultFolder,
    /// One for each of the new sources.
    pub inputs: Vec<InputSummary>,
    /// About the new sources alone.
    pub notices: Notices,
}

/// Counts `sources` as the result's own were counted, and merges them in. Options that `input` sets win over the
/// result's. If this fails, the result stays as it was.
pub fn add(
    result: &ResultFolder,
    sources: impl IntoIterator<Item: Into<Source>>,
    input: &Options,
    runner: &Runner,
) -> Result<Added> {
    let new = TemporaryResult::count_like(
        result,
        sources,
        input.or(&result.manifest().input_options),
        runner,
    )?;
    let shared = shared_files(&[result, &new])?;
    if !shared.is_empty() {
        let names = Names::of(
            shared
                .iter()
                .map(|path| path.rsplit('/').next().unwrap_or(path)),
        );
        return Err(Mismatch::AlreadyHeld(result.location().clone(), names).into());
    }
    let result = merge(&[result, &new], result.location().clone(), true, runner)?;
    Ok(Added {
        result,
        inputs: new.manifest().inputs.clone(),
        notices: new.manifest().notices.clone(),
    })
}
