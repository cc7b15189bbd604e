//! `<doc>` records: Sogou's, WikiExtractor's and others.
//!
//! Neither of the first two is well-formed XML, so no XML parser will do. Both have raw `&` and `<`, and no root.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter};

use crate::decode::lines;
use crate::format::{Cell, Each, Record, Value};
use crate::record::columns::{Columns, is_body_name};
use crate::{Problem, Result};

const CLOSE: &[u8] = b"</doc>";

/// Tags that may stand in the middle of a word.
const INLINE: [&str; 10] = [
    "a", "b", "i", "u", "em", "strong", "span", "font", "sub", "sup",
];

/// Other tags that mark up text, and so seldom name a column.
const BLOCKS: [&str; 13] = [
    "p",
    "div",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "ul",
    "ol",
    "pre",
    "blockquote",
    "table",
];

/// HTML closes these with no tag.
const VOID: [&str; 2] = ["br", "hr"];

/// The most attributes of a tag, and the most columns of a record. The work on either grows with their square.
const MOST_ATTRIBUTES: usize = 256;
pub(crate) const MOST_COLUMNS: usize = 1024;

fn is_among(tags: &[&str], name: &str) -> bool {
    tags.iter().any(|tag| tag.eq_ignore_ascii_case(name))
}

/// Where the next `</doc>` ends.
fn find_close(bytes: &[u8], from: usize) -> Option<usize> {
    let closes = |&at: &usize| {
        bytes[at..]
            .get(..CLOSE.len())
            .is_some_and(|tag| tag.eq_ignore_ascii_case(CLOSE))
    };
    memchr_iter(b'<', bytes.get(from..)?)
        .map(|at| from + at)
        .find(closes)
        .map(|at| at + CLOSE.len())
}

pub(crate) fn ends_with_record(bytes: &[u8]) -> bool {
    find_close(bytes, bytes.len().saturating_sub(CLOSE.len())).is_some()
}

/// Whether an element opens before the first record.
pub(crate) fn has_root(text: &str) -> bool {
    let mut rest = text.trim_start_matches(lines::is_space);
    while let Some(len) = comment_len(rest) {
        rest = rest[len..].trim_start_matches(lines::is_space);
    }
    let is_root = |tag: Tag| {
        !tag.is_empty
            && !tag.name.eq_ignore_ascii_case("doc")
            && !text.contains(&format!("</{}>", tag.name))
    };
    Tag::parse(rest).is_some_and(is_root)
}

/// Whether a comment holds a record, which a search for `<doc>` would take for a real one.
pub(crate) fn comments_out_record(text: &str) -> bool {
    let mut comments = text
        .split("<!--")
        .skip(1)
        .filter_map(|rest| rest.split_once("-->"));
    comments.any(|(comment, _)| find_open(comment).is_some())
}

pub(crate) fn find_open(text: &str) -> Option<usize> {
    boundary(text.as_bytes(), 0)
}

/// Where the next `<doc>` opens.
pub(crate) fn boundary(bytes: &[u8], from: usize) -> Option<usize> {
    let opens = |tag: &[u8]| {
        tag[..4].eq_ignore_ascii_case(b"<doc")
            && (b"/>".contains(&tag[4]) || tag[4].is_ascii_whitespace())
    };
    memchr_iter(b'<', bytes.get(from..)?)
        .map(|at| from + at)
        .find(|&at| bytes[at..].get(..5).is_some_and(opens))
}

pub(crate) fn parse(text: &str, is_sogou: bool, columns: &Columns, each: &mut Each) -> Result {
    let (mut at, mut cells) = (0, Vec::new());
    while at < text.len() {
        let start = find_open(&text[at..]).map_or(text.len(), |open| at + open);
        if let Some(stray) = first_text(&text[at..start]) {
            each(at + stray..start, Record::Bad(Problem::StrayText))?;
        }
        if start == text.len() {
            break;
        }
        at = find_open(&text[start + 1..]).map_or(text.len(), |next| start + 1 + next);
        cells.clear();
        match parse_record(&text[start..at], is_sogou, columns, &mut cells) {
            Ok(len) => {
                at = start + len;
                each(start..at, Record::Named(&cells))?;
            }
            Err(cause) => each(start..at, Record::Bad(cause))?,
        }
    }
    Ok(())
}

