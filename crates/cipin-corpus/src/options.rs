use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Sogou,
    Tagged,
    Jsonl,
    Csv,
    Tsv,
    Xlsx,
    Parquet,
    Xml,
    Text,
    Lines,
    Seq,
}

impl Format {
    /// In the order of the variants.
    pub const NAMES: [&str; 11] =
        ["sogou", "tagged", "jsonl", "csv", "tsv", "xlsx", "parquet", "xml", "text", "lines", "seq"];
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize])
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        serde_json::from_value(name.to_lowercase().into())
            .map_err(|_| Error::Options(format!("no format is named {name:?}: use one of {}", Self::NAMES.join(", "))))
    }
}

/// How to read a corpus. The default finds everything out for each file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    pub format: Option<Format>,
    /// A WHATWG label, such as `gbk`, `big5` or `shift_jis`.
    pub encoding: Option<String>,
    /// Pairs of a field and a column that it takes. A field may take several.
    pub fields: Vec<(String, String)>,
    pub id: Option<String>,
    pub label: Option<String>,
    /// The columns of a table that has no header.
    pub columns: Vec<String>,
    /// Globs for the files of folders and archives.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub skip_bad: bool,
}

impl Options {
    /// The places of the first two fields, here and in [`Document::fields`](crate::Document::fields).
    pub const TITLE: usize = 0;
    pub const BODY: usize = 1;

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
