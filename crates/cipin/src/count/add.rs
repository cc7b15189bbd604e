//! Adding documents to a result.

use std::collections::BTreeMap;

use cipin_corpus::{Format, Names, Options, Precedent, Source};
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
    let manifest = result.manifest();
    let input = Options {
        precedent: precedent(&manifest.inputs),
        ..input.or(&manifest.input_options)
    };
    let new = TemporaryResult::count_like(result, sources, input, runner)?;
    let shared = shared_files(&[result, &new])?;
    if !shared.is_empty() {
        let names = Names::of(
            shared
                .iter()
                .map(|path| path.rsplit('/').next().unwrap_or(path)),
        );
        return Err(Mismatch::AlreadyHeld(result.location().clone(), names).into());
    }
    let result = merge(&[result, &new], result.location().clone(), true, runner)?
        .with_segmenter_of(&result.analyzer()?);
    Ok(Added {
        result,
        inputs: new.manifest().inputs.clone(),
        notices: new.manifest().notices.clone(),
    })
}

/// What all the earlier inputs agree on.
fn precedent(inputs: &[InputSummary]) -> Precedent {
    let column = |role: &str| {
        let columns = inputs.iter().filter_map(|input| input.columns.get(role));
        let mut names = columns.flat_map(BTreeMap::keys);
        let first = names.next()?;
        names.all(|name| name == first).then(|| first.clone())
    };
    let was_read = |format: Format| {
        inputs
            .iter()
            .any(|input| input.formats.contains_key(&format.to_string()))
    };
    let plain_text = match (was_read(Format::Lines), was_read(Format::Text)) {
        (true, false) => Some(Format::Lines),
        (false, true) => Some(Format::Text),
        _ => None,
    };
    Precedent {
        plain_text,
        body: column("body"),
        date: column("date"),
    }
}
