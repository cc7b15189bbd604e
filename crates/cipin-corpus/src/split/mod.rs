//! Splits: planning them, and reading one.

pub(crate) mod plan;
pub(crate) mod read;
pub(crate) mod unpack;

use std::ops::Range;
use std::sync::Arc;

use cipin_storage::Location;
use serde::{Deserialize, Serialize};

use crate::decode::blocks::Block;
use crate::format::Dialect;
use crate::{Document, Error, Format, Note, Repairs, Result};

/// One map task's share of a corpus. Splits in order give the documents in order.
#[derive(Default, Serialize, Deserialize)]
pub struct Split {
    /// Each with the bytes of input that it stands for.
    pub(crate) items: Vec<(SplitItem, u64)>,
}

/// Where a file came from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub input: usize,
    pub name: Arc<str>,
    /// How many of the name's last bytes are its path within the input.
    pub within: usize,
    /// The label that its folder gives it.
    pub label: Arc<str>,
    /// Whether the user named it, and it was not found in a folder or an archive.
    pub is_named: bool,
    /// The archives and compressed streams around it.
    pub depth: u8,
}

impl Origin {
    pub fn path_within(&self) -> &str {
        &self.name[self.name.floor_char_boundary(self.name.len().saturating_sub(self.within))..]
    }

    pub fn bad(&self, cause: impl ToString) -> Error {
        Error::Bad { file: self.name.to_string(), line: None, cause: cause.to_string() }
    }

    pub fn unsuitable(&self, cause: impl ToString) -> Error {
        Error::Unsuitable { file: self.name.to_string(), cause: cause.to_string() }
    }
}

/// The first items say where data is, and can travel. The others carry data that only one reader could get at.
#[derive(Serialize, Deserialize)]
pub(crate) enum SplitItem {
    File {
        origin: Origin,
        location: Location,
        size: u64,
    },
    /// Whole records of a text file. It is alone in its split, and its file's earlier ranges are in those just before.
    Range {
        origin: Origin,
        location: Location,
        dialect: Arc<Dialect>,
        range: Range<u64>,
        splits_before: u32,
    },
    Note(Note),
    /// A small file from an archive.
    #[serde(skip)]
    Member {
        origin: Origin,
        bytes: Vec<u8>,
    },
    #[serde(skip)]
    Block {
        origin: Origin,
        dialect: Arc<Dialect>,
        block: Block,
    },
    /// Rows of a table that is not text, each with the cause if it is bad.
    #[serde(skip)]
    Rows {
        origin: Origin,
        format: Option<Format>,
        #[serde(skip)]
        encoding: Option<&'static str>,
        repairs: Repairs,
        rows: Vec<(Document, Result<(), String>)>,
    },
}

impl SplitItem {
    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        256 + match self {
            Self::Member { bytes, .. } | Self::Block { block: Block { bytes, .. }, .. } => bytes.capacity(),
            Self::Rows { rows, .. } => rows.iter().map(|(document, _)| document.bytes()).sum(),
            _ => 0,
        }
    }
}

/// Receives items.
pub(crate) type EachItem<'a> = dyn FnMut(SplitItem) -> Result + 'a;
