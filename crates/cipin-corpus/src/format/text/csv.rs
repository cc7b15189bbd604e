//! CSV and TSV.
//!
//! A lenient CSV reader lets one stray quote swallow the rows after it without a word, and a strict one refuses the
//! raw TSV that corpora come in. So a quote opens a cell here only if a quote at a cell's end closes it.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2, memchr3};

use crate::decode::lines;
use crate::format::{Each, Record};
use crate::{MAX_DOCUMENT_BYTES, Problem, Result};

/// A table of one column has no delimiter, and its commas are text.
pub(crate) const NO_DELIMITER: u8 = b'\n';

/// In TSV, a quote that nothing closes within this many bytes is text.
const LONGEST_QUOTED_TSV: usize = 1 << 20;

enum Row {
    /// It ends here.
    Whole(usize),
    /// A quote is left open in the line that ends here.
    Broken(usize),
}

/// Finds the cells of the row at `at`, each with whether it is quoted. `None` means that more bytes could change that.
fn scan(
    bytes: &[u8],
    mut at: usize,
    delimiter: u8,
    is_all: bool,
    mut cell: impl FnMut(Range<usize>, bool),
) -> Option<Row> {
    let ends_cell = |at: usize| {
        bytes
            .get(at)
            .map_or(is_all, |&b| b == delimiter || b == b'\n' || b == b'\r')
    };
    let skip_spaces = |at: usize| at + bytes[at..].iter().take_while(|&&b| b == b' ').count();
    let or_end = |from: usize, found: Option<usize>| {
        found
            .map(|len| from + len)
            .or(is_all.then_some(bytes.len()))
    };
    loop {
        let open = skip_spaces(at);
        let mut end = None;
        if bytes.get(open) == Some(&b'"') {
            let limit = bytes.len().min(
                open + if delimiter == b'\t' {
                    LONGEST_QUOTED_TSV
                } else {
                    MAX_DOCUMENT_BYTES
                },
            );
            let close = closing_quote(&bytes[..limit], open + 1);
            if !is_all && close.map_or(limit, |close| skip_spaces(close + 1)) == bytes.len() {
                return None;
            }
            let line_end = || or_end(open, memchr2(b'\n', b'\r', &bytes[open..]));
            match close {
                Some(close) if ends_cell(skip_spaces(close + 1)) => {
                    cell(open + 1..close, true);
                    end = Some(skip_spaces(close + 1));
                }
                _ if delimiter == b'\t' => {}
                Some(close) if memchr2(b'\n', b'\r', &bytes[open..close]).is_none() => {}
                _ => return line_end().map(Row::Broken),
            }
        }
        let end = match end {
            Some(end) => end,
            None => or_end(at, memchr3(delimiter, b'\n', b'\r', &bytes[at..]))
                .inspect(|&end| cell(at..end, false))?,
        };
        if delimiter == NO_DELIMITER || bytes.get(end) != Some(&delimiter) {
            return Some(Row::Whole(end));
        }
        at = end + 1;
    }
}

/// The first quote that is not one of a doubled pair.
fn closing_quote(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr(b'"', &bytes[at..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

pub(crate) fn boundary(bytes: &[u8], from: usize, delimiter: u8) -> Option<usize> {
    let next_row = |&at: &usize| {
        let (Row::Whole(end) | Row::Broken(end)) = scan(bytes, at, delimiter, false, |_, _| {})?;
        lines::next_start(bytes, end)
    };
    std::iter::successors(next_row(&0), next_row).find(|&at| at >= from)
}

pub(crate) fn parse(text: &str, delimiter: u8, each: &mut Each) -> Result {
    let (mut start, mut cells) = (Some(0), Vec::<Cow<str>>::new());
    while let Some(at) = start {
        cells.clear();
        let row = scan(text.as_bytes(), at, delimiter, true, |cell, is_quoted| {
            let cell = &text[cell];
            let has_quotes = is_quoted && memchr(b'"', cell.as_bytes()).is_some();
            cells.push(if has_quotes {
                cell.replace("\"\"", "\"").into()
            } else {
                cell.into()
            });
        });
        let (end, record) = match row.expect("a whole text decides every row") {
            Row::Whole(end) if delimiter == b'\t' && hides_rows(&cells) => {
                (end, Record::Bad(Problem::HiddenRows))
            }
            Row::Whole(end) => (end, Record::Row(&cells)),
            Row::Broken(end) => (end, Record::Bad(Problem::OpenQuote)),
        };
        if !lines::is_blank(&text[at..end])
            && (matches!(record, Record::Bad(_)) || count_filled(&cells) > 0)
        {
            each(at..end, record)?;
        }
        start = lines::next_start(text.as_bytes(), end);
    }
    Ok(())
}

/// Whether a cell may really be two stray quotes in one column of raw TSV, and the rows between them.
fn hides_rows(cells: &[Cow<str>]) -> bool {
    let tabs = |line: &str| {
        if line.starts_with('\t') {
            0
        } else {
            line.matches('\t').count()
        }
    };
    // The first line would hold the columns after the quote's, and the last line those before it.
    cells.iter().enumerate().any(|(column, cell)| match column {
        0 => {
            cells.len() > 1
                && cell
                    .split_once('\n')
                    .is_some_and(|(first, _)| tabs(first) == cells.len() - 1)
        }
        _ => cell
            .rsplit_once('\n')
            .is_some_and(|(_, last)| tabs(last) == column),
    })
}

pub(crate) fn count_filled<S: AsRef<str>>(cells: &[S]) -> usize {
    cells
        .iter()
        .filter(|cell| !lines::is_blank(cell.as_ref()))
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str, delimiter: u8) -> Vec<String> {
        let mut rows = Vec::new();
        let mut add = |_, record: Record| {
            rows.push(if let Record::Row(cells) = record {
                cells.join("|")
            } else {
                "bad".into()
            });
            Ok(())
        };
        parse(text, delimiter, &mut add).unwrap();
        rows
    }

    #[test]
    fn a_quote_opens_a_cell_only_if_one_closes_it() {
        assert_eq!(
            rows("\"a,\n\"\"b\"\"\",c\n\"d\" e,f\n", b','),
            ["a,\n\"b\"|c", "\"d\" e|f"]
        );
        assert_eq!(rows("\"a,b\nc,d\n", b','), ["bad", "c|d"]);
        assert_eq!(rows("\"a\tb\nc\td\n", b'\t'), ["\"a|b", "c|d"]);
    }

    #[test]
    fn a_line_end_in_quotes_is_no_boundary() {
        assert_eq!(boundary(b"\"a\nb\",c\nd,e\n", 1, b','), Some(8));
        assert_eq!(boundary(b"\"a\nb,c\n", 1, b','), None);
    }
}
