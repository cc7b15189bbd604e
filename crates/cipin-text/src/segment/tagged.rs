//! The `tagged` segmenter.

use std::ops::Range;

use super::{Segmenter, Words, between_spaces};
use crate::tags::{LINE_ID_LEN, Token, article};

pub(crate) struct Tagged;

impl Segmenter for Tagged {
    fn cut(&self, text: &str, words: &mut Words) {
        for Range { mut start, end } in between_spaces(text) {
            while start < end {
                let Token { word, tag, len } = Token::first(&text[start..end]);
                let is_line_id = word.len() == LINE_ID_LEN && article(word.as_bytes()).is_some();
                if !is_line_id {
                    let bare = strip_notes(word);
                    words.push(start + bare.start..start + bare.end, tag);
                }
                start += len;
            }
        }
    }
}

/// The word without a compound's opening bracket, or a pinyin note such as that of `上{shang5}`.
fn strip_notes(word: &str) -> Range<usize> {
    let start = usize::from(word.len() > 1 && word.starts_with('['));
    let note = word
        .strip_suffix('}')
        .and_then(|word| word.rfind('{'))
        .filter(|&brace| brace > start);
    start..note.unwrap_or(word.len())
}
