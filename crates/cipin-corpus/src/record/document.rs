use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{MAX_DOCUMENT_BYTES, Options, Problem};

/// What is counted as one: a record, a line or a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Document {
    /// Empty if the input gives none.
    pub id: String,
    /// Empty if there is none.
    pub label: String,
    /// `2020-01-02`, `2020-01` or `2020`. Empty if there is none.
    pub date: String,
    /// The value of each of [`Options::kept_names`](crate::Options::kept_names).
    pub kept: Vec<String>,
    /// The text of each of [`Options::field_names`](crate::Options::field_names).
    pub fields: Vec<String>,
    /// The file. One in an archive has the archive's name before its own.
    pub source: Arc<str>,
    /// Where it begins, unless it is the whole file.
    pub line: Option<Line>,
    /// Whether the text is `word/tag` text.
    pub tagged: bool,
}

/// A line or row, counted from 1.
///
/// A large file is read in several splits at once, none of which knows how many lines the others hold. So the file's
/// own line is `number` plus the lines of the `splits_before` splits that come just before this one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    /// Within its split.
    pub number: u64,
    /// How many splits of the same file come before that one.
    pub splits_before: u32,
}

impl Document {
    /// The names of a document's [`cells`](Self::cells).
    pub fn columns(options: &Options) -> Vec<String> {
        let mut names: Vec<String> = ["id", "label", "date"].map(String::from).into();
        names.extend(options.field_names());
        for name in options.kept_names() {
            names.push(unused_name(&name, &names));
        }
        names
    }

    /// Its id, label, date, fields and kept columns. As in a result, one without an id gets its file and line.
    pub fn cells(&self) -> Vec<String> {
        let id = match self.line {
            _ if !self.id.is_empty() => self.id.clone(),
            Some(line) => format!("{}:{}", self.source, line.number),
            None => self.source.to_string(),
        };
        [id, self.label.clone(), self.date.clone()]
            .into_iter()
            .chain(self.fields.iter().chain(&self.kept).cloned())
            .collect()
    }

    pub(crate) fn bytes(&self) -> usize {
        let text: usize = self
            .fields
            .iter()
            .chain(&self.kept)
            .chain([&self.id, &self.label, &self.date])
            .map(|text| text.len() + 32)
            .sum();
        size_of::<Self>() + text
    }
}

/// A kept column's name in a table that has these columns already. If it is taken, it gets `kept_` before it.
pub fn unused_name(name: &str, taken: &[String]) -> String {
    let mut name = name.to_owned();
    // Spark and DuckDB do not tell names apart by their case.
    while taken.iter().any(|other| other.eq_ignore_ascii_case(&name)) {
        name.insert_str(0, "kept_");
    }
    name
}

pub(crate) fn check_size(bytes: usize) -> Result<(), Problem> {
    if bytes <= MAX_DOCUMENT_BYTES {
        Ok(())
    } else {
        Err(Problem::LargeDocument)
    }
}
