//! Classes of characters.

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup as Group};

fn is_in(group: Group, c: char) -> bool {
    group.contains(CodePointMapData::<GeneralCategory>::new().get(c))
}

/// Whether a character is a Chinese one.
pub fn is_han(c: char) -> bool {
    matches!(c, '\u{4e00}'..='\u{9fff}' | '\u{3400}'..='\u{4dbf}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// Letters that are written among Han characters, but that jieba leaves as words of their own.
pub(crate) fn is_han_sign(c: char) -> bool {
    matches!(c, '々' | '〇')
}

pub(crate) fn is_letter(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphabetic()
    } else {
        is_in(Group::Letter.union(Group::LetterNumber), c)
    }
}

/// The standard library's own test would change with the compiler, and so change the terms.
pub(crate) fn is_number(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_digit()
    } else {
        is_in(Group::Number, c)
    }
}

pub(crate) fn is_mark(c: char) -> bool {
    !c.is_ascii() && is_in(Group::Mark, c)
}

/// A letter or a decimal digit that is not Han. Words of other scripts are runs of these.
pub(crate) fn is_word_char(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphanumeric()
    } else {
        !is_han(c) && !is_han_sign(c) && (is_letter(c) || is_in(Group::DecimalNumber, c))
    }
}

/// A term needs a letter or a digit.
pub(crate) fn is_term(word: &str) -> bool {
    word.chars()
        .any(|c| is_han(c) || is_letter(c) || is_number(c))
}

/// One bit for each character of [`prose_len`], by its code point.
static PROSE: [u64; 1024] = {
    let mut bits = [0; 1024];
    let mut word = 0x4e00 / 64;
    while word < 0xa000 / 64 {
        bits[word] = u64::MAX;
        word += 1;
    }
    let marks = [
        '，', '。', '、', '“', '”', '《', '》', '「', '」', '【', '】', '—', '…',
    ];
    let mut i = 0;
    while i < marks.len() {
        bits[marks[i] as usize / 64] |= 1 << (marks[i] as usize % 64);
        i += 1;
    }
    bits
};

/// The length of the prose that `bytes` begins with: common Han characters and Chinese punctuation, three bytes each.
///
/// Normalization leaves prose as it is, so it is taken in long runs. The
/// punctuation is included because a run that ended at each comma would cost a mispredicted branch there.
#[inline]
pub(crate) fn prose_len(bytes: &[u8]) -> usize {
    let is_prose = |&[a, b, c]: &[u8; 3]| {
        let word = usize::from(a & 0x0f) << 6 | usize::from(b & 0x3f);
        (a >> 4 == 0xe) & (PROSE[word] >> (c & 0x3f) & 1 == 1)
    };
    3 * bytes
        .as_chunks()
        .0
        .iter()
        .take_while(|c| is_prose(c))
        .count()
}
