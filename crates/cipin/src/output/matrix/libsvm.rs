//! LIBSVM's text format: a numeric label, and then `column:weight` pairs with columns from 1.

use std::io::Write;

use foldhash::{HashMap, HashSet};

use crate::output::new_file::NewFile;
use crate::query::labels::Labels;
use crate::vectors::Rows;
use crate::{Error, Result};

pub(crate) fn write(rows: &Rows, file: &mut NewFile) -> Result<Vec<NewFile>> {
    // The corpus's labels come first, so that a test set's numbers are its training set's.
    let mut names = Labels::names(rows.corpus)?;
    let own = names.len();
    let mut numbers: HashMap<String, usize> = names.iter().cloned().zip(0..).collect();
    for name in if std::ptr::eq(rows.corpus, rows.text) { Vec::new() } else { Labels::names(rows.text)? } {
        if !numbers.contains_key(&name) {
            numbers.insert(name.clone(), names.len());
            names.push(name);
        }
    }
    let are_numbers = are_distinct_numbers(&names);
    if own > 0 && !are_numbers && are_distinct_numbers(&names[..own]) {
        return Err(Error::Incompatible(
            "the result's labels are numbers, but the new text has one that is not, or that spells one differently"
                .into(),
        ));
    }
    let unlabelled = match names.iter().any(|name| are_numbers && name.parse() == Ok(-1.0)) {
        true => "nan",
        false if names.is_empty() => "0",
        false => "-1",
    };

    rows.stream(
        |band, matrix| {
            let mut text = Vec::with_capacity(28 * matrix.data.len());
            let (mut whole, mut real) = (itoa::Buffer::new(), zmij::Buffer::new());
            for (document, (columns, weights)) in band.documents.iter().zip(matrix.rows()) {
                let label =
                    document.label.as_deref().map(|name| if are_numbers { name } else { whole.format(numbers[name]) });
                text.extend_from_slice(label.unwrap_or(unlabelled).as_bytes());
                for (column, &weight) in columns.iter().zip(weights) {
                    text.push(b' ');
                    text.extend_from_slice(whole.format(column + 1).as_bytes());
                    text.push(b':');
                    text.extend_from_slice(real.format_finite(weight).as_bytes());
                }
                text.push(b'\n');
            }
            Ok(text)
        },
        |text| Ok(file.write_all(&text)?),
    )?;
    // An earlier matrix's list must not stay beside this one, so it is emptied.
    let mut list = file.beside(".labels.txt")?;
    if are_numbers && !list.replaces() {
        return Ok(Vec::new());
    }
    names.iter().filter(|_| !are_numbers).try_for_each(|name| writeln!(list, "{}", name.replace(['\n', '\r'], " ")))?;
    Ok(vec![list])
}

/// Readers would take `1.1` and `1.10` for one class.
fn are_distinct_numbers(names: &[String]) -> bool {
    let numbers = names.iter().filter_map(|name| name.parse::<f64>().ok()).filter(|number| number.is_finite());
    // Adding 0 turns -0 into 0.
    numbers.map(|number| (number + 0.0).to_bits()).collect::<HashSet<_>>().len() == names.len()
}
