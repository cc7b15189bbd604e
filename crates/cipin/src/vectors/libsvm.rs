//! LIBSVM's text format: a numeric label, and then `column:weight` pairs with columns from 1.

use std::io::Write;

use foldhash::HashMap;

use super::Rows;
use crate::labels::Labels;
use crate::new_file::NewFile;
use crate::{Error, Result};

pub(super) fn write(rows: &Rows, file: &mut NewFile) -> Result<Vec<NewFile>> {
    // The corpus's labels come first, so that a test set's numbers are its training set's.
    let mut names = Labels::names(rows.corpus)?;
    let is_number = |name: &String| name.parse().is_ok_and(f64::is_finite);
    let own = names.len();
    let mut numbers: HashMap<String, usize> = names.iter().cloned().zip(0..).collect();
    for name in if std::ptr::eq(rows.corpus, rows.text) { Vec::new() } else { Labels::names(rows.text)? } {
        if !numbers.contains_key(&name) {
            numbers.insert(name.clone(), names.len());
            names.push(name);
        }
    }
    let are_numbers = names.iter().all(is_number);
    if own > 0 && !are_numbers && names[..own].iter().all(is_number) {
        return Err(Error::Incompatible(
            "the result's labels are numbers, but the new text has one that is not".into(),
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
    if are_numbers {
        return Ok(Vec::new());
    }
    let mut list = file.beside(".labels.txt")?;
    names.iter().try_for_each(|name| writeln!(list, "{}", name.replace(['\n', '\r'], " ")))?;
    Ok(vec![list])
}
