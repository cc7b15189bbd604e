//! Finding the words in normalized text.

pub(crate) mod jieba;
pub(crate) mod simple;
pub(crate) mod tagged;
pub(crate) mod words;

use std::ops::Range;

use crate::Words;

/// Finds words. Implement it to count with another segmenter, and pass it to
/// [`Analyzer::with_segmenter`](crate::Analyzer::with_segmenter).
///
/// ```
/// use cipin_text::{Analyzer, Segmenter, Settings, Words};
///
/// struct Characters;
///
/// impl Segmenter for Characters {
///     fn cut(&self, text: &str, words: &mut Words) {
///         text.char_indices().for_each(|(at, c)| words.push(at..at + c.len_utf8(), ""));
///     }
/// }
///
/// let analyzer = Analyzer::with_segmenter(Settings::default(), "characters 1", Characters)?;
/// assert_eq!(analyzer.terms("ＡB，猫")?, ["a", "b", "猫"]);
/// # Ok::<(), cipin_text::Error>(())
/// ```
pub trait Segmenter: Send + Sync {
    /// Pushes the tokens of `text`, which is normalized, in order. Punctuation may be among them.
    fn cut(&self, text: &str, words: &mut Words);
}

/// The ranges between the spaces of normalized text.
fn between_spaces(text: &str) -> impl Iterator<Item = Range<usize>> {
    let ends = memchr::memchr_iter(b' ', text.as_bytes()).chain([text.len()]);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end))
}
