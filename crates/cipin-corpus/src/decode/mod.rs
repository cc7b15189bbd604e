//! From a stream of bytes to text.

pub(crate) mod binary;
pub(crate) mod blocks;
pub(crate) mod encoding;
pub(crate) mod lines;
