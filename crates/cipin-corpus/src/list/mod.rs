//! The inputs, and the files that they hold.

pub(crate) mod folder;
pub(crate) mod names;
