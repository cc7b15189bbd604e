//! JSON Lines, and JSON arrays of objects.

use std::borrow::Cow;
use std::ops::Range;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::error::Category;
use serde_json::value::RawValue;

use crate::decode::lines;
use crate::detect::prose::amount;
use crate::format::{Cell, Each, Record, Value};
use crate::{Problem, Reader, Result};

/// Objects are looked into down to this depth.
pub(super) const MOST_LEVELS: usize = 16;

/// serde borrows a `Cow` only as a field.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// Takes a string that has half an emoji, as a scraper leaves where it cuts a text short.
struct Lossy;

impl Visitor<'_> for Lossy {
    type Value = Cow<'static, str>;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(String::from_utf8_lossy(bytes).into_owned().into())
    }
}

struct Cells<'v, 'a>(&'v mut Vec<Cell<'a>>);

impl<'a> Visitor<'a> for Cells<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some((Text(name), value)) = map.next_entry::<_, &RawValue>()? {
            self.0.push(Cell {
                name,
                value: Value::Json(value),
            });
        }
        Ok(())
    }
}

fn parse<'a>(object: &'a str, cells: &mut Vec<Cell<'a>>) -> serde_json::Result<()> {
    cells.clear();
    let mut parser = serde_json::Deserializer::from_str(object);
    parser
        .deserialize_map(Cells(cells))
        .and_then(|()| parser.end())
}

pub(super) fn is_object(value: &RawValue) -> bool {
    value.get().starts_with('{')
}

/// An object's keys and values, in order.
pub(super) fn entries(value: &RawValue) -> Option<Vec<(Cow<'_, str>, &RawValue)>> {
    let mut cells = Vec::new();
    parse(value.get(), &mut cells).ok()?;
    cells
        .into_iter()
        .map(|cell| Some((cell.name, cell.value.json()?)))
        .collect()
}

/// Replaces each nested object by its own columns, named as in `content.message`.
fn flatten(cells: &mut Vec<Cell>, reader: &Reader) {
    let is_nested = |cell: &Cell| cell.value.json().is_some_and(is_object);
    let has_body = || {
        cells
            .iter()
            .any(|cell| !is_nested(cell) && reader.columns.is_body(&cell.name))
    };
    // It takes time, and a record with a body at its top needs it only if the user has named a nested column.
    if !cells.iter().any(is_nested) || has_body() && !reader.columns.has_dotted_name() {
        return;
    }
    let mut waiting: Vec<_> = cells.drain(..).rev().map(|cell| (cell, 0)).collect();
    while let Some((cell, depth)) = waiting.pop() {
        match cell.value.json().and_then(entries) {
            Some(inner) if !inner.is_empty() && depth < MOST_LEVELS => {
                let dotted = |(key, value)| Cell {
                    name: format!("{}.{key}", cell.name).into(),
                    value: Value::Json(value),
                };
                waiting.extend(
                    inner
                        .into_iter()
                        .rev()
                        .map(|entry| (dotted(entry), depth + 1)),
                );
            }
            _ => cells.push(cell),
        }
    }
}

/// Whether a text is one object, or the start of one.
pub(crate) fn is_one_object(text: &str) -> bool {
    text.starts_with('{')
        && item_end(text.as_bytes(), 0).is_none_or(|end| lines::is_blank(&text[end..]))
}

/// Python writes pandas's missing values as `NaN`, which is not JSON. Nor is its `Infinity`.
pub(super) fn with_nulls(object: &str) -> String {
    let (mut mended, mut at) = (String::new(), 0);
    while at < object.len() {
        let open = object[at..].find('"').map_or(object.len(), |len| at + len);
        let end = string_end(object.as_bytes(), open + 1).map_or(object.len(), |(end, _)| end);
        let outside = object[at..open]
            .replace("-Infinity", "NaN")
            .replace("Infinity", "NaN");
        mended.extend([&outside.replace("NaN", "null"), &object[open..end]]);
        at = end;
    }
    mended
}

pub(super) fn read<'a>(
    span: Range<usize>,
    object: &'a str,
    reader: &Reader,
    cells: &mut Vec<Cell<'a>>,
    each: &mut Each,
) -> Result {
    let object = object.trim_matches(lines::is_space);
    if parse(object, cells).is_ok() {
        flatten(cells, reader);
        return each(span, Record::Named(cells));
    }
    let (mended, mut cells) = (with_nulls(object), Vec::new());
    match parse(&mended, &mut cells) {
        Ok(()) => {
            flatten(&mut cells, reader);
            each(span, Record::Named(&cells))
        }
        Err(error) => each(span, Record::Bad(Problem::InvalidJson(describe(&error)))),
    }
}

