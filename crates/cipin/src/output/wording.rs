//! Numbers and users' text, as every front end shows them to people.

use std::borrow::Cow;

/// `1,234,567`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

/// `1 file` or `2 files`.
pub fn plural(count: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(count),
        if count == 1 { "" } else { "s" }
    )
}

/// Whether a character acts instead of being seen: it gives orders to a terminal, breaks a line, or turns the text
/// after it around. Users' text must not do those things where it is shown.
pub fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A text without such characters, which would break a row or give orders to a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if may_have_invisible(text) && text.contains(is_invisible) {
        text.replace(is_invisible, " ").into()
    } else {
        text.into()
    }
}

/// Most text has none of the bytes that such characters begin with, and this test is far quicker than decoding it.
#[inline]
pub fn may_have_invisible(text: &str) -> bool {
    text.bytes().fold(false, |any, byte| {
        any | (byte < 0x20) | (byte == 0x7f) | (byte == 0xc2) | (byte == 0xd8) | (byte == 0xe2)
    })
}

/// The first characters of a text, without invisible ones.
pub(crate) fn clip(text: &str, most: usize) -> String {
    let mut clipped: String = text
        .chars()
        .take(most)
        .map(|c| if is_invisible(c) { ' ' } else { c })
        .collect();
    clipped.extend(text.chars().nth(most).map(|_| '…'));
    clipped
}
