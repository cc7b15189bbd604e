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
        ["id".into(), "label".into()]
            .into_iter()
            .chain(options.field_names())
            .collect()
    }

    /// Its id, label and fields. As in a result, one without an id gets its file and line.
    pub fn cells(&self) -> Vec<String> {
        let id = match self.line {
            _ if !self.id.is_empty() => self.id.clone(),
            Some(line) => format!("{}:{}", self.source, line.number),
            None => self.source.to_string(),
        };
        [id, self.label.clone()]
            .into_iter()
            .chain(self.fields.clone())
            .collect()
    }

    pub(crate) fn bytes(&self) -> usize {
        let text: usize = self
            .fields
            .iter()
            .chain([&self.id, &self.label])
            .map(|text| text.len() + 32)
            .sum();
        size_of::<Self>() + text
    }
}

pub(crate) fn check_size(bytes: usize) -> Result<(), Problem> {
    if bytes <= MAX_DOCUMENT_BYTES {
        Ok(())
    } else {
        Err(Problem::LargeDocument)
    }
}
