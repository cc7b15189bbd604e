//! Finding the words in normalized text.

mod jieba;
mod script;
mod simple;
mod tagged;
mod user_words;

use std::ops::Range;
use std::sync::Arc;

use crate::chars::{is_han_token, is_term};
use crate::normalize::Normalizer;
use crate::terms::Span;
use crate::{Error, Kind, Settings};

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

/// Takes a [`Segmenter`]'s tokens.
pub struct Words<'a> {
    pub(crate) text: &'a str,
    /// Only the first `len` are words. The rest are room for more.
    pub(crate) spans: &'a mut Vec<Span>,
    pub(crate) len: usize,
    pub(crate) tags: &'a [String],
    /// Whether n-grams will be made, so that the places where they stop must be kept.
    pub(crate) joins: bool,
}

impl Words<'_> {
    /// Adds the token at these bytes of the text, with its part of speech or `""`. Only one with a letter or a digit
    /// becomes a word.
    pub fn push(&mut self, range: Range<usize>, tag: &str) {
        match &self.text[range.clone()] {
            word if is_term(word) => self.push_word(range, tag),
            "" | " " => {}
            _ => self.push_stop(),
        }
    }

    /// Adds a token that is known to have a letter or a digit.
    #[inline]
    pub(crate) fn push_word(&mut self, range: Range<usize>, tag: &str) {
        if self.tags.is_empty() || self.wants(tag) {
            self.push_span(Span::new(range))
        } else {
            self.push_stop()
        }
    }

    /// Adds tokens that are Han words or Chinese punctuation, each with its start and its tag, and returns how many
    /// there were.
    #[inline]
    pub(crate) fn push_prose<'t>(
        &mut self,
        tokens: impl Iterator<Item = (&'t [u8], usize, &'t str)>,
    ) -> usize {
        if self.joins || !self.tags.is_empty() {
            let push = |(word, start, tag): (&[u8], _, _)| match is_han_token(word) {
                true => self.push_word(start..start + word.len(), tag),
                false => self.push_stop(),
            };
            return tokens.map(push).count();
        }
        // One token in seven is punctuation. Writing it, to be overwritten, costs less than a branch on that.
        let (room, mut kept, mut seen) = (&mut self.spans[self.len..], 0, 0);
        for (word, start, _) in tokens {
            room[kept] = Span::new(start..start + word.len());
            kept += usize::from(is_han_token(word));
            seen += 1;
        }
        self.len += kept;
        seen
    }

    #[inline]
    fn push_span(&mut self, span: Span) {
        match self.spans.get_mut(self.len) {
            Some(room) => *room = span,
            None => self.spans.push(span),
        }
        self.len += 1;
    }

    /// Makes room for [`push_prose`](Self::push_prose) to take so many more tokens.
    pub(crate) fn reserve(&mut self, tokens: usize) {
        self.spans
            .resize(self.spans.len().max(self.len + tokens), Span::default());
    }

    /// Marks a place that no n-gram crosses.
    #[inline]
    pub(crate) fn push_stop(&mut self) {
        if self.joins {
            self.push_span(Span::default());
        }
    }

    fn wants(&self, tag: &str) -> bool {
        self.tags
            .iter()
            .any(|wanted| match wanted.strip_prefix('=') {
                Some(exact) => tag.eq_ignore_ascii_case(exact),
                None => tag
                    .get(..wanted.len())
                    .is_some_and(|start| start.eq_ignore_ascii_case(wanted)),
            })
    }
}

pub(crate) fn built_in(
    settings: &Settings,
    normalizer: &Normalizer,
) -> Result<Arc<dyn Segmenter>, Error> {
    Ok(match &settings.name {
        Kind::Jieba => Arc::new(jieba::Jieba::new(settings, normalizer)?),
        Kind::Standard => Arc::new(simple::Standard),
        Kind::Whitespace => Arc::new(simple::Whitespace),
        Kind::Tagged => Arc::new(tagged::Tagged),
        Kind::Custom(name) => {
            return Err(crate::SettingsError::NotBuiltIn(name.clone()).into());
        }
    })
}

/// The ranges between the spaces of normalized text.
fn between_spaces(text: &str) -> impl Iterator<Item = Range<usize>> {
    let ends = memchr::memchr_iter(b' ', text.as_bytes()).chain([text.len()]);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end))
}
