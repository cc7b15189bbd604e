//! Putting wrapped lines back together.

use super::line::Line;
use crate::format::text::mend::{self, Mending};

/// A column narrower than so many characters is more likely a list.
const NARROWEST: f32 = 7.0;

pub(super) fn join(pages: &[Vec<Line>]) -> String {
    let lines: Vec<_> = pages.iter().flatten().collect();
    let mut text = String::new();
    let mut is_open = false;
    for (place, line) in lines.iter().enumerate() {
        if is_open {
            append(&mut text, &line.text);
        } else {
            text += &line.text;
        }
        let around = &lines[place.saturating_sub(2)..lines.len().min(place + 3)];
        is_open = lines
            .get(place + 1)
            .is_some_and(|next| goes_on(line, next, around));
        if !is_open {
            text.push('\n');
        }
    }
    if mend::is_spaced(&text) {
        return Mending::CloseUp.apply(&text);
    }
    text
}

fn append(paragraph: &mut String, line: &str) {
    let is_hyphenated = paragraph
        .strip_suffix('-')
        .is_some_and(|word| word.ends_with(char::is_lowercase));
    if is_hyphenated && line.starts_with(char::is_lowercase) {
        paragraph.pop();
        paragraph.push_str(line);
    } else {
        mend::append_wrapped(paragraph, line);
    }
}

/// Whether a line ends only because its column does.
fn goes_on(line: &Line, next: &Line, around: &[&Line]) -> bool {
    // Some programs write vertical text as lines of one character.
    let is_one_character = |line: &Line| line.text.chars().count() == 1 && !line.text.is_ascii();
    if is_one_character(line) && is_one_character(next) {
        return !line.text.ends_with('。');
    }
    let is_same_size = |other: &Line| (other.size - line.size).abs() < 0.15 * line.size;
    let in_column = around.iter().filter(|other| {
        is_same_size(other)
            && !other.has_cells
            && (other.start - line.start).abs() < 3.0 * line.size
    });
    let column_end = in_column.map(|other| other.end).fold(line.end, f32::max);
    // Latin words and punctuation make the edge ragged.
    let room = (2.5 * line.size).max((column_end - line.start) / 8.0);
    is_same_size(next)
        && !line.has_cells
        && !next.has_cells
        && line.end - line.start >= NARROWEST * line.size
        && line.end + room > column_end
        && !line.text.ends_with(['。', '！', '？'])
}
