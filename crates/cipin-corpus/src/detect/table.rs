//! Whether a text is a table, and what parts its cells.

use super::header::{TITLE_ROWS, known_header};
use crate::decode::lines;
use crate::format::text::csv::{NO_DELIMITER, count_filled};
use crate::format::{Layout, Record};
use crate::{Error, Reader};

const DELIMITERS: [u8; 4] = *b",\t;|";

/// The first rows of a text, if it has this layout.
pub(super) struct FirstRows {
    pub layout: Layout,
    pub rows: Vec<Vec<String>>,
    /// Where each ends in the text.
    pub ends: Vec<usize>,
}

impl FirstRows {
    pub fn new(text: &str, layout: Layout, most: usize, reader: &Reader) -> Self {
        let (mut rows, mut ends) = (Vec::new(), Vec::new());
        // The error only stops the parser.
        let _ = layout.parse(text, reader, &mut |span, record| {
            if let Record::Row(cells) = record {
                rows.push(cells.iter().map(|cell| cell.to_string()).collect());
                ends.push(span.end);
            }
            if rows.len() < most {
                Ok(())
            } else {
                Err(Error::Stopped("enough".into()))
            }
        });
        Self { layout, rows, ends }
    }

    fn with_delimiter(text: &str, delimiter: u8, reader: &Reader) -> Self {
        Self::new(text, Layout::Table { delimiter }, TITLE_ROWS + 1, reader)
    }

    /// How many rows from this one on have so many cells.
    fn fitting(&self, from: usize, width: usize) -> usize {
        self.rows[from..]
            .iter()
            .filter(|row| row.len() == width)
            .count()
    }

    /// Whether nearly all the rows from this one on are as wide as it.
    fn are_even(&self, from: usize) -> bool {
        10 * self.fitting(from, self.rows[from].len()) >= 9 * (self.rows.len() - from)
    }
}

/// Whether a sample is the start of one line, with cells as short as the names of columns.
pub(super) fn is_wide_row(sample: &str) -> bool {
    let has_short_cells = |delimiter: u8| {
        sample
            .split(char::from(delimiter))
            .all(|cell| cell.len() < 100)
    };
    lines::filled(sample).nth(1).is_none() && DELIMITERS.into_iter().any(has_short_cells)
}

/// The layout of a text that has a header with a known name. Prose can begin `text, …`, so the rows must fit it.
pub(super) fn under_known_header(text: &str, reader: &Reader) -> Option<Layout> {
    let present = DELIMITERS
        .into_iter()
        .filter(|&delimiter| memchr::memchr(delimiter, text.as_bytes()).is_some());
    let is_table = |first: &FirstRows| {
        known_header(&first.rows, &reader.columns).is_some_and(|row| {
            let names = &first.rows[row];
            let known = names
                .iter()
                .filter(|name| reader.columns.is_known(name))
                .count();
            names.len() > 1 && (known > 1 || row + 1 < first.rows.len() && first.are_even(row))
        })
    };
    let mut tables = present.map(|delimiter| FirstRows::with_delimiter(text, delimiter, reader));
    tables.find(is_table).map(|first| first.layout)
}

/// Whether a text has rows of cells with tabs between them. Prose has commas, so those prove nothing.
pub(super) fn has_tabbed_rows(text: &str, reader: &Reader) -> bool {
    const LEAST_ROWS: usize = 5;
    const MOST_TITLES: usize = 3;
    if memchr::memchr_iter(b'\t', text.as_bytes()).count() < LEAST_ROWS {
        return false;
    }
    // A book may begin with a table of contents, so all the rows are asked.
    let all = FirstRows::new(text, Layout::Table { delimiter: b'\t' }, usize::MAX, reader);
    let titles = all
        .rows
        .iter()
        .take(MOST_TITLES)
        .take_while(|row| row.len() == 1)
        .count();
    let with_two_cells = all.rows.iter().filter(|row| count_filled(row) > 1).count();
    all.rows.len() >= titles + LEAST_ROWS
        && all.are_even(titles)
        && 2 * with_two_cells > all.rows.len()
}

/// The likeliest layout of a text that is known to be a table. Its name or the options suggest `preferred`.
pub(super) fn likeliest(text: &str, preferred: u8, reader: &Reader) -> Layout {
    let given = &reader.options.columns;
    let others = DELIMITERS.into_iter().filter(|&other| other != preferred);
    let mut likeliest = (0, preferred);
    for delimiter in [preferred].into_iter().chain(others) {
        let first = FirstRows::with_delimiter(text, delimiter, reader);
        let header = known_header(&first.rows, &reader.columns).filter(|_| given.is_empty());
        let width = match header {
            Some(row) => first.rows[row].len(),
            None if !given.is_empty() => given.len(),
            // The first row may be a title, so the width is the one that most rows have.
            None => first
                .rows
                .iter()
                .map(Vec::len)
                .max_by_key(|&width| first.fitting(0, width))
                .unwrap_or(1),
        };
        let score = match (header, width) {
            (Some(_), 2..) => return first.layout,
            (Some(_), _) => usize::MAX,
            (None, 2..) => 1 + 4 * first.fitting(0, width),
            (None, _) => 1 + first.fitting(0, width),
        };
        if score > likeliest.0 {
            likeliest = (score, if width == 1 { NO_DELIMITER } else { delimiter });
        }
    }
    Layout::Table {
        delimiter: likeliest.1,
    }
}
