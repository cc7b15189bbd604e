//! What a job reads: a corpus, and word lists.

pub(crate) mod documents;
pub(crate) mod word_lists;
