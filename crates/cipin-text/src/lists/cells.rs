//! The cells of a line, and the words of a cell.

use crate::chars::{is_han, is_term};

/// The cells between tabs or, in a line that has none, between commas. A quoted cell may hold commas.
pub(super) fn split(line: &str) -> Vec<String> {
    let has_tab = line.contains('\t');
    // A stop list has lines such as `），` and `"`.
    if !has_tab && !is_term(line) {
        return vec![line.trim().into()];
    }
    let (mut cells, mut rest) = (Vec::new(), Some(line));
    while let Some(text) = rest {
        let (quoted, after) = unquote(text).unzip();
        let after = after.unwrap_or(text);
        let parts = |&(at, c): &(usize, char)| {
            if has_tab {
                c == '\t'
            } else {
                matches!(c, ',' | '，' | ';' | '；') && !groups_digits(after, at)
            }
        };
        let end = after.char_indices().find(parts);
        let bare = &after[..end.map_or(after.len(), |(at, _)| at)];
        cells.push((quoted.unwrap_or_default() + bare).trim().into());
        rest = end.map(|(at, c)| &after[at + c.len_utf8()..]);
    }
    cells
}

/// Whether a comma is that of a word such as `12,500` or `1,3-丁二烯`, and does not follow a row's number or a frequency.
fn groups_digits(text: &str, comma: usize) -> bool {
    let (before, after) = (&text.as_bytes()[..comma], &text.as_bytes()[comma + 1..]);
    let digits = after
        .iter()
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    let is_number = !before.is_empty() && before.iter().all(u8::is_ascii_digit);
    is_number && (digits == 3 && after.len() == 3 || digits > 0 && after.get(digits) == Some(&b'-'))
}

/// The text inside the quotes that a cell begins with, and what follows them.
fn unquote(text: &str) -> Option<(String, &str)> {
    let (mut inside, mut rest) = (
        String::new(),
        text.trim_start_matches(' ').strip_prefix('"')?,
    );
    loop {
        let (part, after) = rest.split_once('"')?;
        inside += part;
        let Some(more) = after.strip_prefix('"') else {
            return Some((inside, after));
        };
        inside.push('"');
        rest = more;
    }
}

/// The words between `、`, and between the spaces of Chinese words. `Visual Studio` and `云计算 5 n` are one each.
pub(super) fn words(cell: &str) -> impl Iterator<Item = &str> {
    let parts = cell.split(|c| c == '、' && is_term(cell));
    parts
        .flat_map(between_spaces)
        .map(str::trim)
        .filter(|word| !word.is_empty())
}

fn between_spaces(text: &str) -> Vec<&str> {
    let is_chinese = |part: &str| part.chars().all(is_han);
    if text
        .split_whitespace()
        .filter(|part| is_chinese(part))
        .nth(1)
        .is_none()
    {
        return vec![text];
    }
    let (mut words, mut start) = (Vec::new(), 0);
    for part in text.split_whitespace().filter(|part| is_chinese(part)) {
        let at = part.as_ptr().addr() - text.as_ptr().addr();
        words.extend([&text[start..at], part]);
        start = at + part.len();
    }
    words.push(&text[start..]);
    words
}
