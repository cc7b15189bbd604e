//! Records that the user describes: by a regular expression, or by what stands between the cells of a line.

use std::borrow::Cow;

use regex::Regex;

use crate::decode::lines;
use crate::detect::prose::{SENTENCE, amount};
use crate::format::text::csv::count_filled;
use crate::format::{Cell, Each, Record, Value};
use crate::{Problem, Result};

/// Each match is a record, and its named groups are the columns.
pub(crate) fn parse(text: &str, pattern: &Regex, each: &mut Each) -> Result {
    let (mut end, mut unmatched) = (0, 0);
    for groups in pattern.captures_iter(text) {
        let span = groups.get_match().range();
        if span.is_empty() {
            continue;
        }
        let cell = |name| Cell {
            name: Cow::Borrowed(name),
            value: Value::Text(groups.name(name).map_or("", |group| group.as_str()).into()),
        };
        let cells: Vec<_> = pattern.capture_names().flatten().map(cell).collect();
        unmatched += amount(&text[end..span.start]);
        end = span.end;
        each(span, Record::Named(&cells))?;
    }
    if end == 0 && !lines::is_blank(text) {
        return each(0..0, Record::Bad(Problem::NoMatch));
    }
    if unmatched + amount(&text[end..]) >= SENTENCE {
        each(
            end..end,
            Record::LeftOut("prose that the pattern does not match".into()),
        )?;
    }
    Ok(())
}

/// Each line is a row. Such files have no quotes.
pub(crate) fn parse_separated(text: &str, delimiter: &str, each: &mut Each) -> Result {
    lines::filled(text).try_for_each(|(span, line)| {
        let cells: Vec<_> = line.split(delimiter).map(Cow::from).collect();
        if count_filled(&cells) > 0 {
            each(span, Record::Row(&cells))
        } else {
            Ok(())
        }
    })
}
