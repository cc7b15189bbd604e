//! From a record's columns to a document.

pub(crate) mod builder;
pub(crate) mod columns;
pub(crate) mod completion;
pub(crate) mod date;
pub(crate) mod document;
pub(crate) mod path;
pub(crate) mod rows;
mod wiki;
