//! Hadoop's SequenceFile: uncompressed, or compressed by record or by block.
//!
//! ```
//! use cipin_writable::Text;
//! use cipin_writable::seq::{Codec, Compression, Header, Reader, Writer};
//!
//! let mut writer = Writer::new(Vec::new(), Header::new::<Text, i32>(Compression::Block(Codec::Snappy)))?;
//! writer.write(&Text::from("熊猫"), &2)?;
//! let bytes = writer.finish()?;
//!
//! let mut reader = Reader::new(&bytes[..])?;
//! assert_eq!(reader.read::<Text, i32>()?, Some(("熊猫".into(), 2)));
//! assert_eq!(reader.read::<Text, i32>()?, None);
//! # Ok::<(), cipin_writable::Error>(())
//! ```
//!
//! The format has no end mark, so a file that is cut exactly between two records reads without an error.

mod codec;
mod header;
mod reader;
mod stream;
mod writer;

pub use codec::Codec;
pub use header::{Compression, Header};
pub use reader::Reader;
pub use writer::Writer;

/// The most bytes of one record, or of a block's keys or values, before or after decompression.
pub const MAX_RECORD_BYTES: usize = 256 << 20;

/// Where a record's length would be, this says that a sync marker follows.
const ESCAPE: i32 = -1;