/// serde's own message counts lines from the record's start, which would only confuse beside the file's line.
pub(super) fn describe(error: &serde_json::Error) -> String {
    match error.classify() {
        Category::Eof => "the record ends too soon".into(),
        Category::Data => "the record is not an object".into(),
        Category::Syntax | Category::Io => format!(
            "the record is malformed at byte {} of a line",
            error.column()
        ),
    }
}

pub(crate) fn parse_lines(text: &str, reader: &Reader, each: &mut Each) -> Result {
    let mut cells = Vec::new();
    lines::filled(text).try_for_each(|(span, line)| read(span, line, reader, &mut cells, each))
}

pub(crate) fn parse_objects(text: &str, reader: &Reader, each: &mut Each) -> Result {
    let (mut at, mut cells) = (0, Vec::new());
    while let Some(gap) = text[at..].find(|c| !lines::is_space(c) && !matches!(c, '[' | ',' | ']'))
    {
        let start = at + gap;
        // What is no object ends where the next one begins, which may be in the next block.
        let block_end = (!text[start..].starts_with('{')).then_some(text.len());
        let Some(end) = item_end(text.as_bytes(), start).or(block_end) else {
            return each(start..text.len(), Record::Bad(Problem::UnfinishedJson));
        };
        read(start..end, &text[start..end], reader, &mut cells, each)?;
        at = end;
    }
    Ok(())
}

pub(crate) fn boundary(bytes: &[u8], from: usize) -> Option<usize> {
    std::iter::successors(item_end(bytes, 0), |&end| item_end(bytes, end)).find(|&end| end >= from)
}

/// The end of the object at `start`. Anything else ends where the next object begins, so that it takes none with it.
fn item_end(bytes: &[u8], start: usize) -> Option<usize> {
    let (mut at, mut depth) = (start, 0usize);
    loop {
        at += memchr::memchr3(b'{', b'}', b'"', &bytes[at..])? + 1;
        match bytes[at - 1] {
            b'{' if depth == 0 && at - 1 > start => return Some(at - 1),
            b'{' => depth += 1,
            b'}' if depth <= 1 => return Some(at),
            b'}' => depth -= 1,
            _ => match string_end(bytes, at)? {
                (end, true) => at = end,
                (end, false) => return Some(end),
            },
        }
    }
}

/// Where the string that is open at `at` ends, and whether a quote closes it. After a stray quote none would, so a
/// line that ends as an object does ends it too.
fn string_end(bytes: &[u8], mut at: usize) -> Option<(usize, bool)> {
    loop {
        at += memchr::memchr3(b'"', b'\\', b'\n', bytes.get(at..)?)? + 1;
        match bytes[..at] {
            [.., b'"'] => return Some((at, true)),
            [.., b'\\'] => at += 1,
            [.., b'}', b'\n']
            | [.., b'}', b',' | b'\r', b'\n']
            | [.., b'}', b',', b'\r', b'\n'] => {
                return Some((at, false));
            }
            _ => {}
        }
    }
}

/// The [`amount`] of prose in all the strings of a value. One that is nested too deep to tell may have any.
pub(crate) fn prose(json: &RawValue) -> usize {
    fn within(value: &serde_json::Value) -> usize {
        match value {
            serde_json::Value::String(text) => amount(text),
            serde_json::Value::Array(items) => items.iter().map(within).sum(),
            serde_json::Value::Object(entries) => entries.values().map(within).sum(),
            _ => 0,
        }
    }
    serde_json::from_str(json.get()).map_or(usize::MAX, |value| within(&value))
}

/// A string, number or boolean as text, and a list of them as lines.
pub(crate) fn text(json: &RawValue) -> Result<Cow<'_, str>, Problem> {
    let invalid = |_| Problem::NotTextValue("an invalid escape".into());
    let raw = json.get();
    match raw.as_bytes()[0] {
        b'"' if memchr::memchr(b'\\', raw.as_bytes()).is_none() => Ok(raw[1..raw.len() - 1].into()),
        b'"' => serde_json::from_str(raw)
            .map(|Text(text)| text)
            .or_else(|_| serde_json::Deserializer::from_str(raw).deserialize_bytes(Lossy))
            .map_err(invalid),
        b'n' => Ok("".into()),
        b'{' => Err(Problem::NotTextValue("an object".into())),
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(raw).map_err(invalid)?;
            if items.iter().any(|item| item.get().starts_with('[')) {
                return Err(Problem::NestedLists);
            }
            Ok(items
                .into_iter()
                .map(text)
                .collect::<Result<Vec<_>, _>>()?
                .join("\n")
                .into())
        }
        _ => Ok(raw.into()),
    }
}
