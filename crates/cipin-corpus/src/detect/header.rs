//! Finding the header among a table's first rows. Text tables and workbooks share it.

use super::prose::{Survey, amount, is_numeric};
use crate::format::text::csv::count_filled;
use crate::record::columns::{Columns, Role};
use crate::{Findings, Names, Problem, Reader};

/// How many rows may stand above the header.
pub(crate) const TITLE_ROWS: usize = 20;

/// A cell with a greater [`amount`] of prose is hardly a column's name.
const LONGEST_NAME: usize = 6;

/// A table's columns.
pub(crate) struct Header {
    pub names: Vec<String>,
    /// The rows that are no records: the header, if there is one, and any title above it.
    pub skipped: usize,
    pub findings: Findings,
}

impl Header {
    /// `rows` are the first that are not blank.
    pub fn find(rows: &[Vec<String>], reader: &Reader) -> Result<Self, Problem> {
        let (given, columns) = (&reader.options.columns, &reader.columns);
        if !given.is_empty() {
            return Self::with_names(given, 0, rows, columns);
        }
        if let Some(row) = known_header(rows, columns) {
            return Self::with_names(&rows[row], row + 1, rows, columns);
        }
        let mut widths: Vec<_> = rows.iter().map(|row| count_filled(row)).collect();
        widths.sort_unstable();
        let usual_width = widths.get(rows.len() / 2).copied().unwrap_or(0);
        // A header too may have only one name, but after the nameless index of pandas.
        let is_title = |row: &&Vec<String>| {
            usual_width > 1 && count_filled(row) == 1 && count_filled(&row[..1]) == 1
        };
        let first = rows.iter().take_while(is_title).count();
        // A stray delimiter in a row or two makes those rows malformed, and must not add a column.
        let mut lengths: Vec<_> = rows[first..].iter().map(Vec::len).collect();
        lengths.sort_unstable();
        let width = lengths
            .get(lengths.len().saturating_sub(1) * 9 / 10)
            .copied()
            .unwrap_or(0);
        let numbers: Vec<_> = (1..=width).map(|number| number.to_string()).collect();
        let Some((first_row, later)) = rows[first..].split_first() else {
            return Ok(Self {
                names: Vec::new(),
                skipped: 0,
                findings: Findings::default(),
            });
        };
        if is_header(first_row, later, &numbers) {
            return Self::with_names(first_row, first + 1, rows, columns);
        }

        let survey = Survey::of_rows(&numbers, rows);
        let findings = survey.findings(columns).ok();
        let no_body = || {
            columns
                .require(first_row)
                .err()
                .unwrap_or(Problem::NoBody(Names::of(first_row)))
        };
        let mut findings = findings.ok_or_else(|| Problem::NoHeader(no_body().into()))?;
        let mapping = findings.map(&numbers, columns)?;
        if reader.options.label.is_none() {
            findings.label = survey.label(&mapping);
            findings.roles.extend(
                findings
                    .label
                    .clone()
                    .map(|column| ("label".into(), column)),
            );
        }
        // If the first column is counted, a row that has only that is as likely a record as a title.
        let counts_first =
            |&(column, role): &(usize, Role)| column == 0 && matches!(role, Role::Field(_));
        let skipped = if mapping.iter().any(counts_first) {
            0
        } else {
            first
        };
        Ok(Self {
            names: numbers,
            skipped,
            findings,
        })
    }

    fn with_names(
        names: &[String],
        skipped: usize,
        rows: &[Vec<String>],
        columns: &Columns,
    ) -> Result<Self, Problem> {
        let mut names = names.to_vec();

        if columns.require(&names).is_err() {
            // Findings go by name, so a column that has none, or another's, is known by its number.
            for column in 0..names.len() {
                if names[column].trim().is_empty() || names[..column].contains(&names[column]) {
                    names[column] = (column + 1).to_string();
                }
            }
        }
        let findings = Survey::of_rows(&names, &rows[skipped..]).findings(columns)?;
        findings.map(&names, columns)?;
        Ok(Self {
            names,
            skipped,
            findings,
        })
    }
}

/// The first row with a known name, under nothing but shorter rows such as a title.
pub(crate) fn known_header(rows: &[Vec<String>], columns: &Columns) -> Option<usize> {
    let is_header = |&row: &usize| {
        let is_title = |above: &Vec<String>| count_filled(above) < count_filled(&rows[row]).max(2);
        // The user may name a column of a table without a header by its number, which a record may well hold too.
        let is_name = |cell: &String| {
            let is_record =
                || is_numeric(cell) && rows[row].iter().any(|other| amount(other) > LONGEST_NAME);
            columns.is_known(cell) && !is_record()
        };
        rows[row].iter().any(is_name) && rows[..row].iter().all(is_title)
    };
    let mut headers = (0..rows.len().min(TITLE_ROWS)).filter(is_header);
    headers
        .clone()
        .find(|&row| columns.require(&rows[row]).is_ok())
        .or(headers.next())
}

/// Whether a row without a known name is a header: it is unless it looks like the rows below it.
fn is_header(first: &[String], later: &[Vec<String>], numbers: &[String]) -> bool {
    let below = |column: usize| later.iter().filter_map(move |row| row.get(column));
    let filled = || {
        first
            .iter()
            .enumerate()
            .filter(|(_, cell)| !cell.trim().is_empty())
    };
    let holds_numbers =
        |column| 10 * below(column).filter(|cell| is_numeric(cell)).count() > 9 * later.len();
    if filled()
        .any(|(column, cell)| holds_numbers(column) && !cell.contains(|c: char| c.is_ascii_digit()))
    {
        return true;
    }
    let prose = Survey::of_rows(numbers, later).fullest().unwrap_or(0);
    let above_prose = first.get(prose).map_or("", |cell| cell.trim());
    // pandas names its columns 0, 1 and so on if it is given no names.
    let is_like_others = |(column, cell): (usize, &String)| {
        holds_numbers(column) || below(column).any(|other| other == cell)
    };
    if !is_numeric(above_prose) && filled().any(is_like_others) {
        return false;
    }
    let mean = below(prose).map(|cell| amount(cell)).sum::<usize>() / later.len().max(1);
    let has_punctuation = above_prose.contains(['，', '。', '！', '？', ',', '!', '?']);
    !has_punctuation && amount(above_prose) <= (mean / 2).min(LONGEST_NAME)
}
