//! Results whose terms and tfs mean the same, and counting new text so that they do.

use std::ops::Deref;

use cipin_corpus::{Options, Source};
use cipin_mapreduce::{Location, Runner};
use cipin_storage::Staging;
use cipin_text::Kind;
use serde_json::{Value, json};

use crate::{Count, Error, Manifest, Result, ResultFolder};

/// A result in a temporary folder, which is removed with it.
pub struct TemporaryResult {
    result: ResultFolder,
    _staging: Staging,
}

impl Deref for TemporaryResult {
    type Target = ResultFolder;

    fn deref(&self) -> &ResultFolder {
        &self.result
    }
}

/// All that decides what a term and a tf are, by name.
fn meaning(manifest: &Manifest, as_tagged: bool) -> serde_json::Map<String, Value> {
    let weights: Vec<_> = manifest.fields.iter().map(|field| format!("{}={}", field.name, field.weight)).collect();
    let mut meaning = serde_json::Map::new();
    meaning.insert("analyzer version".into(), manifest.analyzer_version().into());
    meaning.insert("fields and weights".into(), weights.join(",").into());
    let tagged = manifest.settings().for_tagged_text().filter(|_| as_tagged);
    if let Value::Object(settings) = json!(tagged.as_ref().unwrap_or(manifest.settings())) {
        meaning.extend(
            settings.into_iter().map(|(name, value)| (format!("analyzer setting {}", name.replace('_', "-")), value)),
        );
    }
    meaning
}

impl ResultFolder {
    /// Counts new text with this result's analyzer and weights, for [`Vectors::text`](crate::Vectors::text) and
    /// [`Keywords::text`](crate::Keywords::text).
    pub fn count_like(
        &self,
        sources: impl IntoIterator<Item: Into<Source>>,
        input: Options,
        runner: &Runner,
    ) -> Result<TemporaryResult> {
        let fields = &self.manifest().fields;
        if !input.field_names().iter().eq(fields.iter().map(|field| &field.name)) {
            let names: Vec<_> = fields.iter().map(|field| field.name.as_str()).collect();
            return Err(Error::Usage(format!(
                "the new text needs the result's fields, in order: {}. Name their columns with --field",
                names.join(", ")
            )));
        }
        let weights = fields.iter().map(|field| (field.name.clone(), field.weight)).collect();
        let count = Count { input, analyzer: self.analyzer()?, weights, overwrite: false, runner: runner.clone() };
        let staging =
            Staging::new(&Location::from(runner.temp_dir.clone().unwrap_or_else(std::env::temp_dir)).join("text"))?;
        let result = count.run(sources, staging.draft())?;
        if result.is_tagged() && !self.is_tagged() {
            return Err(Error::Incompatible(format!(
                "the new text is tagged, but {} was counted from plain text: give the text without its tags",
                self.location()
            )));
        }
        Ok(TemporaryResult { result, _staging: staging })
    }

    fn is_tagged(&self) -> bool {
        self.manifest().settings().name == Kind::Tagged
    }

    /// Refuses a result that was counted in another way, and names the difference.
    pub(crate) fn check_alike(&self, other: &Self) -> Result {
        // It is the documents that imply the tagged analyzer, so an empty batch of tagged text has the default's name.
        let is_implied = |a: &Self, b: &Self| a.is_tagged() && b.manifest().documents == 0;
        let as_tagged = is_implied(self, other) || is_implied(other, self);
        let (ours, theirs) = (meaning(self.manifest(), as_tagged), meaning(other.manifest(), as_tagged));
        let Some((name, our, their)) =
            ours.iter().map(|(name, our)| (name, our, &theirs[name])).find(|(_, our, their)| our != their)
        else {
            return Ok(());
        };
        let show = |value: &Value, other: &Value| match (value, other) {
            (Value::Array(list), Value::Array(others)) if list.len().max(others.len()) > 4 => {
                let own =
                    list.iter().find(|entry| !others.contains(entry)).map(|entry| format!(", {entry} among them"));
                format!("{} entries{}", list.len(), own.unwrap_or_default())
            }
            _ => value.to_string(),
        };
        Err(Error::Incompatible(format!(
            "the results differ in their {name}: {} has {}, and {} has {}. Count both in the same way",
            self.location(),
            show(our, their),
            other.location(),
            show(their, our)
        )))
    }
}
