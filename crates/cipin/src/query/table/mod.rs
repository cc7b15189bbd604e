//! How often some words occur, by document or by group.

mod groups;
mod measures;

use std::str::FromStr;

use cipin_mapreduce::Runner;

use self::groups::Groups;
use self::measures::Measures;
use super::column::Column;
use super::condition::Selection;
use crate::result::DocumentCursor;
use crate::vectors::transpose::{Band, Transposition, Wanted};
use crate::{Condition, Damage, DocumentRow, Error, Result, ResultFolder, Usage};

/// What a table's cells count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CellValue {
    /// Occurrences, unweighted.
    #[default]
    Count,
    /// Documents.
    Df,
}

impl FromStr for CellValue {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "count" => Ok(Self::Count),
            "df" => Ok(Self::Df),
            _ => Err(Usage::UnknownValue(name.into()).into()),
        }
    }
}

/// A table with a row for each document or group, and a column for each word or category.
#[derive(Clone, Default)]
pub struct Table {
    /// A column for each. `*` stands for any characters. Without any, the columns are the lexicon's categories.
    pub words: Vec<String>,
    /// A column for each of the lexicon's words, and not for each category.
    pub each_word: bool,
    /// The columns whose values make the groups. Without any, each document is a row.
    pub by: Vec<String>,
    /// What the cells count.
    pub value: CellValue,
    /// Give rates: per so many words or, for documents, per so many documents.
    pub per: Option<f64>,
    /// Take only the documents that meet all of these.
    pub conditions: Vec<Condition>,
    /// Its `memory` is the budget of the whole process.
    pub runner: Runner,
}

/// A table whose columns are known, and whose rows can be streamed.
pub struct TableRows<'a> {
    pub(crate) table: &'a Table,
    pub(crate) result: &'a ResultFolder,
    pub(crate) by: Vec<Column>,
    selection: Selection,
    measures: Measures,
}

/// A row of a [`Table`].
pub struct TableRow<'a> {
    /// The document's id, or the group's values. An empty one means that it has none.
    pub keys: &'a [String],
    /// 1 for a document.
    pub documents: u64,
    /// Their words, before filters and n-grams. A result of format 1 may not know.
    pub words: Option<u64>,
    /// For each word or category.
    pub counts: &'a [u64],
}

/// What stands in a table's cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// An id or a group's value.
    Text(&'a str),
    /// A count.
    Whole(u64),
    /// A rate.
    Rate(f64),
    /// No value, or the rate of nothing.
    Empty,
}

impl Table {
    /// Refuses a word that can be no term of the result, and a column or value that it lacks.
    pub fn rows<'a>(&'a self, result: &'a ResultFolder) -> Result<TableRows<'a>> {
        if self.per.is_some_and(|per| !(per > 0.0 && per.is_finite())) {
            return Err(Usage::Per.into());
        }
        let by = self
            .by
            .iter()
            .map(|name| Column::named(result, name))
            .collect::<Result<_>>()?;
        Ok(TableRows {
            table: self,
            result,
            by,
            selection: Selection::new(result, &self.conditions)?,
            measures: Measures::new(self, result)?,
        })
    }
}

