//! Kinds of terms that can be dropped. A term's spelling alone tells its kind, so a finished result can be filtered too.

use serde::{Deserialize, Serialize};

use crate::chars::{is_han, is_han_sign, is_letter, is_number};
use crate::markup::{is_mention, is_sticker};

/// A kind of term.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum TermKind {
    /// Digits without a letter, such as `3.5%`.
    Numbers,
    /// Latin letters, perhaps with digits, such as `iphone` and `5g`.
    Latin,
    /// Web and mail addresses.
    Urls,
    /// `@name`.
    Mentions,
    /// `[doge]`.
    Stickers,
}

impl TermKind {
    /// Every kind's name.
    pub const NAMES: &[&str] = <Self as strum::VariantNames>::VARIANTS;

    /// The kind of a word, if it has one.
    pub fn of(word: &str) -> Option<Self> {
        let is_mail = || {
            word.split_once('@')
                .is_some_and(|(user, host)| !user.is_empty() && host.contains('.'))
        };
        let is_latin = |c: char| c < '\u{250}' || matches!(c, '\u{1e00}'..='\u{1eff}');
        let mut letters = word
            .chars()
            .filter(|&c| is_han(c) || is_han_sign(c) || is_letter(c))
            .peekable();
        if is_sticker(word) {
            Some(Self::Stickers)
        } else if is_mention(word) {
            Some(Self::Mentions)
        } else if word.is_ascii()
            && (word.contains("://") || word.to_ascii_lowercase().starts_with("www.") || is_mail())
        {
            Some(Self::Urls)
        } else if letters.peek().is_none() {
            word.contains(is_number).then_some(Self::Numbers)
        } else {
            letters.all(is_latin).then_some(Self::Latin)
        }
    }
}
