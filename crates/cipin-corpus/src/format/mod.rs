//! One module for each format.

pub(crate) mod binary;
pub(crate) mod text;

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use self::text::{csv, json, tagged, xml};

use crate::decode::encoding::Decoding;
use crate::decode::lines;
use crate::record::columns::Columns;
use crate::{Format, Problem, Result};

/// All that is needed to read a text file from any of its boundaries.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Dialect {
    pub decoding: Decoding,
    pub layout: Layout,
    /// A table's header, or the columns that the first records have.
    pub names: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Layout {
    Text,
    Lines,
    JsonLines,
    /// An array of objects, or objects that take several lines each.
    Json,
    Sogou,
    Xml,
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

impl Cell<'_> {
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
}

/// Receives each record with its place in the block.
pub(crate) type Each<'a> = dyn FnMut(Range<usize>, Record) -> Result + 'a;

impl Layout {
    pub fn format(self) -> Format {
        match self {
            Self::Text => Format::Text,
            Self::Lines => Format::Lines,
            Self::JsonLines | Self::Json => Format::Jsonl,
            Self::Sogou => Format::Sogou,
            Self::Xml => Format::Xml,
            Self::Tagged { .. } => Format::Tagged,
            Self::Table { delimiter: b'\t' } => Format::Tsv,
            Self::Table { .. } => Format::Csv,
        }
    }

    /// Whether [`boundary`](Self::boundary) works from anywhere. Where a line end may be quoted, it does not.
    pub fn is_splittable(self) -> bool {
        !matches!(self, Self::Text | Self::Json | Self::Table { .. })
    }

    /// A place between two records, at or after `from`. `None` means that `bytes` are too few to tell.
    pub fn boundary(self, bytes: &[u8], from: usize) -> Option<usize> {
        match self {
            Self::Text => None,
            Self::Lines | Self::JsonLines => lines::next_start(bytes, from),
            Self::Json => json::boundary(bytes, from),
            Self::Sogou | Self::Xml => xml::boundary(bytes, from),
            Self::Tagged { has_titles } => tagged::boundary(bytes, from, has_titles),
            Self::Table { delimiter } => csv::boundary(bytes, from, delimiter),
        }
    }

    pub fn parse(self, text: &str, columns: &Columns, each: &mut Each) -> Result {
        match self {
            Self::Text => each(0..text.len(), Record::Fixed(["", "", "", text])),
            Self::Lines => lines::filled(text)
                .try_for_each(|(span, line)| each(span, Record::Fixed(["", "", "", line]))),
            Self::JsonLines => json::parse_lines(text, each),
            Self::Json => json::parse_objects(text, each),
            Self::Sogou | Self::Xml => xml::parse(text, self == Self::Sogou, columns, each),
            Self::Tagged { has_titles } => tagged::parse(text, has_titles, each),
            Self::Table { delimiter } => csv::parse(text, delimiter, each),
        }
    }
}
