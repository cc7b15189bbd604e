//! Documents from the files people have.
//!
//! A [`Corpus`] lists its inputs once. [`Corpus::splits`] cuts them into [`Split`]s, and a [`Reader`] turns any
//! split, on any thread or machine, into [`Document`]s and [`Note`]s for a [`Consumer`].
//!
//! ```text
//! list ─▶ container ─▶ decode ─▶ detect ─▶ split ─▶ format ─▶ record
//! ```

mod advice;
mod container;
mod decode;
mod detect;
mod error;
mod format;
mod list;
mod notice;
mod options;
mod plain;
mod problem;
mod reader;
mod record;
mod split;

pub use advice::{Advice, OptionValue};
pub use decode::encoding::Repairs;
pub use detect::findings::Findings;
pub use error::{Cause, Error, Rejected, Result};
pub use format::binary::parquet::{ParquetFile, rows_in_batch};
pub use list::Corpus;
pub use list::source::Source;
pub use notice::{FileRead, Note, Notice};
pub use options::{Format, Options, Precedent};
pub use plain::{Sheet, read_lines, read_text, read_workbook};
pub use problem::{Names, Problem};
pub use reader::Reader;
pub use record::date::{Date, Timezone};
pub use record::document::{Document, Line, unused_name};
pub use split::Split;
pub use split::in_order::{Item, read_in_order};
pub use split::plan::{Plan, SameSize};
pub use split::read::Consumer;

/// The most bytes that one record may have.
const MAX_DOCUMENT_BYTES: usize = 64 << 20;

/// The most archives and compressed streams that may lie inside one another.
const MAX_NESTING: u8 = 8;
