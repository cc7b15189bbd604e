use std::str::FromStr;

use serde::{Deserialize, Serialize};
use strum::{VariantArray, VariantNames};

use crate::{Error, Names, Problem, Result};

/// How a file holds its documents.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    VariantArray,
    VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    /// Sogou's news records.
    Sogou,
    /// `word/tag` text.
    Tagged,
    /// JSON objects, one to a line or in an array.
    Jsonl,
    /// A table with commas, semicolons or bars between its cells.
    Csv,
    /// A table with tabs between its cells.
    Tsv,
    /// An Excel workbook.
    Xlsx,
    /// An Excel workbook of the kind before 2007.
    Xls,
    /// An OpenDocument workbook.
    Ods,
    /// A Parquet table.
    Parquet,
    /// XML records.
    Xml,
    /// A PDF file, which is one document.
    Pdf,
    /// A Word file, which is one document.
    Docx,
    /// A Word file of the kind before 2007.
    Doc,
    /// A PowerPoint file, which is one document.
    Pptx,
    /// A web page, whose visible text is one document.
    Html,
    /// A Markdown file, which is one document.
    Markdown,
    /// SubRip, WebVTT or ASS subtitles, which are one document.
    Subtitles,
    /// The whole file is one document.
    Text,
    /// Each line is a document.
    Lines,
    /// A Hadoop SequenceFile.
    Seq,
}

impl Format {
    /// Every format's name.
    pub const NAMES: &[&str] = <Self as VariantNames>::VARIANTS;
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let mut formats = <Self as VariantArray>::VARIANTS.iter().copied();
        let unknown =
            || Error::Options(Problem::UnknownFormat(name.into(), Names::of(Self::NAMES)));
        formats
            .find(|format| format.to_string().eq_ignore_ascii_case(name))
            .ok_or_else(unknown)
    }
}

/// How to read a corpus. The default finds everything out for each file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// The format of every file that is text.
    pub format: Option<Format>,
    /// A WHATWG label, such as `gbk`, `big5` or `shift_jis`.
    pub encoding: Option<String>,
    /// Pairs of a field and a column that it takes. A field may take several.
    pub fields: Vec<(String, String)>,
    /// The column of ids.
    pub id: Option<String>,
    /// The column of labels.
    pub label: Option<String>,
    /// The column of dates, if it is not to be found by its name.
    pub date: Option<String>,
    /// The time zone of Unix times, such as `-05:00`. The default is `+08:00`.
    pub timezone: Option<String>,
    /// Columns to store with each document.
    pub keep: Vec<String>,
    /// A pattern for the end of each file's path, such as `{firm}_{year}.pdf`. Its parts are kept, or take the role
    /// that they are named for: `id`, `label` or `date`.
    pub path: Option<String>,
    /// The columns of a table that has no header.
    pub columns: Vec<String>,
    /// What stands between the cells of a text table.
    pub delimiter: Option<String>,
    /// Where the records are: a path such as `data.replies` in JSON, or an element's name in XML.
    pub records: Option<String>,
    /// A regular expression. Each match is a record, and its named groups are the columns.
    pub pattern: Option<String>,
    /// Take lines as they are: do not join wrapped ones, close up spaced characters, or drop a PDF's page numbers.
    pub keep_lines: bool,
    /// Globs. If there are any, only the files of folders and archives that match one are read.
    pub include: Vec<String>,
    /// Globs for what to leave out of folders and archives.
    pub exclude: Vec<String>,
    /// Go on after a bad record or file, with a [`Notice`](crate::Notice).
    pub skip_bad: bool,
    /// Files and folders of word lists, which are passed over where an input folder holds them. A result does not keep these.
    #[serde(skip)]
    pub word_lists: Vec<std::path::PathBuf>,
    /// What to prefer where the other options say nothing.
    #[serde(skip_serializing_if = "Precedent::is_empty")]
    pub precedent: Precedent,
}

/// What was found out about a corpus's earlier files. A later file, however small, is read in the same way if it can be.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Precedent {
    /// [`Format::Lines`] or [`Format::Text`].
    pub plain_text: Option<Format>,
    /// The body's column.
    pub body: Option<String>,
    /// The date's column.
    pub date: Option<String>,
}

impl Precedent {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Options {
    /// The title's place in [`field_names`](Self::field_names) and in [`Document::fields`](crate::Document::fields).
    pub const TITLE: usize = 0;
    /// The body's place there.
    pub const BODY: usize = 1;

    /// The names of [`Document::kept`](crate::Document::kept): those of `keep`, and then the parts of `path`.
    pub fn kept_names(&self) -> Vec<String> {
        let parts = self
            .path_parts()
            .into_iter()
            .filter(|name| !matches!(*name, "id" | "label" | "date"));
        let mut names = Vec::new();
        for name in self
            .keep
            .iter()
            .map(String::as_str)
            .chain(parts)
            .map(String::from)
        {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// The names of the parts of `path`.
    pub fn path_parts(&self) -> Vec<&str> {
        self.path
            .as_deref()
            .map_or(Vec::new(), crate::record::path::names)
    }

    /// These options, with those of `earlier` wherever these say nothing.
    pub fn or(&self, earlier: &Self) -> Self {
        let json = |options: &Self| serde_json::to_value(options).expect("options are plain data");
        let (mut merged, given, unset) = (json(earlier), json(self), json(&Self::default()));
        for (name, value) in given
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(name, value)| unset[name] != **value)
        {
            merged[name] = value.clone();
        }
        serde_json::from_value(merged).expect("it has the options' own keys")
    }

    /// `title`, `body`, and then the other fields in the order they were named.
    pub fn field_names(&self) -> Vec<String> {
        let mut names = vec!["title".to_string(), "body".to_string()];
        for (name, _) in &self.fields {
            if !names.contains(name) {
                names.push(name.clone());
            }
        }
        names
    }
}
