//! Which terms become columns.

use std::collections::BTreeMap;
use std::str::FromStr;

use cipin_text::TermFilter;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, Usage};

/// An inclusive bound on df.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Bound {
    /// A number of documents.
    Documents(u64),
    /// A share of all documents, from 0 to 1.
    Share(f64),
}

/// `5` is a count, and `0.5` a share.
impl FromStr for Bound {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let bound = text
            .parse()
            .map(Self::Documents)
            .or_else(|_| text.parse().map(Self::Share));
        bound.map_err(|_| Usage::NotABound(text.into()).into())
    }
}

impl Bound {
    /// Dividing df, and not multiplying the share, is what keeps 7 of 100 exactly at 0.07.
    fn compare(self, df: u64, documents: u64) -> std::cmp::Ordering {
        match self {
            Self::Documents(bound) => df.cmp(&bound),
            Self::Share(bound) => (df as f64 / documents as f64).total_cmp(&bound),
        }
    }
}

/// The default keeps every term.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pruning {
    /// The fewest documents that a term may be in.
    pub min_df: Option<Bound>,
    /// The most.
    pub max_df: Option<Bound>,
    /// The fewest occurrences, unweighted.
    pub min_count: u64,
    /// Of the terms that are left, keep those with the highest tf.
    pub max_terms: Option<u64>,
    /// Leave out a result's built-in stop words, single characters, numbers, stickers and mentions.
    pub content_words: bool,
    /// Get one from [`ResultFolder::filter`](crate::ResultFolder::filter).
    #[serde(skip)]
    pub filter: TermFilter,
}

/// What pruning needs to know of a term.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<'a> {
    pub term: &'a str,
    pub df: u64,
    pub count: u64,
    pub tf: u64,
}

/// Decides on terms one by one, without holding them.
pub(crate) struct Selector<'a> {
    pruning: &'a Pruning,
    documents: u64,
    /// The lowest tf that is kept, and how many terms with exactly that tf still may be.
    cutoff: (u64, u64),
}

impl<'a> Selector<'a> {
    /// `scan` gives every term. It is called only under [`Pruning::max_terms`].
    pub fn new(
        pruning: &'a Pruning,
        documents: u64,
        scan: impl FnOnce(&mut dyn FnMut(Candidate)) -> Result,
    ) -> Result<Self> {
        let as_documents = |bound| match bound {
            Bound::Documents(count) => Ok(count as f64),
            Bound::Share(share) if (0.0..=1.0).contains(&share) => Ok(share * documents as f64),
            Bound::Share(share) => Err(Usage::Share(share)),
        };
        if let (Some(min), Some(max)) = (
            pruning.min_df.map(as_documents).transpose()?,
            pruning.max_df.map(as_documents).transpose()?,
        ) && min > max + 1e-9
        {
            return Err(Usage::NoDfLeft(min, max).into());
        }
        let mut selector = Self {
            pruning,
            documents,
            cutoff: (0, u64::MAX),
        };
        if let Some(mut room) = pruning.max_terms {
            let mut terms_by_tf = BTreeMap::<u64, u64>::new();
            scan(&mut |term| {
                *terms_by_tf.entry(term.tf).or_default() +=
                    u64::from(selector.is_within_bounds(term))
            })?;
            for (tf, terms) in terms_by_tf.into_iter().rev() {
                if terms >= room {
                    selector.cutoff = (tf, room);
                    break;
                }
                room -= terms;
            }
        }
        Ok(selector)
    }

    fn is_within_bounds(
        &self,
        Candidate {
            term, df, count, ..
        }: Candidate,
    ) -> bool {
        let Pruning {
            min_df,
            max_df,
            min_count,
            filter,
            ..
        } = self.pruning;
        min_df.is_none_or(|min| min.compare(df, self.documents).is_ge())
            && max_df.is_none_or(|max| max.compare(df, self.documents).is_le())
            && count >= *min_count
            && filter.keeps(term)
    }

    /// Terms must come in the order of their bytes, since that breaks ties at the cutoff.
    pub fn keeps(&mut self, term: Candidate) -> bool {
        let (tf, room) = self.cutoff;
        let keeps = (term.tf > tf || term.tf == tf && room > 0) && self.is_within_bounds(term);
        self.cutoff.1 -= u64::from(keeps && term.tf == tf);
        keeps
    }
}
