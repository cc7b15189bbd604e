//! Whether two results' terms and tfs mean the same.

use serde_json::{Map, Value};

use crate::{Manifest, Mismatch, Result, ResultFolder};

/// Refuses two results that were counted in different ways, and names the difference.
pub(crate) fn check_alike(ours: &ResultFolder, theirs: &ResultFolder) -> Result {
    // The tagged analyzer is chosen when tagged documents are seen. A result without documents has the default's name,
    // so it may stand beside a tagged one.
    let is_implied = |a: &ResultFolder, b: &ResultFolder| {
        a.manifest().is_tagged() && b.manifest().documents == 0
    };
    let as_tagged = is_implied(ours, theirs) || is_implied(theirs, ours);
    let weights = |result: &ResultFolder| {
        result
            .manifest()
            .fields
            .iter()
            .map(|field| format!("{}={}", field.name, field.weight))
            .collect::<Vec<_>>()
            .join(",")
    };
    // Nearly always they are alike, and finding a difference would copy their word lists.
    if ours.manifest().analyzer == theirs.manifest().analyzer && weights(ours) == weights(theirs) {
        return Ok(());
    }
    let meanings =
        [ours, theirs].map(|result| meaning(result.manifest(), weights(result), as_tagged));
    for name in meanings
        .iter()
        .flat_map(Map::keys)
        .filter(|name| *name != "analyzer setting keep-markup")
    {
        let [our, their] = meanings
            .each_ref()
            .map(|meaning| meaning.get(name).unwrap_or(&Value::Null));
        if our != their {
            return Err(Mismatch::Differ(
                name.clone(),
                describe(ours, our, their),
                describe(theirs, their, our),
            )
            .into());
        }
    }
    let [our_location, their_location] = [ours, theirs].map(|result| result.location().clone());
    match [ours, theirs].map(|result| result.manifest().settings().keep_markup) {
        [true, false] => Err(Mismatch::Markup(our_location, their_location).into()),
        [false, true] => Err(Mismatch::Markup(their_location, our_location).into()),
        _ => Ok(()),
    }
}

/// All that decides what a term and a tf are, by name.
fn meaning(manifest: &Manifest, weights: String, as_tagged: bool) -> Map<String, Value> {
    let mut meaning = Map::new();

    meaning.insert("fields and weights".into(), weights.into());
    let tagged = manifest.settings().for_tagged_text().filter(|_| as_tagged);
    let analyzer = tagged.map_or(manifest.analyzer.clone(), |tagged| {
        manifest.analyzer.with_settings(tagged)
    });
    for (name, json) in analyzer.all_settings().expect("settings are plain data") {
        let value = serde_json::from_str(json.get()).unwrap_or_default();
        meaning.insert(
            format!("analyzer setting {}", name.replace('_', "-")),
            value,
        );
    }
    // The version follows from some of the settings, which tell the user more.
    meaning.insert(
        "analyzer version".into(),
        manifest.analyzer.version.as_str().into(),
    );
    meaning
}

/// What `result` has for a setting. Of a long list, it names an entry that the other result's lacks.
fn describe(result: &ResultFolder, value: &Value, other: &Value) -> String {
    let value = match (value, other) {
        (Value::Array(list), Value::Array(others)) if list.len().max(others.len()) > 4 => {
            let others: foldhash::HashSet<_> = others.iter().collect();
            let own = list.iter().find(|entry| !others.contains(entry));
            format!(
                "{} entries{}",
                list.len(),
                own.map(|entry| format!(", {entry} among them"))
                    .unwrap_or_default()
            )
        }
        _ => value.to_string(),
    };
    format!("{} has {value}", result.location())
}
