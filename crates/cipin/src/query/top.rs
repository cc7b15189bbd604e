//! Ranked terms.

use cipin_mapreduce::{Runner, pool};
use cipin_text::TermFilter;

use crate::query::column::Column;
use crate::query::labels::{Labels, Share};
use crate::query::ranking::Ranking;
use crate::result::TermCursor;
use crate::{Error, Mismatch, Result, ResultFolder, Side, TermCounts, Usage};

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

    /// Sorts the words that a user gives to `by` into what to rank by and the column to group by.
    pub fn and_column(words: &[String]) -> Result<(Option<&str>, Option<&str>)> {
        let is_rank = |word: &&str| ["count", "df", "tf"].contains(word);
        let (ranks, columns): (Vec<_>, Vec<_>) =
            words.iter().map(String::as_str).partition(is_rank);
        match (&ranks[..], &columns[..]) {
            ([] | [_], [] | [_]) => Ok((ranks.first().copied(), columns.first().copied())),
            _ => Err(Usage::ManyRanks.into()),
        }
    }
}

/// A term within one group of documents.
#[derive(Clone, Debug, PartialEq)]
pub struct GroupTerm {
    /// The term.
    pub term: String,
    /// Its occurrences, unweighted.
    pub count: u64,
    /// The documents that hold it.
    pub df: u64,
    /// Its weighted occurrences.
    pub tf: u64,
    /// Its count per 10,000 of the group's words. A result of format 1 does not know those.
    pub rate: Option<f64>,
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
type Totals = (u64, u64, Vec<u64>);

type RankedTotals = Ranking<u64, Totals>;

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

    /// The highest terms for each value of a column, such as `month`. The documents without a value come last.
    pub fn by_group(
        &self,
        result: &ResultFolder,
        column: &str,
    ) -> Result<Vec<(Option<String>, Vec<GroupTerm>)>> {
        if self.label.is_some() || matches!(self.by, Rank::Field(_)) {
            return Err(Usage::RankInGroups.into());
        }
        let column = match Column::named(result, column) {
            Err(Error::Incompatible(Mismatch::NoSuchColumn(name, known))) => {
                return Err(Usage::NeitherRankNorColumn(name, known).into());
            }
            found => found?,
        };
        let groups = Labels::read(result, column)?;
        let content_words = self
            .content_words
            .then(|| result.content_words())
            .transpose()?;
        let keeps = |term: &str| {
            self.filter.keeps(term) && content_words.iter().all(|words| words.contains(term))
        };
        let rankings = self.of_groups(result, &keeps, &groups, true, |_| true)?;

        let terms = |(ranking, size): (RankedTotals, &Share)| {
            let term = |(_, term, (df, tf, counts)): (_, _, Totals)| {
                let count = counts[0];
                let rate = groups.knows_words.then(|| {
                    Side {
                        count,
                        words: size.count,
                    }
                    .rate()
                });
                GroupTerm {
                    term,
                    count,
                    df,
                    tf,
                    rate,
                }
            };
            ranking.into_sorted().map(term).collect::<Vec<_>>()
        };
        let names = groups.names.iter().cloned().map(Some).chain([None]);
        let all = names.zip(rankings.into_iter().zip(&groups.sizes).map(terms));
        Ok(all.filter(|(_, terms)| !terms.is_empty()).collect())
    }

    /// The highest of the terms that are wanted, each with what it was ranked by.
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
                self.of_groups(result, &keeps, &labels, false, |own| own == label)?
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

    /// A ranking for each group, which is empty unless the group is wanted.
    fn of_groups(
        &self,
        result: &ResultFolder,
        keeps: &Keeps,
        groups: &Labels,
        with_counts: bool,
        is_wanted: impl Fn(usize) -> bool + Sync,
    ) -> Result<Vec<RankedTotals>> {
        let empty = vec![Ranking::new(self.n); groups.sizes.len()];
        let rank_part = |part| -> Result<_> {
            let mut best = empty.clone();
            groups.each_term(result, part, with_counts, |term, shares| {
                for &(group, share) in shares.iter().filter(|(group, _)| is_wanted(*group)) {
                    let score = match self.by {
                        Rank::Df => share.df,
                        Rank::Tf => share.tf,
                        Rank::Count | Rank::Field(_) => share.count,
                    };
                    if best[group].admits(score, term) && keeps(term) {
                        let counts = Vec::from_iter(with_counts.then_some(share.count));
                        best[group].add(score, term, (share.df, share.tf, counts));
                    }
                }
                Ok(())
            })?;
            Ok(best)
        };
        let parts = pool::map(Runner::default().threads, 0..result.parts(), rank_part)?;
        Ok(parts.into_iter().fold(empty, Ranking::join_each))
    }
}
