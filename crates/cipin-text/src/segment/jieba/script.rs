//! Words outside Han text: those of other scripts, numbers, URLs and mail addresses.
//!
//! On ASCII this agrees with jieba-rs, which joins letters and digits across `.`, `_` and `-`, and keeps a last `%`.

use crate::chars::{is_letter, is_mark, is_word_char};

/// The length of the word that `text` begins with. Its first character must be a word character.
#[inline(always)]
pub(crate) fn word_len(text: &str) -> usize {
    let ascii = alphanumeric_len(text.as_bytes());
    match text.as_bytes()[ascii..] {
        [] | [b' ', ..] | [b',' | b'.', b' ', ..] => ascii,
        _ => longer_word_len(text),
    }
}

/// How many ASCII letters and digits `bytes` begins with.
///
/// A loop over the bytes would end in a mispredicted branch for each word, so this tests sixteen at once.
#[inline(always)]
fn alphanumeric_len(bytes: &[u8]) -> usize {
    if let Some(first) = bytes.first_chunk::<16>() {
        let others = first.map(|byte| u8::from(!byte.is_ascii_alphanumeric()));
        let len = u128::from_le_bytes(others).trailing_zeros() as usize / 8;
        if len < 16 {
            return len;
        }
    }
    bytes
        .iter()
        .take_while(|b| b.is_ascii_alphanumeric())
        .count()
}

#[inline(never)]
fn longer_word_len(text: &str) -> usize {
    let len = joined_len(text);
    let (word, rest) = text.split_at(len);
    let starts_with = |start: &str| {
        text.as_bytes()
            .get(..start.len())
            .is_some_and(|b| b.eq_ignore_ascii_case(start.as_bytes()))
    };
    if rest.starts_with("://") && word.is_ascii() || starts_with("www.") {
        return url_len(text).max(len);
    }
    if !rest.starts_with(['@', '+', '#', '&', '%']) {
        return len;
    }
    // These three are the words with symbols in jieba's dictionary.
    let is_whole = |symbol: &&str| {
        starts_with(symbol) && !text[symbol.len()..].starts_with(|c: char| c.is_ascii_alphabetic())
    };
    let symbol = ["c++", "c#", "at&t"]
        .into_iter()
        .find(is_whole)
        .map(str::len);
    symbol
        .or_else(|| mail_len(text))
        .unwrap_or(len + usize::from(rest.starts_with('%')))
}

/// Kana and Hangul are written up against Latin words with no space between.
fn script(c: char) -> u8 {
    match c {
        '\u{3040}'..='\u{30ff}' => 1,
        '\u{ac00}'..='\u{d7a3}' => 2,
        _ => 0,
    }
}

fn joined_len(text: &str) -> usize {
    let own = text.chars().next().map_or(0, script);
    let belongs = |c: char| is_word_char(c) && script(c) == own;
    let mut end = 0;
    loop {
        end += text[end..]
            .find(|c| !belongs(c) && !is_mark(c))
            .unwrap_or(text.len() - end);
        let (word, rest) = text.split_at(end);
        let joins = match rest.as_bytes().first() {
            Some(b'.' | b'_' | b'-') => rest[1..].starts_with(belongs),
            Some(b'\'') => {
                word.ends_with(is_letter) && rest[1..].starts_with(|c| belongs(c) && is_letter(c))
            }
            Some(b',') => groups_thousands(word.as_bytes(), &rest.as_bytes()[1..]),
            _ => false,
        };
        if !joins {
            return end;
        }
        end += 1;
    }
}

fn groups_thousands(before: &[u8], after: &[u8]) -> bool {
    let digits_before = before
        .iter()
        .rev()
        .take(4)
        .take_while(|b| b.is_ascii_digit())
        .count();
    let is_fraction = before[..before.len() - digits_before].ends_with(b".");
    (1..=3).contains(&digits_before)
        && !is_fraction
        && after
            .iter()
            .take(4)
            .take_while(|b| b.is_ascii_digit())
            .count()
            == 3
}

fn url_len(text: &str) -> usize {
    let mut open = 0u32;
    let belongs = |&byte: &u8| match byte {
        b'(' | b'[' => {
            open += 1;
            true
        }
        b')' | b']' => open.checked_sub(1).map(|left| open = left).is_some(),
        _ => byte.is_ascii_graphic() && !b"<>\"{}|\\^`".contains(&byte),
    };
    let len = text.bytes().take_while(belongs).count();
    text[..len]
        .trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '*', '(', '['])
        .len()
}

fn mail_len(text: &str) -> Option<usize> {
    // The standard's limits on both parts also keep this from rescanning a long run of symbols.
    let run = |text: &str, limit, symbols: &[u8]| {
        text.bytes()
            .take(limit)
            .take_while(|b| b.is_ascii_alphanumeric() || symbols.contains(b))
            .count()
    };
    let user = run(text, 64, b"._%+-");
    let host = text[user..].strip_prefix('@')?;
    let host = host[..run(host, 255, b".-")].trim_end_matches(['.', '-']);
    let (_, top_level) = host.rsplit_once('.')?;
    (top_level.len() >= 2 && top_level.bytes().all(|b| b.is_ascii_alphabetic()))
        .then_some(user + 1 + host.len())
}
