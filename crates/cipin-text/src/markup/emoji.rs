//! Emoji, each with its skin tone and whatever else is joined to it.

use std::ops::Range;

use icu_properties::CodePointSetData;
use icu_properties::props::{Emoji, EmojiPresentation};
use unicode_segmentation::UnicodeSegmentation;

/// Asks for the picture of a character that is otherwise a plain symbol.
const AS_PICTURE: char = '\u{fe0f}';
const KEYCAP: char = '\u{20e3}';

/// The first emoji of a text.
pub(crate) fn find(text: &str) -> Option<Range<usize>> {
    // Chinese characters and punctuation, which are most of a text, begin with other bytes.
    let may_begin = |byte: u8| matches!(byte, 0xc2 | 0xe2 | 0xf0 | b'#' | b'*' | b'0'..=b'9');
    let start = text
        .bytes()
        .enumerate()
        .position(|(at, byte)| may_begin(byte) && is_at_start(&text[at..]))?;
    Some(start..start + text[start..].graphemes(true).next()?.len())
}

fn is_at_start(text: &str) -> bool {
    let mut characters = text.chars();
    let (first, second) = (characters.next().unwrap_or_default(), characters.next());
    match first {
        '\0'..='\x7f' => {
            second == Some(KEYCAP)
                || second == Some(AS_PICTURE) && characters.next() == Some(KEYCAP)
        }
        _ if !CodePointSetData::new::<Emoji>().contains(first) => false,
        // Before ☀ are signs such as © and ↔, which are pictures only if they ask to be.
        _ => {
            first >= '☀'
                || second == Some(AS_PICTURE)
                || CodePointSetData::new::<EmojiPresentation>().contains(first)
        }
    }
}

/// The term of a word that is one emoji. Keyboards differ in whether they ask for the picture, so that is left out.
pub(crate) fn spell(word: &str) -> Option<String> {
    let is_one = !word.is_empty() && is_at_start(word) && word.graphemes(true).nth(1).is_none();
    is_one.then(|| {
        if word.chars().count() == 2 && word < "☀" {
            word.into()
        } else {
            word.replace(AS_PICTURE, "")
        }
    })
}
