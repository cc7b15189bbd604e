//! One module for each format.

pub(crate) mod binary;
pub(crate) mod document;
pub(crate) mod guard;
pub(crate) mod text;

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use self::document::{Visible, html, markdown, subtitles};
use self::text::enclosure::{self, Cut};
use self::text::mend::Mending;
use self::text::{csv, json, json_tree, pattern, tagged, xml, xml_tree};

use crate::decode::encoding::Decoding;
use crate::decode::lines;
use crate::{Findings, Format, MAX_DOCUMENT_BYTES, Problem, Reader, Result};

/// All that is needed to read a text file from any of its boundaries.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Dialect {
    pub decoding: Decoding,
    pub layout: Layout,
    /// A table's header, or the columns that the first records have.
    pub names: Vec<String>,
    pub findings: Findings,
    /// Whether the records are inside a JSON array or an XML root, which must be closed.
    pub is_enclosed: bool,
}

impl Dialect {
    /// A place between two records, at or after `from`. `None` means that `bytes` are too few to tell.
    pub fn boundary(&self, bytes: &[u8], from: usize) -> Option<usize> {
        match &self.findings.place {
            Some(_) if from == bytes.len() => None,
            Some(_) => self.cut_tree(bytes, from).map(|cut| cut.at),
            None => self.layout.boundary(bytes, from),
        }
    }

    /// For records inside a tree, such a place and what is open there.
    pub fn cut_tree(&self, bytes: &[u8], from: usize) -> Option<Cut> {
        let place = self.findings.place.as_ref()?;
        match self.layout {
            Layout::XmlTree => enclosure::in_xml(bytes, from, place.first()?),
            _ => enclosure::in_json(bytes, from, place.len() + 1),
        }
    }

