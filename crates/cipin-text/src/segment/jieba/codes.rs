//! The segmenter's alphabet, and the ids of its words. The build script shares this file.
//!
//! Each Han character of a text becomes a code. A *gap* is what lies between Han characters and Chinese punctuation.
//! Its words are found by rule, and it gets a code for how it meets the Han text at each end.

use std::ops::RangeInclusive;

pub type Code = u16;

/// Follows the last code of a text. In the table of characters, it stands for those that have no code.
pub const END: Code = 0;
/// Chinese punctuation. It ends a clause.
pub const PUNCTUATION: Code = 1;
/// A gap that ends a clause, as a space does.
pub const GAP: Code = 2;
/// A gap that jieba takes for a part of the clause, as it does a number.
pub const JOINT: Code = 3;
/// A Han character so rare that no dictionary can hold it.
pub const RARE: Code = 4;
/// From here on are the Latin words that the dictionary joins to Han characters, as `T` in `T恤`.
pub const FIRST_LATIN: Code = 6;
/// From here on are [`COMMON_HAN`], the most frequent first.
pub const FIRST_HAN: Code = 64;
/// From here on are the other Han characters that have a code.
pub const FIRST_UNCOMMON: Code = FIRST_HAN + (0x9fd5 - 0x4e00 + 1);
/// How many codes there are.
pub const ALPHABET: usize = FIRST_HAN as usize + (0x4dbf - 0x3400 + 1) + (0x9fff - 0x4e00 + 1);

/// The characters that the HMM knows.
pub const COMMON_HAN: RangeInclusive<char> = '\u{4e00}'..='\u{9fd5}';

pub fn has_code(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}')
}

#[inline]
pub fn ends_clause(code: Code) -> bool {
    code <= GAP
}

// Each code below `FIRST_HAN` is also the id of the word that it makes by itself.

/// The id of no word at all.
pub const NOTHING: u32 = END as u32;
/// The id of a place that no n-gram crosses.
pub const STOP: u32 = PUNCTUATION as u32;
/// The id of any word that the HMM has guessed.
pub const GUESSED: u32 = 5;
/// From here on are the words with a Latin part. Their terms keep the text's own spelling of it.
pub const FIRST_MIXED: u32 = FIRST_HAN as u32;
/// From here on are the words of Han characters alone. Their ids are their terms' too.
pub const FIRST_PLAIN: u32 = 256;

/// The logarithm of a word's probability. jieba gives each character that it does not know a frequency of 1.
/// What ends a clause has no probability, and the route knows it by its infinite score.
pub fn score(id: usize, frequency: u32, log_total: f64, latin: &[impl AsRef<str>]) -> f64 {
    let letters = || {
        latin
            .get(id.checked_sub(FIRST_LATIN.into())?)
            .map(|word| word.as_ref().len())
    };
    match id as u32 {
        id if id != NOTHING && id <= GAP.into() => f64::INFINITY,
        NOTHING | FIRST_MIXED.. => f64::from(frequency).ln() - log_total,
        _ => letters().unwrap_or(1) as f64 * -log_total,
    }
}
