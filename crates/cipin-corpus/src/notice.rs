//! What a user should be told about how the input was read.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Findings, Format, Repairs, Result};

/// Something that was repaired or left out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "notice", rename_all = "snake_case")]
pub enum Notice {
    /// Invalid byte sequences were replaced.
    Repaired {
        /// Its name.
        file: String,
        /// What it was read as.
        encoding: String,
        /// How many sequences.
        invalid: u64,
    },
    /// A file that is hidden or has no text, or a sheet that is not counted.
    PassedOver {
        /// Its name.
        file: String,
        /// What it is.
        reason: String,
    },
    /// A part of a file that is not counted, such as a column of prose or a scanned page.
    LeftOut {
        /// Its name.
        file: String,
        /// Which part.
        what: String,
    },
    /// A bad record, or the rest of a bad file.
    Skipped {
        /// Its name.
        file: String,
        /// Where the record begins.
        line: Option<u64>,
        /// What is wrong.
        cause: String,
    },
}

impl Notice {
    /// The file that it is about.
    pub fn file(&self) -> &str {
        let (Self::Repaired { file, .. }
        | Self::PassedOver { file, .. }
        | Self::LeftOut { file, .. }
        | Self::Skipped { file, .. }) = self;
        file
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Repaired {
                file,
                encoding,
                invalid,
            } => write!(f, "{file}: {invalid} invalid in {encoding}"),
            Self::PassedOver { file, reason } => write!(f, "{file}: {reason}"),
            Self::LeftOut { file, what } => write!(f, "{file}: not counted: {what}"),
            Self::Skipped {
                file,
                line: Some(line),
                cause,
            } => write!(f, "{file}:{line}: {cause}"),
            Self::Skipped {
                file,
                line: None,
                cause,
            } => write!(f, "{file}: {cause}"),
        }
    }
}

/// What a split gives beside its documents.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Note {
    /// This split's share of a file.
    Read(Box<FileRead>),
    /// A notice, and the `splits_before` that make its line a [`Line`](crate::Line).
    Notice(Notice, u32),
}

impl From<Notice> for Note {
    fn from(notice: Notice) -> Self {
        Self::Notice(notice, 0)
    }
}

/// How some of a file was read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileRead {
    /// The number of the input that holds it.
    pub input: usize,
    /// Its name.
    pub file: String,
    /// Records from a program's memory have none.
    pub format: Option<Format>,
    /// A format that is not text has none.
    pub encoding: Option<String>,
    /// The documents that were read.
    pub documents: u64,
    /// What was replaced in their text.
    pub repairs: Repairs,
    /// What its first records told about its columns.
    pub findings: Findings,
}

impl FileRead {
    /// What to tell about a whole file. It fails if the repairs show that the encoding was the wrong one.
    pub fn notices(&self) -> Result<Vec<Notice>> {
        let left_out = self.findings.left_out.iter().map(|what| Notice::LeftOut {
            file: self.file.clone(),
            what: what.clone(),
        });
        let mut notices: Vec<_> = left_out.collect();
        if let Some(encoding) = self.encoding.clone().filter(|_| self.repairs.invalid > 0) {
            self.repairs.check(&self.file, &encoding)?;
            notices.push(Notice::Repaired {
                file: self.file.clone(),
                encoding,
                invalid: self.repairs.invalid,
            });
        }
        Ok(notices)
    }
}
