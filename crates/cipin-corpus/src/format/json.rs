//! JSON Lines, and JSON arrays of objects.

use std::borrow::Cow;
use std::ops::Range;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Cell, Each, Record, Value};
use crate::{Result, lines};

/// serde borrows a `Cow` only as a field.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

struct Cells<'v, 'a>(&'v mut Vec<Cell<'a>>);

impl<'a> Visitor<'a> for Cells<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some((Text(name), value)) = map.next_entry::<_, &RawValue>()? {
            self.0.push(Cell { name, value: Value::Json(value) });
        }
        Ok(())
    }
}

fn parse_each<'a>(objects: impl Iterator<Item = (Range<usize>, &'a str)>, each: &mut Each) -> Result {
    let mut cells = Vec::new();
    for (span, object) in objects {
        cells.clear();
        let mut parser = serde_json::Deserializer::from_str(object.trim_matches(lines::is_space));
        match parser.deserialize_map(Cells(&mut cells)).and_then(|()| parser.end()) {
            Ok(()) => each(span, Record::Named(&cells))?,
            Err(_) if object.contains(": NaN") => each(span, Record::Bad("invalid JSON: write null, not NaN".into()))?,
            Err(error) => each(span, Record::Bad(format!("invalid JSON: {}", without_place(&error))))?,
        }
    }
    Ok(())
}

/// serde counts lines from the record's start, which would only confuse beside the file's own line.
fn without_place(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.split(" at line ").next().unwrap_or_default().chars().take(200).collect()
}

pub(super) fn parse_lines(text: &str, each: &mut Each) -> Result {
    parse_each(lines::filled(text), each)
}

pub(super) fn parse_objects(text: &str, each: &mut Each) -> Result {
    let mut at = 0;
    let objects = std::iter::from_fn(|| {
        let start = at + text[at..].find(|c| !lines::is_space(c) && !matches!(c, '[' | ',' | ']'))?;
        at = object_end(text.as_bytes(), start).unwrap_or(text.len());
        Some((start..at, &text[start..at]))
    });
    parse_each(objects, each)
}

pub(super) fn boundary(bytes: &[u8], from: usize) -> Option<usize> {
    std::iter::successors(object_end(bytes, 0), |&end| object_end(bytes, end)).find(|&end| end >= from)
}

/// The end of the first object at or after `at`.
fn object_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let mut depth = 0usize;
    loop {
        at += memchr::memchr3(b'{', b'}', b'"', &bytes[at..])? + 1;
        match bytes[at - 1] {
            b'{' => depth += 1,
            b'}' if depth <= 1 => return Some(at),
            b'}' => depth -= 1,
            _ => loop {
                at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)? + 1;
                if bytes[at - 1] == b'"' {
                    break;
                }
                at += 1;
            },
        }
    }
}

/// A string, number or boolean as text, and a list of them as lines.
pub(super) fn text(json: &RawValue) -> Result<Cow<'_, str>, String> {
    let invalid = |error| format!("is invalid JSON: {}", without_place(&error));
    let raw = json.get();
    match raw.as_bytes()[0] {
        b'"' if memchr::memchr(b'\\', raw.as_bytes()).is_none() => Ok(raw[1..raw.len() - 1].into()),
        b'"' => serde_json::from_str(raw).map(|Text(text)| text).map_err(invalid),
        b'n' => Ok("".into()),
        b'{' => Err("is an object, not text".into()),
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(raw).map_err(invalid)?;
            if items.iter().any(|item| item.get().starts_with('[')) {
                return Err("nests lists, and the limit is one level: flatten it".into());
            }
            Ok(items.into_iter().map(text).collect::<Result<Vec<_>, _>>()?.join("\n").into())
        }
        _ => Ok(raw.into()),
    }
}
