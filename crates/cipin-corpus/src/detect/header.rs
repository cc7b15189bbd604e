//! Finding a table's header and delimiter.

use crate::format::Record;
use crate::format::text::csv::{self, NO_DELIMITER, count_filled};
use crate::record::columns::Columns;

/// How many rows may stand above the header.
pub(crate) const TITLE_ROWS: usize = 20;

/// Which of the first rows is the header: the first with a known name, under nothing but shorter rows such as a title.
pub(crate) fn header_row(rows: &[Vec<String>], columns: &Columns) -> Option<usize> {
    let is_header = |&row: &usize| {
        let is_title = |above: &Vec<String>| count_filled(above) < count_filled(&rows[row]).max(2);
        rows[row].iter().any(|cell| columns.is_known(cell)) && rows[..row].iter().all(is_title)
    };
    let mut headers = (0..rows.len().min(TITLE_ROWS)).filter(is_header);
    headers
        .clone()
        .find(|&row| columns.require(&rows[row]).is_ok())
        .or(headers.next())
}

/// The likeliest way to read a text as a table.
pub(crate) struct Header {
    pub delimiter: u8,
    pub names: Vec<String>,
    /// Where it ends in the text.
    pub end: usize,
    /// Whether it has a known name. If not, the first row stands in for it.
    pub is_found: bool,
    /// Whether the text is surely a table.
    pub is_sure: bool,
}

impl Header {
    /// `given` are the names of a table that has no header. `declared` is the delimiter that the file's name or
    /// `--format` suggests, if either says that it is a table.
    pub fn find(text: &str, declared: Option<u8>, given: &[String], columns: &Columns) -> Self {
        let preferred = declared.unwrap_or(b',');
        let others = [b',', b'\t', b';', b'|']
            .into_iter()
            .filter(|&other| other != preferred);
        let mut likeliest = (
            0,
            Self {
                delimiter: preferred,
                names: given.into(),
                end: 0,
                is_found: true,
                is_sure: false,
            },
        );
        for delimiter in [preferred].into_iter().chain(others) {
            let (rows, ends) = first_rows(text, delimiter);
            let found = header_row(&rows, columns).filter(|_| given.is_empty());
            let Some(first) = rows.get(found.unwrap_or(0)) else {
                continue;
            };
            let (names, end) = if given.is_empty() {
                (&first[..], ends[found.unwrap_or(0)])
            } else {
                (given, 0)
            };
            let fitting = rows.iter().filter(|row| row.len() == names.len()).count();
            // Prose can begin `text, …`, so in an undeclared table the row under the header must fit it too.
            let is_sure = found.is_some_and(|row| {
                let next_fits = rows
                    .get(row + 1)
                    .is_some_and(|next| next.len() == names.len());
                let all_known = names.iter().all(|name| columns.is_known(name));
                names.len() > 1
                    && (declared.is_some()
                        || all_known
                        || next_fits && fitting * 3 >= rows.len() * 2)
            });
            let delimiter = if names.len() == 1 {
                NO_DELIMITER
            } else {
                delimiter
            };
            let header = Self {
                delimiter,
                names: names.into(),
                end,
                is_found: found.is_some(),
                is_sure,
            };
            if is_sure {
                return header;
            }
            let score = if header.is_found {
                usize::MAX
            } else {
                1 + fitting * names.len().min(2).pow(2)
            };
            if score > likeliest.0 {
                likeliest = (score, header);
            }
        }
        likeliest.1
    }

    /// Refuses a header that lacks a column that is needed.
    pub fn check(&self, columns: &Columns) -> Result<(), crate::Problem> {
        match columns.map_header(&self.names) {
            Err(problem) if self.is_found && !self.names.is_empty() => Err(problem),
            Err(problem) if !self.names.is_empty() => Err(crate::Problem::NoHeader(problem.into())),
            _ => Ok(()),
        }
    }
}

/// The rows among which the header must be, and where each ends.
fn first_rows(text: &str, delimiter: u8) -> (Vec<Vec<String>>, Vec<usize>) {
    let (mut rows, mut ends) = (Vec::new(), Vec::new());
    // The error only stops the parser.
    let _ = csv::parse(text, delimiter, &mut |span, record| {
        if let Record::Row(cells) = record {
            rows.push(cells.iter().map(|cell| cell.to_string()).collect());
            ends.push(span.end);
        }
        if rows.len() > TITLE_ROWS {
            Err(crate::Error::Stopped("enough".into()))
        } else {
            Ok(())
        }
    });
    (rows, ends)
}
