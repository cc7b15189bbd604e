//! The words that set each label apart, or each value of another column.

use cipin_mapreduce::Runner;
use serde_json::{Value, json};

use crate::output::chart::cloud;
use crate::output::wording::clip;
use crate::query::column::Column;
use crate::query::keywords::best_by_label;
use crate::query::labels::Labels;
use crate::{Contrast, Error, Mismatch, Result, ResultFolder};

/// The largest groups are listed, and the largest of those get a cloud.
const LISTED_GROUPS: usize = 60;
const DRAWN_GROUPS: usize = 24;

const LISTED_WORDS: usize = 12;
const DRAWN_WORDS: usize = 40;

pub(super) fn section(
    result: &ResultFolder,
    by: Option<&str>,
    is_listed: &(dyn Fn(&str) -> bool + Sync),
    runner: &Runner,
) -> Result<Value> {
    let column = by.map_or(Ok(Column::Label), |name| Column::named(result, name))?;
    let name = by.map(|name| clip(name, 60));
    let labels = match Labels::read(result, column) {
        Err(Error::Incompatible(Mismatch::ManyLabels(_))) => {
            return Ok(json!({"by": name, "too_many": true}));
        }
        labels => labels?,
    };
    if labels.sizes.iter().filter(|size| size.df > 0).count() < 2 {
        return if by.is_some() {
            Err(Mismatch::FewGroups.into())
        } else {
            Ok(Value::Null)
        };
    }
    let mut largest: Vec<_> = (0..labels.names.len()).collect();
    largest.sort_by_key(|&label| std::cmp::Reverse(labels.sizes[label].df));
    largest.truncate(LISTED_GROUPS);
    let drawn: Vec<_> = largest.iter().copied().take(DRAWN_GROUPS).collect();
    largest.sort_unstable();

    let best = best_by_label(result, &labels, DRAWN_WORDS, runner, |_| is_listed)?;
    let group = |&label: &usize| {
        let count = |contrast: &Contrast| {
            contrast
                .sides
                .map_or(contrast.keyword.tf, |[own, _]| own.count)
        };
        let words: Vec<_> = best[label]
            .iter()
            .map(|contrast| (contrast.keyword.term.as_str(), count(contrast)))
            .collect();
        let name = clip(&labels.names[label], 60);
        json!({
            "name": name,
            "documents": labels.sizes[label].df,
            "words": Vec::from_iter(words.iter().take(LISTED_WORDS).map(|(word, _)| clip(word, 30))),
            "cloud": (drawn.contains(&label) && !words.is_empty()).then(|| cloud(&words, &name)),
        })
    };
    Ok(
        json!({"by": name, "total": labels.names.len(), "listed": Vec::from_iter(largest.iter().map(group))}),
    )
}
