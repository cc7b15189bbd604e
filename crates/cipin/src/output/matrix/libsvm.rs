//! LIBSVM's text format: a numeric label, and then `column:weight` pairs with columns from 1.

use std::io::Write;

use foldhash::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::output::new_file::NewFile;
use crate::query::labels::Labels;
use crate::vectors::MatrixRows;
use crate::vectors::transpose::Band;
use crate::{Matrix, Mismatch, Result};

pub(super) fn write(rows: &MatrixRows, labels: &LabelNumbers, file: &mut NewFile) -> Result {
    rows.stream(
        |band, matrix| Ok(render(band, &matrix, labels)),
        |text| Ok(file.write_all(&text)?),
    )
}

pub(super) fn render(band: &Band, matrix: &Matrix, labels: &LabelNumbers) -> Vec<u8> {
    let mut text = Vec::with_capacity(28 * matrix.data.len());
    let (mut whole, mut real) = (itoa::Buffer::new(), zmij::Buffer::new());
    for (document, (columns, weights)) in band.documents.iter().zip(matrix.rows()) {
        text.extend_from_slice(labels.of(document.label.as_deref()).as_bytes());
        for (column, &weight) in columns.iter().zip(weights) {
            text.push(b' ');
            text.extend_from_slice(whole.format(column + 1).as_bytes());
            text.push(b':');
            text.extend_from_slice(real.format_finite(weight).as_bytes());
        }
        text.push(b'\n');
    }
    text
}

/// The number that is written for each label.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct LabelNumbers {
    /// The labels in the order of their numbers. It is empty if they are numbers already.
    numbered: Vec<String>,
    numbers: HashMap<String, String>,
    unlabelled: String,
}

impl LabelNumbers {
    /// Writes the labels in the order of their numbers, and gives the file back if it is to be published.
    pub(super) fn list(&self, mut file: NewFile) -> Result<Option<NewFile>> {
        for name in &self.numbered {
            writeln!(file, "{}", name.replace(['\n', '\r'], " "))?;
        }
        // An earlier matrix's list must not stay beside this one, so it is emptied even if this one needs none.
        Ok((!self.numbered.is_empty() || file.replaces()).then_some(file))
    }

    pub(super) fn new(rows: &MatrixRows) -> Result<Self> {
        // The corpus's labels come first, so that a test set's numbers are its training set's.
        let mut names = Labels::names(rows.corpus)?;
        let own = names.len();
        if !std::ptr::eq(rows.corpus, rows.text) {
            let mut new = Labels::names(rows.text)?;
            new.retain(|name| names.binary_search(name).is_err());
            names.extend(new);
        }
        if are_distinct_numbers(&names) {
            let unlabelled = unused_number(&names);
            return Ok(Self {
                numbered: Vec::new(),
                numbers: HashMap::default(),
                unlabelled,
            });
        }
        if own > 0 && are_distinct_numbers(&names[..own]) {
            return Err(Mismatch::LabelNotNumber.into());
        }
        let numbers = names
            .iter()
            .zip(0..)
            .map(|(name, number): (_, u32)| (name.clone(), number.to_string()))
            .collect();
        Ok(Self {
            numbered: names,
            numbers,
            unlabelled: "-1".into(),
        })
    }

    fn of<'a>(&'a self, label: Option<&'a str>) -> &'a str {
        label.map_or(&self.unlabelled, |name| {
            self.numbers.get(name).map_or(name, String::as_str)
        })
    }
}

/// The number for documents without a label: 0 if there are no labels, and otherwise the first of -1, -2 and so on
/// that is no label. Spark reads only finite numbers.
fn unused_number(labels: &[String]) -> String {
    let taken: HashSet<_> = labels
        .iter()
        .filter_map(|label| label.parse().ok())
        .map(f64::to_bits)
        .collect();
    let mut candidates = (1..).map(|n: i32| -n);
    let unused = candidates.find(|&n| !taken.contains(&f64::from(n).to_bits()));
    unused
        .filter(|_| !labels.is_empty())
        .unwrap_or(0)
        .to_string()
}

/// Readers would take `1.1` and `1.10` for one class.
fn are_distinct_numbers(names: &[String]) -> bool {
    let numbers = names
        .iter()
        .filter_map(|name| name.parse::<f64>().ok())
        .filter(|number| number.is_finite());
    // Adding 0 turns -0 into 0.
    numbers
        .map(|number| (number + 0.0).to_bits())
        .collect::<HashSet<_>>()
        .len()
        == names.len()
}
