use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Format, MAX_DOCUMENT_BYTES, Repairs};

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
    pub number: u64,
    pub splits_before: u32,
}

/// What a user should be told about how the input was read. `input` is the number of the argument.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Note {
    /// One split's share of a file.
    Read {
        input: usize,
        file: String,
        format: Option<Format>,
        encoding: Option<String>,
        documents: u64,
        repairs: Repairs,
    },
    /// A hidden or binary file in a folder or an archive.
    PassedOver { file: String, reason: String },
    /// A bad record, or without a line the rest of a bad file.
    Skipped { file: String, line: Option<Line>, cause: String },
}

impl Document {
    pub(crate) fn bytes(&self) -> usize {
        let text: usize = self.fields.iter().chain([&self.id, &self.label]).map(|text| text.len() + 32).sum();
        size_of::<Self>() + text
    }
}

pub(crate) fn check_size(bytes: usize) -> Result<(), String> {
    if bytes <= MAX_DOCUMENT_BYTES {
        return Ok(());
    }
    Err(format!(
        "the document is over the limit of {} MiB: cut it up, or read each line as one with --format lines",
        MAX_DOCUMENT_BYTES >> 20
    ))
}
