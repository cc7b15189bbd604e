//! What a job reads: a corpus, word lists, or a result's tables.

pub(crate) mod documents;
pub(crate) mod rows;
pub(crate) mod word_lists;
