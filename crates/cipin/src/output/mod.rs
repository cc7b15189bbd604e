//! Files for other programs and for people.

pub(crate) mod export;
pub(crate) mod matrix;
pub(crate) mod new_file;
pub(crate) mod report;
pub(crate) mod wording;
