//! Ranked terms.

use crate::result::TermCursor;
use cipin_mapreduce::{Runner, pool};
use cipin_text::TermFilter;

use crate::query::column::Column;
use crate::query::labels::Labels;
use crate::query::ranking::Ranking;
use crate::{Result, ResultFolder, TermCounts, Usage};

/// What terms are ranked by.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rank {
    /// Occurrences in all fields, unweighted.
    Count,
    /// Occurrences in the field of this name.
    Field(String),
    /// The documents that hold the term.
    Df,
    /// Weighted occurrences.
    Tf,
}

impl Rank {
    /// From the words a user gives. The default is `count`, or `tf` within a label.
    pub fn new(by: Option<&str>, field: Option<&str>, within_label: bool) -> Result<Self> {
        match (by, field) {
            (None | Some("count"), Some(field)) => Ok(Self::Field(field.into())),
            (Some(_), Some(_)) => Err(Usage::RankInField.into()),
            (Some("df"), _) => Ok(Self::Df),
            (Some("tf"), _) => Ok(Self::Tf),
            (None, _) if within_label => Ok(Self::Tf),
            (None | Some("count"), _) => Ok(Self::Count),
            (Some(other), _) => Err(Usage::UnknownRank(other.into()).into()),
        }
    }
}

/// Which terms to rank, and how.
#[derive(Clone, Debug)]
pub struct Top {
    /// How many.
    pub n: usize,
    /// What to rank by.
    pub by: Rank,
    /// Rank within the documents of this label. Postings have no fields, so that is by tf or df, and gives no counts.
    pub label: Option<String>,
    /// Get one from [`ResultFolder::filter`].
    pub filter: TermFilter,
    /// Leave out built-in stop words, single characters and numbers.
    pub content_words: bool,
}

impl Default for Top {
    fn default() -> Self {
        Self {
            n: 20,
            by: Rank::Count,
            label: None,
            filter: TermFilter::default(),
            content_words: false,
        }
    }
}

type Keeps<'a> = dyn Fn(&str) -> bool + Sync + 'a;

/// A term's df, tf and counts.
type RankedTotals = Ranking<u64, (u64, u64, Vec<u64>)>;

impl Top {
    /// The highest terms first. Ties are broken by the term's bytes.
    pub fn run(&self, result: &ResultFolder) -> Result<Vec<TermCounts>> {
        let content_words = self
            .content_words
            .then(|| result.content_words())
            .transpose()?;
        let ranked = self.among(result, &|term| {
            content_words.iter().all(|words| words.contains(term))
        })?;
        Ok(ranked.into_iter().map(|(_, row)| row).collect())
    }

    /// The same among the terms that are wanted, each with what it was ranked by.
    pub(crate) fn among(
        &self,
        result: &ResultFolder,
        is_wanted: &Keeps,
    ) -> Result<Vec<(u64, TermCounts)>> {
        let (threads, parts) = (Runner::default().threads, 0..result.parts());
        let keeps = |term: &str| self.filter.keeps(term) && is_wanted(term);
        let rankings = match &self.label {
            None => pool::map(threads, parts, |part| self.of_part(result, part, &keeps))?,
            Some(_) if !matches!(self.by, Rank::Df | Rank::Tf) => {
                return Err(Usage::RankInLabel.into());
            }
            Some(label) => {
                let labels = Labels::read(result, Column::Label)?;
                let label = labels.number(label)?;
                pool::map(threads, parts, |part| {
                    self.of_label(result, part, &keeps, &labels, label)
                })?
            }
        };
        let best = rankings
            .into_iter()
            .fold(Ranking::new(self.n), Ranking::join)
            .into_sorted();
        Ok(best
            .map(|(score, term, (df, tf, counts))| {
                (
                    score,
                    TermCounts {
                        term,
                        df,
                        tf,
                        counts,
                    },
                )
            })
            .collect())
    }

    fn of_part(&self, result: &ResultFolder, part: usize, keeps: &Keeps) -> Result<RankedTotals> {
        let field = if let Rank::Field(name) = &self.by {
            result.field(name)?
        } else {
            0
        };
        let (mut best, mut cursor) = (Ranking::new(self.n), TermCursor::open(result, part, None)?);
        while let Some(row) = cursor.next()? {
            let score = match self.by {
                Rank::Count => row.counts().sum(),
                Rank::Field(_) => row.count(field),
                Rank::Df => row.df(),
                Rank::Tf => row.tf(),
            };
            if score > 0 && best.admits(score, row.term) && keeps(row.term) {
                best.add(
                    score,
                    row.term,
                    (row.df(), row.tf(), row.counts().collect()),
                );
            }
        }
        Ok(best)
    }

    fn of_label(
        &self,
        result: &ResultFolder,
        part: usize,
        keeps: &Keeps,
        labels: &Labels,
        label: usize,
    ) -> Result<RankedTotals> {
        let mut best = Ranking::new(self.n);
        labels.each_term(result, part, false, |term, shares| {
            for (_, share) in shares.iter().filter(|(number, _)| *number == label) {
                let score = if self.by == Rank::Df {
                    share.df
                } else {
                    share.tf
                };
                if best.admits(score, term) && keeps(term) {
                    best.add(score, term, (share.df, share.tf, Vec::new()));
                }
            }
            Ok(())
        })?;
        Ok(best)
    }
}
