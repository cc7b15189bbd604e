//! What a job reads: a corpus, word lists, or a result's tables.

pub(crate) mod analyzers;
pub(crate) mod documents;
pub(crate) mod notes;
pub(crate) mod rows;
pub(crate) mod word_lists;
