//! JSON whose records lie somewhere inside one value, as in a web service's reply or an export of pandas.

use serde_json::value::RawValue;

use super::json::{self, MOST_LEVELS, entries, is_object};
use crate::detect::prose::{PHRASE, amount};
use crate::format::{Cell, Each, Record, Value};
use crate::{Problem, Reader, Result};

type Entries<'a> = Vec<(std::borrow::Cow<'a, str>, &'a RawValue)>;

enum Records<'a> {
    /// Each is an object or a string.
    Items(Vec<&'a RawValue>),
    /// Each column's name and values.
    Columns(Vec<(String, Vec<&'a RawValue>)>),
}

pub(crate) fn parse(text: &str, reader: &Reader, each: &mut Each) -> Result {
    let mended = json::with_nulls(text.trim_end_matches(crate::decode::lines::is_space));
    let mut start = 0;
    for root in serde_json::Deserializer::from_str(&mended).into_iter::<&RawValue>() {
        let root = match root {
            Ok(root) => root,
            Err(error) => {
                return each(
                    start..start,
                    Record::Bad(Problem::InvalidJson(error.to_string())),
                );
            }
        };
        // Mending moves bytes but no line ends, so a place may be a little off, though never out of order.
        let place = |value: &RawValue| {
            (value.get().as_ptr().addr() - mended.as_ptr().addr()).min(text.len())
        };
        start = start.max(place(root));
        let mut left_out = Vec::new();
        let found = match &reader.options.records {
            Some(path) => at_path(root, path)
                .and_then(records)
                .ok_or_else(|| Problem::NoSuchRecords(path.clone())),
            None => Ok(search(root, reader, 0, &mut left_out).unwrap_or_else(|| {
                left_out.clear();
                Records::Items(vec![root])
            })),
        };
        match found {
            Err(problem) => each(start..start, Record::Bad(problem))?,
            Ok(Records::Items(items)) => {
                for item in items {
                    start = start.max(place(item));
                    if item.get().starts_with('"') {
                        each(start..start, Record::Named(&[cell("text", item)]))?;
                    } else {
                        json::read(start..start, item.get(), reader, &mut Vec::new(), each)?;
                    }
                }
            }
            Ok(Records::Columns(columns)) => {
                for row in 0..columns[0].1.len() {
                    let cells: Vec<_> = columns
                        .iter()
                        .map(|(name, values)| cell(name, values[row]))
                        .collect();
                    each(start..start, Record::Named(&cells))?;
                }
            }
        }
        for key in left_out {
            each(
                start..start,
                Record::LeftOut(format!("the prose under {key:?}, outside the records")),
            )?;
        }
    }
    Ok(())
}

fn cell<'a>(name: &'a str, value: &'a RawValue) -> Cell<'a> {
    Cell {
        name: name.into(),
        value: Value::Json(value),
    }
}

fn items(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(value.get()).ok()
}

fn at_path<'a>(root: &'a RawValue, path: &str) -> Option<&'a RawValue> {
    path.split('.').try_fold(root, |value, key| {
        entries(value)?
            .into_iter()
            .find(|(name, _)| name == key)
            .map(|(_, child)| child)
    })
}

/// Follows the largest value down until it holds records. The keys of prose beside that way go into `left_out`.
fn search<'a>(
    value: &'a RawValue,
    reader: &Reader,
    depth: usize,
    left_out: &mut Vec<String>,
) -> Option<Records<'a>> {
    let Some(entries) = entries(value) else {
        // A list of strings under a key is more likely one document's paragraphs.
        return records(value)
            .filter(|_| depth == 0 || value.get()[1..].trim_start().starts_with('{'));
    };
    if let Some(records) = records(value) {
        return Some(records);
    }
    let is_body = |(name, child): &(_, &RawValue)| {
        let name: &std::borrow::Cow<str> = name;
        reader.columns.is_body(name) && json::text(child).is_ok()
    };
    let (_, largest) = entries.iter().max_by_key(|(_, child)| child.get().len())?;
    if depth > MOST_LEVELS || entries.iter().any(is_body) {
        return None;
    }
    let others = entries
        .iter()
        .filter(|(_, other)| !std::ptr::eq(*other, *largest));
    left_out.extend(
        others
            .filter(|(_, other)| has_prose(other))
            .map(|(name, _)| name.to_string()),
    );
    search(largest, reader, depth + 1, left_out)
}

fn has_prose(value: &RawValue) -> bool {
    fn prose(value: &serde_json::Value) -> usize {
        match value {
            serde_json::Value::String(text) => amount(text),
            serde_json::Value::Array(items) => items.iter().map(prose).sum(),
            serde_json::Value::Object(entries) => entries.values().map(prose).sum(),
            _ => 0,
        }
    }
    serde_json::from_str(value.get()).map_or(true, |value| prose(&value) >= PHRASE)
}

/// pandas may write the columns' names apart from the rows.
fn split_columns<'a>(named: &Entries<'a>) -> Option<Vec<(String, Vec<&'a RawValue>)>> {
    let under = |key| Some(named.iter().find(|(name, _)| name == key)?.1);
    let rows: Vec<_> = items(under("data")?)?
        .into_iter()
        .map(items)
        .collect::<Option<_>>()?;
    let column = |(place, name): (usize, &RawValue)| {
        let values = rows.iter().map(|row| row.get(place).copied());
        Some((
            json::text(name).ok()?.into_owned(),
            values.collect::<Option<_>>()?,
        ))
    };
    let names = items(under("columns")?).filter(|names| !names.is_empty())?;
    names.into_iter().enumerate().map(column).collect()
}

/// The records that a value is, if it is any: an array's items, an object's columns, or its values.
fn records(value: &RawValue) -> Option<Records<'_>> {
    let Some(entries) = entries(value) else {
        return items(value).map(Records::Items);
    };
    if let Some(columns) = split_columns(&entries).or_else(|| columns(&entries)) {
        return Some(Records::Columns(columns));
    }
    let first_key = |value| Some(self::entries(value)?.into_iter().next()?.0);
    let key = first_key(entries.first()?.1)?;
    let are_alike = entries.len() > 1
        && entries
            .iter()
            .all(|(_, value)| first_key(value).as_ref() == Some(&key));
    are_alike.then(|| Records::Items(entries.into_iter().map(|(_, value)| value).collect()))
}

/// R writes a column as a list. pandas writes it as an object whose keys are the rows' numbers.
fn columns<'a>(named: &Entries<'a>) -> Option<Vec<(String, Vec<&'a RawValue>)>> {
    let values = |column: &'a RawValue| match entries(column) {
        Some(rows) => rows
            .into_iter()
            .map(|(row, value)| row.parse::<u64>().ok().map(|_| value))
            .collect(),
        // One list alone is a document's paragraphs.
        None => items(column).filter(|_| named.len() > 1),
    };
    let columns = named
        .iter()
        .map(|(name, column)| Some((name.to_string(), values(column)?)));
    let columns: Vec<(String, Vec<_>)> = columns.collect::<Option<_>>()?;
    let rows = columns.first()?.1.len();
    let is_column =
        |values: &[&RawValue]| values.len() == rows && !values.iter().any(|value| is_object(value));
    (rows > 1 && columns.iter().all(|(_, values)| is_column(values))).then_some(columns)
}
