//! Lines, whether LF, CR LF, CR CR LF or a bare CR ends them. Neither byte is ever part of a GBK or Big5 character.

use std::ops::Range;

use memchr::{memchr_iter, memchr2};

fn is_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The line ends in `bytes`, which must not stop in the middle of one.
pub(crate) fn count(bytes: &[u8]) -> u64 {
    // A run of CRs belongs to the LF after it. Without one, each of them ends a line.
    let (mut bare, mut run_end) = (0, 0);
    for at in memchr_iter(b'\r', bytes) {
        if at >= run_end {
            run_end = at
                + bytes[at..]
                    .iter()
                    .take_while(|&&byte| byte == b'\r')
                    .count();
            bare += if bytes.get(run_end) == Some(&b'\n') {
                0
            } else {
                run_end - at
            };
        }
    }
    (memchr_iter(b'\n', bytes).count() + bare) as u64
}

/// Where the next line that is not empty begins, after the one that holds `from`.
pub(crate) fn next_start(bytes: &[u8], from: usize) -> Option<usize> {
    let end = from + memchr2(b'\n', b'\r', bytes.get(from..)?)?;
    Some(end + bytes[end..].iter().position(|byte| !is_end(byte))?)
}

/// The lines that are not blank.
pub(crate) fn filled(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]);
    let ranges = ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end));
    ranges
        .map(|range| (range.clone(), &text[range]))
        .filter(|(_, line)| !is_blank(line))
}

pub(crate) fn all(text: &str) -> impl Iterator<Item = &str> {
    text.split_terminator('\n')
        .flat_map(|line| line.trim_end_matches('\r').split('\r'))
}

/// Also padding: NUL, DOS's end-of-file mark, and the BOM of a file that was joined to another.
pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\0' | '\x1a' | '\u{feff}')
}

pub(crate) fn is_blank(text: &str) -> bool {
    text.chars().all(is_space)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_counts_once() {
        let text = "a\nb\r\nc\r\r\nd\r\re\r";
        assert_eq!(count(text.as_bytes()), 6);
        assert_eq!(
            filled(text).map(|(_, line)| line).collect::<String>(),
            "abcde"
        );
        assert_eq!(next_start(text.as_bytes(), 5), text.find('d'));
    }
}
