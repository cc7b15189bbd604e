//! The `standard` and `whitespace` segmenters.

use unicode_segmentation::UnicodeSegmentation;

use super::jieba::Dictionary;
use super::{Segmenter, Words, between_spaces};
use crate::chars::prose_len;

pub(crate) struct Whitespace;

impl Segmenter for Whitespace {
    fn cut(&self, text: &str, words: &mut Words) {
        between_spaces(text).for_each(|token| words.push(token, ""));
    }
}

/// Unicode's word boundaries, which fall around every Han character. Prose can therefore skip the general rules.
pub(crate) struct Standard(pub std::sync::Arc<Dictionary>);

impl Segmenter for Standard {
    fn cut(&self, text: &str, words: &mut Words) {
        let (bytes, mut at) = (text.as_bytes(), 0);
        while at < text.len() {
            let prose_end = at + prose_len(&bytes[at..]);
            // The ids are passed on between pushes, so a long run goes in pieces.
            for piece in (at..prose_end).step_by(3 << 10) {
                let ids = (piece..prose_end.min(piece + (3 << 10))).step_by(3);
                words.push_ids_until(
                    ids.map(|at| {
                        self.0
                            .character_id(text[at..].chars().next().unwrap_or_default())
                    }),
                    |_| false,
                );
            }
            let is_prose = |&at: &usize| {
                bytes[at] >= 0xe0 && prose_len(&bytes[at..(at + 3).min(bytes.len())]) > 0
            };
            let end = (prose_end..text.len()).find(is_prose).unwrap_or(text.len());
            at = prose_end;
            for (start, word) in text[prose_end..end].unicode_word_indices() {
                words.push(at..prose_end + start, "");
                at = prose_end + start + word.len();
                words.push(prose_end + start..at, "");
            }
            words.push(at..end, "");
            at = end;
        }
    }
}