    pub fn parse(&self, text: &str, reader: &Reader, each: &mut Each) -> Result {
        match (self.layout, self.findings.place.as_deref()) {
            (Layout::JsonTree, place) => json_tree::parse(text, place, reader, each),
            (Layout::XmlTree, place) => xml_tree::parse(text, place, reader, each),
            (layout, _) => layout.parse(text, reader, each),
        }
    }
    /// Refuses a file whose `last` bytes show that it was cut between two records. One that is cut inside a record has
    /// a bad record to show for it.
    pub fn check_end(&self, last: &[u8]) -> Result<(), Problem> {
        let last = last.trim_ascii_end();
        let is_cut = match self.layout {
            _ if !self.is_enclosed => false,
            Layout::Json => matches!(last.last(), Some(b'[' | b'}' | b',')),
            _ => xml::ends_with_record(last),
        };
        if is_cut {
            Err(Problem::Damaged(
                "what encloses its records is never closed".into(),
            ))
        } else {
            Ok(())
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Layout {
    Text,
    Lines,
    MendedText(Mending),
    MendedLines(Mending),
    JsonLines,
    /// An array of objects, or objects that take several lines each.
    Json,
    JsonTree,
    Sogou,
    Xml,
    XmlTree,
    Html,
    Markdown,
    Subtitles,
    Pattern,
    /// A table whose delimiter is more than one byte.
    Separated,
    Tagged {
        has_titles: bool,
    },
    Table {
        delimiter: u8,
    },
}

/// A column of a record. Its value is converted only if it is wanted.
pub(crate) struct Cell<'a> {
    pub name: Cow<'a, str>,
    pub value: Value<'a>,
}

pub(crate) enum Value<'a> {
    Text(Cow<'a, str>),
    Json(&'a RawValue),
    Markup(Cow<'a, str>),
}

impl<'a> Value<'a> {
    pub fn json(&self) -> Option<&'a RawValue> {
        if let Self::Json(json) = self {
            Some(json)
        } else {
            None
        }
    }
}

impl<'a> Cell<'a> {
    pub fn of_text(name: impl Into<Cow<'a, str>>, text: impl Into<Cow<'a, str>>) -> Self {
        Self {
            name: name.into(),
            value: Value::Text(text.into()),
        }
    }
    pub fn text(&self) -> Result<Cow<'_, str>, Problem> {
        match &self.value {
            Value::Text(text) => Ok(Cow::Borrowed(text)),
            Value::Json(json) => json::text(json)
                .map_err(|problem| Problem::InColumn(self.name.to_string(), problem.into())),
            Value::Markup(markup) => Ok(xml::text(markup)),
        }
    }
}

pub(crate) enum Record<'a, 't> {
    /// Columns that carry their names.
    Named(&'a [Cell<'t>]),
    /// Columns under the dialect's header.
    Row(&'a [Cow<'t, str>]),
    /// The id, label, title and body of a format that has no columns.
    Fixed([&'a str; 4]),
    Bad(Problem),
    /// Describes prose that belongs to no record.
    LeftOut(String),
    /// Says that the next record's wrapped lines were joined.
    Mended,
    /// Says where a tree's records were found, as [`Findings::place`] does.
    Place(Vec<String>),
}

/// Receives each record with its place in the block.
pub(crate) type Each<'a> = dyn FnMut(Range<usize>, Record) -> Result + 'a;

impl Layout {
    pub fn format(self) -> Format {
        match self {
            Self::Text | Self::MendedText(_) => Format::Text,
            Self::Lines | Self::MendedLines(_) => Format::Lines,
            Self::JsonLines | Self::Json | Self::JsonTree => Format::Jsonl,
            Self::Html => Format::Html,
            Self::Markdown => Format::Markdown,
            Self::Subtitles => Format::Subtitles,
            Self::Pattern => Format::Text,
            Self::Sogou => Format::Sogou,
            Self::Xml | Self::XmlTree => Format::Xml,
            Self::Tagged { .. } => Format::Tagged,
            Self::Table { delimiter: b'\t' } => Format::Tsv,
            Self::Table { .. } | Self::Separated => Format::Csv,
        }
    }

    /// Whether the file is one document, which takes its folder's label.
    pub fn is_document(self) -> bool {
        matches!(
            self,
            Self::Text | Self::MendedText(_) | Self::Html | Self::Markdown | Self::Subtitles
        )
    }

    pub fn is_tree(self) -> bool {
        matches!(self, Self::JsonTree | Self::XmlTree)
    }

    /// Whether it can only be parsed all at once, unless it is a tree whose records have been found.
    pub fn is_whole_file(self) -> bool {
        self.is_document() || self.is_tree() || self == Self::Pattern
    }

    /// Whether [`boundary`](Self::boundary) works from anywhere. Where a line end may be quoted, it does not.
    pub fn is_splittable(self) -> bool {
        !self.is_whole_file() && !matches!(self, Self::Json | Self::Table { .. })
    }

    /// A place between two records, at or after `from`. `None` means that `bytes` are too few to tell.
    pub fn boundary(self, bytes: &[u8], from: usize) -> Option<usize> {
        match self {
            Self::Text | Self::Html | Self::Markdown | Self::Subtitles => None,
            Self::MendedText(_) | Self::JsonTree | Self::XmlTree | Self::Pattern => None,
            Self::MendedLines(mending) => mending.boundary(bytes, from),
            Self::Lines | Self::JsonLines | Self::Separated => lines::next_start(bytes, from),
            Self::Json => json::boundary(bytes, from),
            Self::Sogou | Self::Xml => xml::boundary(bytes, from),
            Self::Tagged { has_titles } => tagged::boundary(bytes, from, has_titles),
            Self::Table { delimiter } => csv::boundary(bytes, from, delimiter),
        }
    }

    pub fn parse(self, text: &str, reader: &Reader, each: &mut Each) -> Result {
        let mut document = |read: fn(&str) -> Visible| {
            if text.len() > MAX_DOCUMENT_BYTES {
                return each(0..0, Record::Bad(Problem::LargeDocument));
            }
            let Visible { title, mut body } = read(text);
            if self != Self::Subtitles
                && !reader.options.keep_lines
                && let Some(mending) = Mending::needed_by(&body)
            {
                body = mending.apply(&body);
                each(0..0, Record::Mended)?;
            }
            each(0..text.len(), Record::Fixed(["", "", &title, &body]))
        };
        match self {
            Self::Html => document(html::read),
            Self::Markdown => document(markdown::read),
            Self::Subtitles => document(subtitles::read),
            Self::Text => each(0..text.len(), Record::Fixed(["", "", "", text])),
            Self::Lines => lines::filled(text)
                .try_for_each(|(span, line)| each(span, Record::Fixed(["", "", "", line]))),
            Self::MendedText(mending) => {
                let body = mending.apply(text);
                each(0..text.len(), Record::Fixed(["", "", "", &body]))
            }
            Self::MendedLines(mending) => {
                mending.paragraphs(text).try_for_each(|(span, paragraph)| {
                    each(span, Record::Fixed(["", "", "", &paragraph]))
                })
            }
            Self::JsonLines => json::parse_lines(text, reader, each),
            Self::Json => json::parse_objects(text, reader, each),
            Self::JsonTree => json_tree::parse(text, None, reader, each),
            Self::XmlTree => xml_tree::parse(text, None, reader, each),
            Self::Pattern => reader
                .pattern
                .iter()
                .try_for_each(|regex| pattern::parse(text, regex, each)),
            Self::Separated => reader
                .options
                .delimiter
                .iter()
                .try_for_each(|delimiter| pattern::parse_separated(text, delimiter, each)),
            Self::Sogou | Self::Xml => xml::parse(text, self == Self::Sogou, &reader.columns, each),
            Self::Tagged { has_titles } => tagged::parse(text, has_titles, each),
            Self::Table { delimiter } => csv::parse(text, delimiter, each),
        }
    }
}
