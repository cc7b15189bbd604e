//! Fonts that do not say which characters their shapes are. Their text comes out as symbols, such as `%"#&` for 2018.

use std::collections::HashMap;

use pdf_oxide::layout::TextSpan;

#[derive(Default)]
pub(super) struct Fonts {
    seen: HashMap<String, Seen>,
    /// The letters and digits of the pieces that were kept, and of those that were dropped.
    pub kept: usize,
    pub dropped: usize,
}

/// What one font has given so far.
#[derive(Default)]
struct Seen {
    characters: usize,
    odd: usize,
    /// A bit for each kind of odd character.
    kinds: u64,
}

impl Seen {
    /// A font that has set only "R&D" is not such a font, so it takes several kinds.
    fn is_unreadable(&self) -> bool {
        self.kinds.count_ones() >= 4 && 12 * self.odd > self.characters
    }
}

/// Such fonts number their shapes from `!` upwards, and then past ASCII. Real text has few of these characters.
fn is_odd(c: char) -> bool {
    matches!(c, '!'..='$' | '&' | '*' | '<' | '>' | '@' | '\\' | '^' | '\u{fffd}' | '\u{e000}'..='\u{f8ff}')
        || matches!(c, '\0'..='\u{1f}' | '\u{7f}'..='Þ' | '\u{2b0}'..='\u{2ff}')
            && !matches!(c, '·' | '°' | '×')
}

impl Fonts {
    /// Takes out a page's pieces whose font has given many odd characters.
    pub fn drop_unreadable(&mut self, pieces: &mut [TextSpan]) {
        for run in pieces.chunk_by(|a, b| a.font_name == b.font_name) {
            let seen = self.seen.entry(run[0].font_name.clone()).or_default();
            for c in run
                .iter()
                .flat_map(|piece| piece.text.chars())
                .filter(|c| !c.is_whitespace())
            {
                seen.characters += 1;
                seen.odd += usize::from(is_odd(c));
                seen.kinds |= u64::from(is_odd(c)) << (c as u32 % 64);
            }
        }
        for run in pieces.chunk_by_mut(|a, b| a.font_name == b.font_name) {
            let is_readable = !self.seen[&run[0].font_name].is_unreadable();
            for piece in run {
                let letters = piece.text.chars().filter(|c| c.is_alphanumeric()).count();
                // Chinese characters do not come out by accident.
                if is_readable || piece.text.contains(|c| ('一'..='鿿').contains(&c)) {
                    self.kept += letters;
                } else {
                    self.dropped += letters;
                    // What was there still parts the words around it.
                    piece.text = "…".into();
                }
            }
        }
    }
}
