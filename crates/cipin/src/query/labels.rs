//! Terms by label, or by the values of any other column.

use foldhash::HashMap;

use super::column::{Column, listing_order};
use crate::result::{Lists, each_counted_row};
use crate::{Error, Mismatch, Result, ResultFolder};

/// The most labels that the terms can be told apart by. More than this are ids, not classes.
const MAX_LABELS: usize = u16::MAX as usize;

/// Every document's label.
pub(crate) struct Labels {
    /// Sorted. The documents without a label have the number after the last.
    pub names: Vec<String>,
    /// By label number: the documents, the sum of their lengths, and their words if those are known.
    pub sizes: Vec<Share>,
    pub knows_words: bool,
    of_doc: Vec<u16>,
}

/// One label's share of a term or of the corpus.
#[derive(Clone, Copy, Default)]
pub(crate) struct Share {
    pub df: u64,
    pub tf: u64,
    /// Unweighted. It is 0 unless it was asked for.
    pub count: u64,
}

impl Labels {
    /// The distinct labels, sorted, without the cost of remembering each document's.
    pub fn names(result: &ResultFolder) -> Result<Vec<String>> {
        let mut names = std::collections::BTreeSet::<String>::new();
        result.each_document(|row| {
            names.extend(
                row.label
                    .filter(|label| !names.contains(*label))
                    .map(Into::into),
            );
            if names.len() > MAX_LABELS {
                Err(too_many())
            } else {
                Ok(())
            }
        })?;
        Ok(names.into_iter().collect())
    }

    pub fn read(result: &ResultFolder, column: Column) -> Result<Self> {
        let mut knows_words = true;
        let mut found: HashMap<String, u16> = HashMap::default();
        let mut sizes = vec![Share::default()];
        let mut of_doc = Vec::new();
        result.each_document(|row| {
            let number = match column.of(&row).map(|label| found.get(&*label).ok_or(label)) {
                None => 0,
                Some(Ok(&number)) => number,
                Some(Err(_)) if found.len() == MAX_LABELS => return Err(too_many()),
                Some(Err(label)) => {
                    found.insert(label.into(), sizes.len() as u16);
                    sizes.push(Share::default());
                    found.len() as u16
                }
            };
            let size = &mut sizes[usize::from(number)];
            *size = Share {
                df: size.df + 1,
                tf: size.tf + row.length,
                count: size.count + row.words.unwrap_or(0),
            };
            knows_words &= row.words.is_some();
            of_doc.push(number);
            Ok(())
        })?;

        // Labels were numbered as they came, with 0 for none. Now they get the numbers of their sorted order.
        let mut found: Vec<_> = found.into_iter().collect();
        found.sort_by(|(a, _), (b, _)| {
            if column == Column::Label {
                a.cmp(b)
            } else {
                listing_order(a, b)
            }
        });
        let order: Vec<_> = found
            .iter()
            .map(|&(_, number)| usize::from(number))
            .chain([0])
            .collect();
        let mut renumbered = vec![0; order.len()];
        order
            .iter()
            .zip(0..=u16::MAX)
            .for_each(|(&old, new)| renumbered[old] = new);
        of_doc
            .iter_mut()
            .for_each(|number| *number = renumbered[usize::from(*number)]);
        Ok(Self {
            names: found.into_iter().map(|(name, _)| name).collect(),
            sizes: order.iter().map(|&old| sizes[old]).collect(),
            knows_words,
            of_doc,
        })
    }

    /// Gives each term of a part with its share in each label that has it.
    pub fn each_term(
        &self,
        result: &ResultFolder,
        part: usize,
        with_counts: bool,
        mut each: impl FnMut(&str, &[(usize, Share)]) -> Result,
    ) -> Result {
        let (mut term, mut shares, mut present) = (
            String::new(),
            vec![Share::default(); self.sizes.len()],
            Vec::new(),
        );
        let mut end_term = |term: &str, shares: &mut [Share], present: &mut Vec<(usize, Share)>| {
            present
                .iter_mut()
                .for_each(|(label, share)| *share = std::mem::take(&mut shares[*label]));
            let done = if present.is_empty() {
                Ok(())
            } else {
                each(term, present)
            };
            present.clear();
            done
        };
        let lists = Lists {
            tfs: true,
            counts: with_counts,
            fields: false,
        };
        each_counted_row(result, part, None, lists, &mut |counted| {
            let row = counted.row;
            if row.is_first {
                end_term(&term, &mut shares, &mut present)?;
                row.term.clone_into(&mut term);
            }
            for (place, (&doc, &tf)) in row.docs.iter().zip(row.tfs).enumerate() {
                let label = usize::from(self.of_doc[doc as usize]);
                let share = &mut shares[label];
                if share.df == 0 {
                    present.push((label, *share));
                }
                *share = Share {
                    df: share.df + 1,
                    tf: share.tf + tf as u64,
                    count: share.count + counted.counts.get(place).map_or(0, |&count| count as u64),
                };
            }
            Ok(())
        })?;
        end_term(&term, &mut shares, &mut present)
    }

    pub fn number(&self, name: &str) -> Result<usize> {
        self.names
            .iter()
            .position(|known| known == name)
            .ok_or_else(|| {
                Mismatch::NoSuchLabel(name.into(), cipin_corpus::Names::of(&self.names)).into()
            })
    }
}

/// Dunning's log-likelihood that a term, seen `here` times among `all_here` and `there` times among `all_there`,
/// belongs more here. `None` if it is no more common here.
pub(crate) fn keyness([here, all_here]: [u64; 2], [there, all_there]: [u64; 2]) -> Option<f64> {
    let rate = (here + there) as f64 / (all_here + all_there) as f64;
    let part = |seen: u64, all: u64| {
        if seen == 0 {
            0.0
        } else {
            seen as f64 * (seen as f64 / (rate * all as f64)).ln()
        }
    };
    let is_more =
        u128::from(here) * u128::from(all_there) > u128::from(there) * u128::from(all_here);
    is_more.then(|| 2.0 * (part(here, all_here) + part(there, all_there)))
}

fn too_many() -> Error {
    Mismatch::ManyLabels(MAX_LABELS).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keyness_is_for_terms_that_are_more_common_here() {
        assert_eq!(keyness([10, 100], [100, 1000]), None);
        assert_eq!(keyness([1, 100], [100, 1000]), None);
        // Ten occurrences, all in one of two equal halves: 2 · 10 · ln 2.
        assert!((keyness([10, 100], [0, 100]).unwrap() - 20.0 * 2f64.ln()).abs() < 1e-9);
    }
}
