//! Formats that a library reads. One thread reads such a file, and hands its rows out.

pub(crate) mod parquet;
pub(crate) mod seq;
pub(crate) mod workbook;
