//! JSON whose records lie somewhere inside one value, as in a web service's reply or an export of pandas.

use serde_json::value::RawValue;

use super::json::{self, MOST_LEVELS, entries, is_object};
use super::xml::MOST_COLUMNS;
use crate::decode::lines;
use crate::detect::prose::PHRASE;
use crate::format::{Cell, Each, Record, Value};
use crate::{Problem, Reader, Result};

type Entries<'a> = Vec<(std::borrow::Cow<'a, str>, &'a RawValue)>;

enum Records<'a> {
    /// Each is an object or a string.
    Items(Vec<&'a RawValue>),
    /// Each column's name and values.
    Columns(Vec<(String, Vec<&'a RawValue>)>),
}

/// `place` is where the file's records are, if that is known. `text` may then be any block of the file.
pub(crate) fn parse(
    text: &str,
    place: Option<&[String]>,
    reader: &Reader,
    each: &mut Each,
) -> Result {
    let mended = json::with_nulls(text.trim_end_matches(lines::is_space));
    // Mending moves bytes but no line ends, so an offset may be a little off, though never out of order.
    let offset =
        |value: &RawValue| (value.get().as_ptr().addr() - mended.as_ptr().addr()).min(text.len());
    let mut start = 0;
    for root in serde_json::Deserializer::from_str(&mended).into_iter::<&RawValue>() {
        let root = match root {
            Ok(root) => root,
            Err(error) => {
                let line_starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
                start = start.max(
                    line_starts
                        .take(error.line().saturating_sub(1))
                        .last()
                        .unwrap_or(0),
                );
                return each(
                    start..start,
                    Record::Bad(Problem::InvalidJson(json::describe(&error))),
                );
            }
        };
        start = start.max(offset(root));
        let mut way = Way::default();
        let found = match (place, &reader.options.records) {
            (Some(keys), _) => Ok(Records::Items(
                way.follow(root, keys)
                    .map_or(Vec::new(), |value| way.members(value)),
            )),
            (None, Some(path)) => {
                let keys: Vec<_> = path.split('.').map(String::from).collect();
                way.follow(root, &keys)
                    .and_then(|value| way.records(value))
                    .ok_or_else(|| Problem::NoSuchRecords(path.clone()))
            }
            (None, None) => Ok(way.search(root, reader).unwrap_or_else(|| {
                way = Way::default();
                Records::Items(vec![root])
            })),
        };
        if way.leads_to_list {
            each(start..start, Record::Place(way.keys))?;
        }
        match found {
            Err(problem) => each(start..start, Record::Bad(problem))?,
            Ok(Records::Items(items)) => {
                for item in items {
                    start = start.max(offset(item));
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
        for key in way.left_out {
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

/// The way from a root down to its records.
#[derive(Default)]
struct Way {
    keys: Vec<String>,
    /// The keys of prose beside the way.
    left_out: Vec<String>,
    /// Whether the records come one after another, so that the file can be cut between them.
    leads_to_list: bool,
}

impl Way {
    fn step<'a>(&mut self, entries: &Entries<'a>, key: &str) -> Option<&'a RawValue> {
        let others = entries
            .iter()
            .filter(|(name, value)| name != key && has_prose(value));
        self.left_out
            .extend(others.map(|(name, _)| name.to_string()));
        self.keys.push(key.into());
        entries
            .iter()
            .find(|(name, _)| name == key)
            .map(|&(_, child)| child)
    }

    fn follow<'a>(&mut self, root: &'a RawValue, keys: &[String]) -> Option<&'a RawValue> {
        keys.iter().try_fold(root, |value, key| {
            self.step(&self::entries(value).unwrap_or_default(), key)
        })
    }

    /// The items or values of what is known to hold records.
    fn members<'a>(&mut self, value: &'a RawValue) -> Vec<&'a RawValue> {
        let values = || {
            Some(
                entries(value)?
                    .into_iter()
                    .map(|(_, value)| value)
                    .collect(),
            )
        };
        items(value).or_else(values).unwrap_or_else(|| {
            self.left_out
                .extend(self.keys.last().filter(|_| has_prose(value)).cloned());
            Vec::new()
        })
    }

    fn records<'a>(&mut self, value: &'a RawValue) -> Option<Records<'a>> {
        let records = records(value)?;
        // The start of a table of columns looks like a few records, so an object must have more values than that.
        self.leads_to_list = matches!(&records, Records::Items(items) if !is_object(value) || items.len() > MOST_COLUMNS);
        Some(records)
    }

    /// Follows the largest value down until it holds records.
    fn search<'a>(&mut self, value: &'a RawValue, reader: &Reader) -> Option<Records<'a>> {
        let Some(entries) = entries(value) else {
            // A list of strings under a key is more likely one document's paragraphs.
            let may_be_records =
                self.keys.is_empty() || value.get().get(1..)?.trim_start().starts_with('{');
            return may_be_records.then(|| self.records(value))?;
        };
        if let Some(records) = self.records(value) {
            return Some(records);
        }
        let has_body = entries
            .iter()
            .any(|(name, child)| reader.columns.is_body(name) && json::text(child).is_ok());
        let (largest, _) = entries.iter().max_by_key(|(_, child)| child.get().len())?;
        if self.keys.len() > MOST_LEVELS || has_body {
            return None;
        }
        let child = self.step(&entries, largest)?;
        self.search(child, reader)
    }
}

fn has_prose(value: &RawValue) -> bool {
    json::prose(value) >= PHRASE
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