impl TableRows<'_> {
    /// `id`, or the columns of `by` and `documents`; then `words`, and the words or categories.
    pub fn header(&self) -> Vec<String> {
        let own = if self.by.is_empty() {
            vec!["id".into()]
        } else {
            [&self.table.by[..], &["documents".into()]].concat()
        };
        let mut header = Vec::new();
        for name in own
            .into_iter()
            .chain(["words".into()])
            .chain(self.measures.names.iter().cloned())
        {
            // A word may itself be `words`, and most programs cannot read two columns of one name.
            let numbered = (2..).map(|number| format!("{name} ({number})"));
            header.extend(
                std::iter::once(name.clone())
                    .chain(numbered)
                    .find(|name| !header.contains(name)),
            );
        }
        header
    }

    /// How many of the first columns are text.
    pub fn keys(&self) -> usize {
        self.by.len().max(1)
    }

    /// The names of the words or categories.
    pub fn measures(&self) -> &[String] {
        &self.measures.names
    }

    /// The lexicon's words that the count's filters have dropped, and that are therefore in no column.
    pub fn dropped(&self) -> &[String] {
        &self.measures.dropped
    }

    /// A row's cells, under the [`header`](Self::header).
    pub fn cells<'r>(&self, row: &'r TableRow) -> impl Iterator<Item = Cell<'r>> + use<'r> {
        let keys = row.keys.iter().map(|key| {
            if key.is_empty() {
                Cell::Empty
            } else {
                Cell::Text(key)
            }
        });
        let documents = (!self.by.is_empty()).then_some(Cell::Whole(row.documents));
        let (per, total) = (
            self.table.per,
            if self.table.value == CellValue::Df {
                Some(row.documents)
            } else {
                row.words
            },
        );
        let measure = move |&count: &u64| match (per, total) {
            (None, _) => Cell::Whole(count),
            (Some(per), Some(total @ 1..)) => Cell::Rate(count as f64 * per / total as f64),
            _ => Cell::Empty,
        };
        keys.chain(documents)
            .chain([row.words.map_or(Cell::Empty, Cell::Whole)])
            .chain(row.counts.iter().map(measure))
    }

    /// Gives the rows in order: documents by doc, and groups by their values.
    pub fn each(&self, mut each: impl FnMut(&TableRow) -> Result + Send) -> Result {
        if !self.by.is_empty() {
            let mut groups = Groups::new(&self.by, self.measures.names.len(), &self.table.runner)?;
            self.each_document(|row, hits| groups.add(row, hits))?;
            return groups.each(each);
        }
        let mut counts = vec![0; self.measures.names.len()];
        self.each_document(|row, hits| {
            hits.iter()
                .for_each(|&(measure, count)| counts[measure] = count);
            each(&TableRow {
                keys: &[row.id.into()],
                documents: 1,
                words: row.words,
                counts: &counts,
            })?;
            hits.iter().for_each(|&(measure, _)| counts[measure] = 0);
            Ok(())
        })
    }

    /// Gives each chosen document with the cells that are not 0.
    fn each_document(
        &self,
        mut each: impl FnMut(&DocumentRow, &[(usize, u64)]) -> Result + Send,
    ) -> Result {
        let Self {
            table,
            result,
            selection,
            measures,
            ..
        } = self;
        let mut documents = DocumentCursor::open(result, 0..result.parts(), |_| true)?;
        let terms: Vec<_> = measures
            .terms
            .iter()
            .map(|(term, _)| term.as_str())
            .collect();
        let transposition = Transposition {
            text: result,
            wanted: Wanted::Terms {
                terms: &terms,
                with_counts: table.value == CellValue::Count,
            },
            runner: &table.runner,
        };
        let needs_words = table.per.is_some() && table.value == CellValue::Count;
        transposition.run(
            |band| Ok(self.hits(&band)),
            |(hits, ends)| {
                for (&start, &end) in [&0].into_iter().chain(&ends).zip(&ends) {
                    let row = documents.next()?.ok_or_else(|| {
                        Error::Damaged(result.location().join("documents"), Damage::Shape)
                    })?;
                    match selection.takes(&row) {
                        true if needs_words && row.words.is_none() => {
                            return Err(result.lacks("each document's number of words"));
                        }
                        true => each(&row, &hits[start..end])?,
                        false => {}
                    }
                }
                Ok(())
            },
        )
    }

    /// The cells of a band's documents that are not 0, end to end, and where each document's end.
    fn hits(&self, band: &Band) -> (Vec<(usize, u64)>, Vec<usize>) {
        let (mut hits, mut ends, mut sums) =
            (Vec::new(), Vec::new(), vec![0; self.measures.names.len()]);
        for (_, row) in band.rows() {
            let start = hits.len();
            for &(place, count) in row {
                for &measure in &self.measures.terms[band.terms[place as usize].column as usize].1 {
                    hits.extend((sums[measure] == 0).then_some((measure, 1)));
                    sums[measure] += u64::from(count);
                }
            }
            for (measure, value) in &mut hits[start..] {
                let sum = std::mem::take(&mut sums[*measure]);
                *value = if self.table.value == CellValue::Df {
                    1
                } else {
                    sum
                };
            }
            ends.push(hits.len());
        }
        (hits, ends)
    }
}
