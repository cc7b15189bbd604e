//! The file formats of a matrix.

pub(crate) mod libsvm;
pub(crate) mod npz;
pub(crate) mod parquet;
