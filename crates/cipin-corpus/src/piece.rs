//! What a split is made of.

use std::ops::Range;
use std::sync::Arc;

use cipin_storage::Location;
use serde::{Deserialize, Serialize};

use crate::blocks::Block;
use crate::columns::{Builder, Columns};
use crate::format::Dialect;
use crate::{Document, Error, Format, Line, MAX_DOCUMENT_BYTES, Note, Repairs, Result};

/// One map task's share of a corpus. Splits in order give the documents in order.
#[derive(Default, Serialize, Deserialize)]
pub struct Split {
    /// Each with the bytes of input that it stands for.
    pub(crate) pieces: Vec<(Piece, u64)>,
}

/// Where a file came from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub input: usize,
    pub name: Arc<str>,
    /// The label that its folder gives it.
    pub label: Arc<str>,
    /// Whether the user named it, and it was not found in a folder or an archive.
    pub is_named: bool,
    /// The archives and compressed streams around it.
    pub depth: u8,
}

impl Origin {
    pub fn bad(&self, cause: impl ToString) -> Error {
        Error::Bad { file: self.name.to_string(), line: None, cause: cause.to_string() }
    }

    pub fn unsuitable(&self, cause: impl ToString) -> Error {
        Error::Unsuitable { file: self.name.to_string(), cause: cause.to_string() }
    }
}

/// The first pieces say where data is, and can travel. The others carry data that only one reader could get at.
#[derive(Serialize, Deserialize)]
pub(crate) enum Piece {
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
    /// Rows of a table that is not text, or the line and cause of a bad one.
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

impl Piece {
    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        256 + match self {
            Self::Member { bytes, .. } | Self::Block { block: Block { bytes, .. }, .. } => bytes.capacity(),
            Self::Rows { rows, .. } => rows.iter().map(|(document, _)| document.bytes()).sum(),
            _ => 0,
        }
    }
}

/// Receives pieces.
pub(crate) type Pieces<'a> = dyn FnMut(Piece) -> Result + 'a;

pub(crate) fn check_size(bytes: usize) -> Result<(), String> {
    if bytes <= MAX_DOCUMENT_BYTES {
        return Ok(());
    }
    Err(format!(
        "the document is over the limit of {} MiB: cut it up, or read each line as one with --format lines",
        MAX_DOCUMENT_BYTES >> 20
    ))
}

/// Gathers the documents of a table that is not text into pieces.
pub(crate) struct Rows<'a, 'p> {
    pub origin: &'a Origin,
    pub builder: Builder<'a>,
    /// For a format whose values are bytes.
    pub encoding: Option<&'static str>,
    pub repairs: Repairs,
    format: Option<Format>,
    pieces: &'a mut Pieces<'p>,
    rows: Vec<(Document, Result<(), String>)>,
    bytes: usize,
}

impl<'a, 'p> Rows<'a, 'p> {
    /// Runs `read`. The rows that it pushed go out even if it then fails.
    pub fn gather(
        origin: &'a Origin,
        format: Option<Format>,
        columns: &'a Columns,
        pieces: &'a mut Pieces<'p>,
        read: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        let mut rows = Self {
            origin,
            builder: Builder::new(columns),
            encoding: None,
            repairs: Repairs::default(),
            format,
            pieces,
            rows: Vec::new(),
            bytes: 0,
        };
        rows.builder.document.source = origin.name.clone();
        let done = read(&mut rows);
        if done.is_ok() || !rows.rows.is_empty() {
            rows.flush()?;
        }
        done
    }

    /// Adds the builder's document as row `number`, or the reason why it could not be built.
    pub fn push(&mut self, number: u64, built: Result<(), String>) -> Result {
        let document = Document { line: Some(Line { number, splits_before: 0 }), ..self.builder.document.clone() };
        self.bytes += document.bytes();
        let built = built.and(check_size(document.fields.iter().map(String::len).sum()));
        self.rows.push((document, built));
        if self.bytes > 128 << 10 { self.flush() } else { Ok(()) }
    }

    pub fn note(&mut self, note: Note) -> Result {
        self.flush()?;
        (self.pieces)(Piece::Note(note))
    }

    fn flush(&mut self) -> Result {
        self.bytes = 0;
        (self.pieces)(Piece::Rows {
            origin: self.origin.clone(),
            format: self.format,
            encoding: self.encoding,
            repairs: std::mem::take(&mut self.repairs),
            rows: std::mem::take(&mut self.rows),
        })
    }
}
