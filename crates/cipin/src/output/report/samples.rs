//! The titles of the documents where each common term's tf is highest.

use std::cmp::Reverse;

use cipin_mapreduce::{Best, Runner, pool};
use foldhash::HashMap;
use serde_json::{Value, json};

use crate::output::wording::clip;
use crate::result::each_postings_row;
use crate::{Lookup, Result, ResultFolder};

const SAMPLES: usize = 2;

/// A list of each term and its titles.
pub(super) fn titles(result: &ResultFolder, terms: &[String], runner: &Runner) -> Result<Value> {
    let places: HashMap<&str, usize> = terms.iter().map(String::as_str).zip(0..).collect();
    let parts = pool::map(runner.workers(), 0..result.parts(), |part| -> Result<_> {
        let mut best = HashMap::<usize, Best<(Reverse<i32>, i64)>>::default();
        each_postings_row(result, part, None, |row| {
            if let Some(&place) = places.get(row.term) {
                let falling_tfs = row.tfs.iter().copied().map(Reverse);
                best.entry(place)
                    .or_insert_with(|| Best::new(SAMPLES))
                    .extend(falling_tfs.zip(row.docs.iter().copied()));
            }
            Ok(runner.progress.check()?)
        })?;
        Ok(best)
    })?;
    let mut samples: Vec<_> = parts
        .into_iter()
        .flatten()
        .map(|(place, best)| (place, best.into_sorted()))
        .collect();
    samples.sort_unstable();

    let mut docs: Vec<_> = samples
        .iter()
        .flat_map(|(_, best)| best.iter().map(|&(_, doc)| doc))
        .collect();
    docs.sort_unstable();
    docs.dedup();
    let mut titles = HashMap::default();
    Lookup(result).select_documents(&docs, |place, row| {
        titles.extend((!row.title.is_empty()).then(|| (docs[place], clip(row.title, 40))));
        Ok(())
    })?;
    let entry = |(place, best): &(usize, Vec<(_, i64)>)| {
        json!([
            terms[*place],
            Vec::from_iter(best.iter().filter_map(|(_, doc)| titles.get(doc)))
        ])
    };
    Ok(samples.iter().map(entry).collect())
}
