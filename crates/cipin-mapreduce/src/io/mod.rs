//! Where a job's records come from, and where its results go.

pub(crate) mod files;
pub(crate) mod input;
pub(crate) mod output;
