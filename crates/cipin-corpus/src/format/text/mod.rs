//! Formats that are text. Each finds the boundaries of records in bytes, and parses decoded blocks.

pub(crate) mod csv;
pub(crate) mod enclosure;
pub(crate) mod json;
pub(crate) mod json_tree;
pub(crate) mod mend;
pub(crate) mod pattern;
pub(crate) mod tagged;
pub(crate) mod xml;
pub(crate) mod xml_tree;