/// Reads the record that `text` begins with, and returns its length.
fn parse_record<'a>(
    text: &'a str,
    is_sogou: bool,
    columns: &Columns,
    cells: &mut Vec<Cell<'a>>,
) -> Result<usize, Problem> {
    let doc = Tag::parse(text).ok_or(Problem::MalformedTag)?;
    doc.push_attributes(cells);
    if doc.is_empty {
        return Ok(doc.len);
    }
    let end =
        find_close(text.as_bytes(), doc.len).ok_or_else(|| Problem::Unclosed("doc".into()))?;
    let mut rest = &text[doc.len..end - CLOSE.len()];
    let first_child = cells.len();
    // In `<doc><b>北京</b>是首都</doc>`, what looked like a column turns out to be the start of the text.
    let mut prose_start = None;
    loop {
        rest = rest.trim_start_matches(lines::is_space);
        if let Some(len) = comment_len(rest) {
            rest = &rest[len..];
            continue;
        }
        let Some(child) = Tag::parse(rest) else { break };
        let name = child.name;
        let is_markup = || {
            [&INLINE[..], &BLOCKS, &VOID]
                .iter()
                .any(|tags| is_among(tags, name))
        };
        let is_prose =
            !is_sogou && (is_markup() || prose_start.is_some()) && !columns.is_known(name);
        prose_start = prose_start
            .or(Some((cells.len(), rest)))
            .filter(|_| is_prose);
        let void = (is_prose && is_among(&VOID, name)).then_some(("", child.len));
        let (content, len) = match void.or_else(|| child.content(rest)) {
            Some(found) => found,
            None if is_prose => break,
            None => return Err(Problem::Unclosed(name.into())),
        };
        if cells.len() >= MOST_COLUMNS {
            return Err(Problem::ManyColumns);
        }
        rest = &rest[len..];
        match cells[first_child..]
            .iter_mut()
            .find(|cell| cell.name == name)
        {
            Some(Cell {
                value: Value::Text(earlier) | Value::Markup(earlier),
                ..
            }) => earlier.to_mut().extend(["\n", content]),
            // Sogou's `<` is text, and the analyzer decodes its character references.
            _ if is_sogou => cells.push(Cell {
                name: name.into(),
                value: Value::Text(content.into()),
            }),
            _ => cells.push(Cell {
                name: name.into(),
                value: Value::Markup(content.into()),
            }),
        }
    }
    if is_sogou && !rest.is_empty() {
        return Err(Problem::StrayText);
    }
    if let Some((before, prose)) = prose_start.filter(|_| !rest.is_empty()) {
        cells.truncate(before);
        rest = prose;
    }
    if !rest.is_empty()
        || cells.len() == first_child && !cells.iter().any(|cell| is_body_name(&cell.name))
    {
        cells.push(Cell {
            name: "text".into(),
            value: Value::Markup(rest.into()),
        });
    }
    Ok(end)
}

struct Tag<'a> {
    /// A closing tag's begins with `/`.
    name: &'a str,
    /// All the text after the name.
    attributes: &'a str,
    is_empty: bool,
    len: usize,
}

impl<'a> Tag<'a> {
    /// The tag that `text` begins with. `<y and z>` is text, since its words are not attributes.
    fn parse(text: &'a str) -> Option<Self> {
        let inner = text.strip_prefix('<')?;
        let slash = usize::from(inner.starts_with('/'));
        let name_len = slash + inner[slash..].find(|c| !is_name_char(c))?;
        let (name, mut rest) = inner.split_at(name_len);
        if !name[slash..].starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return None;
        }
        for _ in 0..MOST_ATTRIBUTES {
            let Some((_, _, after)) = attribute(rest) else {
                break;
            };
            rest = after;
        }
        let rest = rest.trim_start();
        let (is_empty, rest) = rest
            .strip_prefix("/>")
            .map(|rest| (true, rest))
            .or(rest.strip_prefix('>').map(|rest| (false, rest)))?;
        Some(Self {
            name,
            attributes: &inner[name_len..],
            is_empty,
            len: text.len() - rest.len(),
        })
    }

    fn push_attributes(&self, cells: &mut Vec<Cell<'a>>) {
        let mut attributes = self.attributes;
        while let Some((name, value, rest)) = attribute(attributes) {
            cells.push(Cell {
                name: name.into(),
                value: Value::Text(htmlize::unescape_attribute(value)),
            });
            attributes = rest;
        }
    }

    /// What is inside the element that `text` begins with, and the element's length.
    fn content(&self, text: &'a str) -> Option<(&'a str, usize)> {
        if self.is_empty {
            return Some(("", self.len));
        }
        memchr_iter(b'<', &text.as_bytes()[self.len..])
            .map(|at| self.len + at)
            .find_map(|at| {
                let rest = text[at..]
                    .strip_prefix("</")?
                    .strip_prefix(self.name)?
                    .trim_start()
                    .strip_prefix('>')?;
                Some((&text[self.len..at], text.len() - rest.len()))
            })
    }
}

