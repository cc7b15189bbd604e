//! Lists in JSON: an array of words, or an object with a list for each category or group.

use serde_json::Value;

use super::{ListEntry, ListError, ListKind, WordList};

/// A stop list may begin with a bracket or a sticker, so a string must follow.
pub(super) fn is_json(text: &str) -> bool {
    let inside =
        text.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '[' | '{'));
    let opens = text
        .trim_start_matches('\u{feff}')
        .trim_start()
        .starts_with(['[', '{']);
    opens
        && (inside
            .strip_prefix('"')
            .is_some_and(|string| string.lines().next().is_some_and(|line| line.contains('"')))
            || matches!(inside.trim_end(), "]" | "}") && text.trim().len() == 2)
}

pub(super) fn parse(text: &str, mut list: WordList) -> Result<WordList, ListError> {
    let json = serde_json::from_str(text.trim_start_matches('\u{feff}'));
    let json: Value = json.map_err(|error| ListError {
        line: error.line(),
        cause: error.to_string(),
    })?;
    match &json {
        Value::Array(items) if items.iter().all(Value::is_object) && !items.is_empty() => {
            return Ok(of_records(items, list.kind));
        }
        Value::Array(items)
            if items.iter().all(Value::is_array) && list.kind != ListKind::Synonyms =>
        {
            let row = |item| (1, strings(item).into_iter().map(Into::into).collect());
            return Ok(WordList::of_table(
                items.iter().map(row).collect(),
                list.kind,
            ));
        }
        Value::Array(items) if list.kind == ListKind::Synonyms => items
            .iter()
            .for_each(|group| list.add_group(1, strings(group))),
        Value::Object(entries) => entries
            .iter()
            .for_each(|(key, value)| add_pair(&mut list, key, value)),
        words => strings(words)
            .into_iter()
            .for_each(|word| list.add(1, ListEntry::of(word))),
    }
    Ok(list)
}

fn add_pair(list: &mut WordList, key: &str, value: &Value) {
    match value {
        _ if list.kind == ListKind::Synonyms => {
            list.add_group(1, [key].into_iter().chain(strings(value)).collect())
        }
        Value::Array(_) | Value::Object(_) => {
            for word in strings(value) {
                list.add(
                    1,
                    ListEntry {
                        category: Some(key.into()),
                        ..ListEntry::of(word)
                    },
                );
            }
        }
        _ => {
            let frequency = value
                .as_u64()
                .and_then(|frequency| frequency.try_into().ok());
            list.add(
                1,
                ListEntry {
                    category: value.as_str().map(Into::into),
                    frequency,
                    ..ListEntry::of(key)
                },
            );
        }
    }
}

/// Objects are the rows of a table, under the first one's keys.
fn of_records(records: &[Value], kind: ListKind) -> WordList {
    let names: Vec<String> = records[0]
        .as_object()
        .into_iter()
        .flat_map(|first| first.keys().cloned())
        .collect();
    let cell = |value: &Value| {
        if value.is_number() {
            value.to_string()
        } else {
            strings(value).join("、")
        }
    };
    let rows = records
        .iter()
        .map(|record| names.iter().map(|name| cell(&record[name])).collect());
    WordList::of_table(
        [names.clone()]
            .into_iter()
            .chain(rows)
            .map(|cells| (1, cells))
            .collect(),
        kind,
    )
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(word) => vec![word],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(entries) => entries.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
