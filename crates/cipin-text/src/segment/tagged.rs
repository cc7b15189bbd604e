//! `word/tag` text, as the People's Daily corpus, ICTCLAS and NLPIR write it.

use std::ops::Range;

use super::{Segmenter, Words, between_spaces};

pub(super) struct Tagged;

impl Segmenter for Tagged {
    fn cut(&self, text: &str, words: &mut Words) {
        for Range { mut start, end } in between_spaces(text) {
            while start < end {
                let token = &text[start..end];
                let (word, tag, len) = first_token(token);
                let bare = strip_notes(&token[..word]);
                if !is_line_id(&token[..word]) {
                    words.push(start + bare.start..start + bare.end, tag);
                }
                start += len;
            }
        }
    }
}

/// The end of the first word, its tag, and the length of both. There is more only where spaces were left out.
fn first_token(token: &str) -> (usize, &str, usize) {
    for slash in memchr::memchr_iter(b'/', token.as_bytes()).filter(|&slash| slash > 0) {
        let tag = leading_tag(&token[slash + 1..]);
        let mut end = slash + 1 + tag.len();
        // A compound such as `[青藏/jb 高原/n]ns` closes with a tag of its own.
        if let Some(rest) = token[end..].strip_prefix(']') {
            let rest = rest.strip_prefix('/').unwrap_or(rest);
            end = token.len() - rest.len() + leading_tag(rest).len();
        }
        let is_last = end == token.len();
        let next_word_begins = || {
            let is_small = tag.len() <= 5 && !tag.bytes().skip(1).any(|b| b.is_ascii_uppercase());
            let after_han = !token[..slash].ends_with(|c: char| c.is_ascii());
            let begins_word = |c: char| match c {
                '0'..='9' | '[' => after_han,
                _ => !c.is_ascii() || c.is_ascii_punctuation() && token[end + 1..].starts_with('/'),
            };
            is_small && token[end..].starts_with(begins_word)
        };
        if !tag.is_empty() && (is_last || next_word_begins()) {
            return (slash, tag, end);
        }
    }
    (token.len(), "", token.len())
}

fn leading_tag(text: &str) -> &str {
    if !text.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return "";
    }
    let len = text.bytes().take_while(|&b| b.is_ascii_alphanumeric() || b == b'_').count();
    let tag = &text[..len];
    // Only NLPIR's `ude1` and its like end in a digit. In `于/p2008年/t` the digits begin the next word.
    let letters = tag.trim_end_matches(|c: char| c.is_ascii_digit());
    let keeps_digit = len == text.len() || text[len..].starts_with(']') || letters == "ude" && len == 4;
    if keeps_digit { tag } else { letters }
}

/// The word without a compound's opening bracket, or a pinyin note such as that of `上{shang5}`.
fn strip_notes(word: &str) -> Range<usize> {
    let start = usize::from(word.len() > 1 && word.starts_with('['));
    let note = word.strip_suffix('}').and_then(|word| word.rfind('{')).filter(|&brace| brace > start);
    start..note.unwrap_or(word.len())
}

/// The People's Daily begins each line with an id such as `19980127-09-003-006`.
fn is_line_id(word: &str) -> bool {
    word.len() == 19
        && word.bytes().enumerate().all(|(i, b)| if matches!(i, 8 | 11 | 15) { b == b'-' } else { b.is_ascii_digit() })
}