/// Adds the attributes of an opening tag as columns.
pub(crate) fn push_attributes<'a>(tag: &'a str, cells: &mut Vec<Cell<'a>>) {
    if let Some(tag) = Tag::parse(tag) {
        tag.push_attributes(cells);
    }
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | ':' | '.')
}

/// The name and value of the attribute that `text` begins with, and what follows it.
fn attribute(text: &str) -> Option<(&str, &str, &str)> {
    let text = text.strip_prefix(char::is_whitespace)?.trim_start();
    let (name, rest) = text.split_at(text.find(|c| !is_name_char(c))?);
    let rest = rest.trim_start().strip_prefix('=')?.trim_start();
    let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let rest = &rest[1..];
    // WikiExtractor leaves quotes in a title as they are, so only one before the tag's end or an attribute closes it.
    let closes = |after: &str| {
        let next = after.trim_start();
        let is_attribute = || {
            next.len() < after.len()
                && next
                    .trim_start_matches(is_name_char)
                    .trim_start()
                    .starts_with('=')
        };
        next.starts_with('>') || next.starts_with("/>") || is_attribute()
    };
    let window = &rest[..rest.floor_char_boundary(8 << 10)];
    let end = window
        .match_indices(quote)
        .map(|(at, _)| at)
        .find(|&at| closes(&window[at + 1..]))?;
    Some((name, &rest[..end], &rest[end + 1..]))
}

fn comment_len(text: &str) -> Option<usize> {
    let end = [("<!--", "-->"), ("<?", "?>"), ("<!DOCTYPE", ">")]
        .into_iter()
        .find(|(start, _)| text.starts_with(start))?
        .1;
    let window = &text[..text.floor_char_boundary(8 << 10)];
    Some(window.find(end)? + end.len())
}

/// Where the first thing that is not markup begins. A root element and a declaration may surround the records.
fn first_text(text: &str) -> Option<usize> {
    let mut rest = text.trim_start_matches(lines::is_space);
    while let Some(len) = comment_len(rest).or_else(|| Tag::parse(rest).map(|tag| tag.len)) {
        rest = rest[len..].trim_start_matches(lines::is_space);
    }
    (!rest.is_empty()).then_some(text.len() - rest.len())
}

/// Whether there is no text at all, as in a root element without records.
pub(crate) fn is_only_markup(text: &str) -> bool {
    first_text(text).is_none()
}

/// The text in some markup: without tags, and with references decoded except in CDATA.
pub(crate) fn text(mut markup: &str) -> Cow<'_, str> {
    if memchr::memchr2(b'<', b'&', markup.as_bytes()).is_none() {
        return markup.into();
    }
    let mut text = String::with_capacity(markup.len());
    while !markup.is_empty() {
        let (plain, rest) =
            markup.split_at(memchr(b'<', markup.as_bytes()).unwrap_or(markup.len()));
        // An attribute's rules leave `&region=cn` in a URL alone.
        text += &htmlize::unescape_attribute(plain);
        markup = if let Some(data) = rest.strip_prefix("<![CDATA[") {
            let (data, rest) = data.split_once("]]>").unwrap_or((data, ""));
            text += data;
            rest
        } else if let Some(len) = comment_len(rest) {
            &rest[len..]
        } else if let Some(tag) = Tag::parse(rest).filter(|tag| tag.name.is_ascii()) {
            text += if is_among(&INLINE, tag.name.trim_start_matches('/')) {
                ""
            } else {
                "\n"
            };
            &rest[tag.len..]
        } else {
            text += &rest[..rest.len().min(1)];
            &rest[rest.len().min(1)..]
        };
    }
    text.into()
}
