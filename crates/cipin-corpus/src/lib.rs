//! Documents from the files people have.
//!
//! A [`Corpus`] lists its inputs once. [`Corpus::splits`] cuts them into [`Split`]s, and a [`Reader`] turns any
//! split, on any thread or machine, into [`Document`]s and [`Note`]s for a [`Consumer`].
//!
//! ```text
//! inputs ─walk─▶ files ─plan─▶ splits ─unpack─▶ blocks ─decode─▶ text ─format─▶ records ─columns─▶ documents
//! ```

mod archive;
mod blocks;
mod columns;
mod document;
mod encoding;
mod error;
mod format;
mod kinds;
mod lines;
mod names;
mod options;
mod piece;
mod plain;
mod plan;
mod reader;
mod rows;
mod sniff;
mod unpack;
mod walk;

pub use document::{Document, Line, Note};
pub use encoding::Repairs;
pub use error::{Cause, Error, Rejected, Result};
pub use format::parquet::ParquetFile;
pub use options::{Format, Options};
pub use piece::Split;
pub use plain::{read_lines, read_text};
pub use plan::{Corpus, Source};
pub use reader::{Consumer, Reader};

/// The most bytes that one record may have.
const MAX_DOCUMENT_BYTES: usize = 64 << 20;

/// The most archives and compressed streams that may lie inside one another.
const MAX_NESTING: u8 = 8;
