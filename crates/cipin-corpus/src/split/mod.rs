//! Splits: planning them, and reading one.

pub(crate) mod in_order;
mod out;
pub(crate) mod plan;
pub(crate) mod read;
pub(crate) mod unpack;

use std::ops::Range;
use std::sync::Arc;

use crate::list::origin::Origin;
use cipin_storage::{Location, Stamp};
use serde::{Deserialize, Serialize};

use crate::decode::blocks::Block;
use crate::format::Dialect;
use crate::{Document, Findings, Format, Notice, Problem, Repairs, Result};

/// One map task's share of a corpus. Splits in order give the documents in order.
#[derive(Default, Serialize, Deserialize)]
pub struct Split {
    /// Each with the bytes of input that it stands for.
    pub(crate) items: Vec<(SplitItem, u64)>,
    pub(crate) share_before: f64,
}

impl Split {
    /// About what share of the corpus's files comes before it, from 0 to 1.
    pub fn share_before(&self) -> f64 {
        self.share_before
    }
}

/// A part of a split. The first four kinds say where data is, so they can travel to another machine. The others
/// carry data that only one reader could get at.
#[derive(Serialize, Deserialize)]
pub(crate) enum SplitItem {
    File {
        origin: Origin,
        location: Location,
        /// As it was listed, so that all the files of a count are of one time.
        stamp: Stamp,
    },
    /// Whole records of a text file. It is alone in its split, and its file's earlier ranges are in those just before.
    Range {
        origin: Origin,
        location: Location,

        stamp: Stamp,
        dialect: Arc<Dialect>,
        range: Range<u64>,
        splits_before: u32,
    },
    /// Some row groups of a Parquet file.
    RowGroups {
        origin: Origin,
        location: Location,
        stamp: Stamp,
        groups: Range<usize>,
    },
    Notice(Notice),
    /// A small file from an archive.
    #[serde(skip)]
    Member {
        origin: Origin,
        bytes: Vec<u8>,
    },
    /// A whole PDF or Word file, for any thread to extract.
    #[serde(skip)]
    Document {
        origin: Origin,
        format: Format,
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
        findings: Findings,
        #[serde(skip)]
        encoding: Option<&'static str>,
        repairs: Repairs,
        rows: Vec<(Document, Result<(), Problem>)>,
    },
}

impl SplitItem {
    pub fn carries_data(&self) -> bool {
        !matches!(
            self,
            Self::File { .. } | Self::Range { .. } | Self::RowGroups { .. } | Self::Notice(_)
        )
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        256 + match self {
            Self::Member { bytes, .. }
            | Self::Document { bytes, .. }
            | Self::Block {
                block: Block { bytes, .. },
                ..
            } => bytes.capacity(),
            Self::Rows { rows, .. } => rows.iter().map(|(document, _)| document.bytes()).sum(),
            _ => 0,
        }
    }
}

/// Receives items.
pub(crate) type EachItem<'a> = dyn FnMut(SplitItem) -> Result + 'a;
