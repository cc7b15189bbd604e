//! User words that the dictionary cannot hold: those with a character that is not Han.

use std::ops::Range;

use crate::finder::{Finder, keep_leftmost, stands_alone};
use crate::{Error, UserWord};

pub(super) struct OtherWords {
    words: Vec<UserWord>,
    pub finder: Finder,
}

impl OtherWords {
    pub fn new(words: Vec<UserWord>) -> Result<Option<Self>, Error> {
        let finder = Finder::new(&words.iter().map(|entry| &*entry.word).collect::<Vec<_>>())?;
        Ok(finder.map(|finder| Self { words, finder }))
    }

    /// The matches with their tags.
    pub fn find(&self, text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
        // All occurrences are needed, because a shorter one may stand where the longest would break a word.
        let mut found = self.finder.find_all(text);
        keep_leftmost(&mut found, |range, _| stands_alone(text, range));
        found.into_iter().map(|(range, word)| {
            (
                range,
                self.words[word].tag.as_deref().unwrap_or(UserWord::TAG),
            )
        })
    }
}
