//! Documents from the files people have.
//!
//! A [`Corpus`] lists its inputs once. [`Corpus::splits`] cuts them into [`Split`]s, and a [`Reader`] turns any
//! split, on any thread or machine, into [`Document`]s and [`Note`]s for a [`Consumer`].
//!
//! ```text
//! inputs ─walk─▶ files ─plan─▶ splits ─unpack─▶ blocks ─decode─▶ text ─format─▶ records ─columns─▶ documents
//! ```

mod container;
mod decode;
mod detect;
mod error;
mod format;
mod list;
mod options;
mod record;
mod split;

pub use decode::encoding::Repairs;
pub use decode::plain::{read_lines, read_text};
pub use error::{Cause, Error, Rejected, Result};
pub use format::binary::parquet::ParquetFile;
pub use options::{Format, Options};
pub use record::document::{Document, Line, Note};
pub use split::Split;
pub use split::plan::{Corpus, Source};
pub use split::read::{Consumer, Reader};

/// The most bytes that one record may have.
const MAX_DOCUMENT_BYTES: usize = 64 << 20;

/// The most archives and compressed streams that may lie inside one another.
const MAX_NESTING: u8 = 8;
