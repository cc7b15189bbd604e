//! Compressed streams and archives.

pub(crate) mod archive;
