//! Finding a range of a changed text in the text that it was made from.

use std::ops::Range;

use crate::chars::is_mark;
use crate::normalize::Normalizer;

/// Where each piece of a new text came from.
#[derive(Default)]
pub(super) struct Origins {
    /// A range of the new text, and one of the old. If they are of one length, their bytes correspond.
    pieces: Vec<(Range<usize>, Range<usize>)>,
}

impl Origins {
    /// The next `len` bytes of the new text were made from `old`.
    pub fn push(&mut self, len: usize, old: Range<usize>) {
        let start = self.pieces.last().map_or(0, |(new, _)| new.end);
        if len > 0 {
            self.pieces.push((start..start + len, old));
        }
    }

    pub fn start_of(&self, at: usize) -> usize {
        let (new, old) = self.piece_at(at);
        if new.len() == old.len() {
            old.start + at - new.start
        } else {
            old.start
        }
    }

    /// The old range of a new one that is not empty.
    pub fn of(&self, range: Range<usize>) -> Range<usize> {
        let (new, old) = self.piece_at(range.end - 1);
        let end = if new.len() == old.len() {
            old.start + range.end - new.start
        } else {
            old.end
        };
        self.start_of(range.start)..end
    }

    fn piece_at(&self, at: usize) -> &(Range<usize>, Range<usize>) {
        &self.pieces[self
            .pieces
            .partition_point(|(new, _)| new.end <= at)
            .min(self.pieces.len() - 1)]
    }

    /// Goes through a text and its normalized form side by side.
    pub fn of_normalized(raw: &str, mut normalized: &str, normalizer: &Normalizer) -> Self {
        let (mut origins, mut at, mut buffer) = (Self::default(), 0, String::new());
        while at < raw.len() {
            let rest = &raw[at..];
            // A reference may stand for `&` itself, so that is not taken for unchanged.
            let same = rest
                .bytes()
                .zip(normalized.bytes())
                .take_while(|&(a, b)| a == b && a != b'&')
                .count();
            let (old_len, new_len) = match rest.floor_char_boundary(same) {
                0 => {
                    let unit = first_unit(rest, normalizer, &mut buffer);
                    (
                        unit.len(),
                        len_at_start(normalizer.apply(unit, &mut buffer), normalized),
                    )
                }
                same => (same, same),
            };
            origins.push(new_len, at..at + old_len);
            (at, normalized) = (at + old_len, &normalized[new_len..]);
        }
        origins.push(normalized.len(), raw.len()..raw.len());
        origins
    }
}

/// The start of `raw` that is normalized as one: a character reference, or a character with its marks.
fn first_unit<'a>(raw: &'a str, normalizer: &Normalizer, buffer: &mut String) -> &'a str {
    const LONGEST_REFERENCE: usize = 36;
    let mut ends = raw.char_indices().map(|(at, c)| (at + c.len_utf8(), c));
    if raw.starts_with(['&', '＆']) {
        let semicolon = ends
            .clone()
            .take(LONGEST_REFERENCE)
            .find(|(_, c)| matches!(c, ';' | '；'));
        // `&nbsp` needs no semicolon.
        for (end, _) in semicolon.into_iter().chain(ends.clone().nth(4)) {
            let has_one_sign = !raw[..end].chars().skip(1).any(|c| matches!(c, '&' | '＆'));
            let unit = normalizer.apply(&raw[..end], buffer);
            if has_one_sign && (unit == "&" || unit.chars().count() <= 2 && !unit.starts_with('&'))
            {
                return &raw[..end];
            }
        }
    }
    let combines = |c: char| is_mark(c) || matches!(c, '\u{1160}'..='\u{11ff}' | 'ﾞ' | 'ﾟ');
    let first = ends.next().map_or(0, |(end, _)| end);
    &raw[..ends
        .take_while(|&(_, c)| combines(c))
        .last()
        .map_or(first, |(end, _)| end)]
}

/// How many bytes at the start of `normalized` stand for a unit that, by itself, would become `alone`.
fn len_at_start(alone: &str, normalized: &str) -> usize {
    if normalized.starts_with(alone) {
        alone.len()
    } else if alone == " " {
        // It has joined the space before it.
        0
    } else if normalized
        .strip_prefix('，')
        .is_some_and(|rest| rest.starts_with(alone))
    {
        // This comma was put in to end a link.
        '，'.len_utf8() + alone.len()
    } else {
        // Its neighbours have made other characters of it, but as many.
        normalized
            .chars()
            .take(alone.chars().count())
            .map(char::len_utf8)
            .sum()
    }
}
