//! Ranked terms.

use cipin_mapreduce::Runner;
use cipin_text::TermFilter;

use crate::query::labels::Labels;
use crate::query::ranking::Ranking;
use crate::{Error, Result, ResultFolder, TermCounts, parallel};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rank {
    /// Occurrences in all fields, unweighted.
    Count,
    /// Occurrences in the field of this name.
    Field(String),
    Df,
    Tf,
}

impl Rank {
    /// From the words a user gives. The default is `count`, or `tf` within a label.
    pub fn new(by: Option<&str>, field: Option<&str>, within_label: bool) -> Result<Self> {
        match (by, field) {
            (None | Some("count"), Some(field)) => Ok(Self::Field(field.into())),
            (Some(_), Some(_)) => {
                Err(Error::Usage("a field ranks by count alone: df and tf are of whole documents".into()))
            }
            (Some("df"), _) => Ok(Self::Df),
            (Some("tf"), _) => Ok(Self::Tf),
            (None, _) if within_label => Ok(Self::Tf),
            (None | Some("count"), _) => Ok(Self::Count),
            (Some(other), _) => Err(Error::Usage(format!("terms rank by count, df or tf, not by {other:?}"))),
        }
    }
}

/// Which terms to rank, and how.
#[derive(Clone, Debug)]
pub struct Top {
    pub n: usize,
    pub by: Rank,
    /// Rank within the documents of this label. Postings have no fields, so that is by tf or df, and gives no counts.
    pub label: Option<String>,
    pub filter: TermFilter,
    /// Leave out built-in stop words, single characters and numbers.
    pub content_words: bool,
}

impl Default for Top {
    fn default() -> Self {
        Self { n: 20, by: Rank::Count, label: None, filter: TermFilter::default(), content_words: false }
    }
}

type Keeps<'a> = dyn Fn(&str) -> bool + Sync + 'a;

/// A term's df, tf and counts.
type RankedTotals = Ranking<u64, (u64, u64, Vec<u64>)>;

impl ResultFolder {
    /// The highest terms first. Ties are broken by the term's bytes.
    pub fn top(&self, top: &Top) -> Result<Vec<TermCounts>> {
        let threads = Runner::default().threads;
        let content_words = top.content_words.then(|| self.content_words()).transpose()?;
        let keeps = |term: &str| top.filter.keeps(term) && content_words.iter().all(|words| words.contains(term));
        let parts = match &top.label {
            None => parallel::map(threads, self.parts(), |part| self.top_of_part(top, &keeps, part))?,
            Some(_) if !matches!(top.by, Rank::Df | Rank::Tf) => {
                return Err(Error::Usage(
                    "within a label, terms rank by tf or df: postings keep no counts or fields".into(),
                ));
            }
            Some(label) => {
                let labels = Labels::read(self)?;
                let label = labels.number(label)?;
                parallel::map(threads, self.parts(), |part| self.top_of_label(top, &keeps, part, &labels, label))?
            }
        };
        let best = parts.into_iter().fold(Ranking::new(top.n), Ranking::join).into_sorted();
        Ok(best.map(|(_, term, (df, tf, counts))| TermCounts { term, df, tf, counts }).collect())
    }

    fn top_of_part(&self, top: &Top, keeps: &Keeps, part: usize) -> Result<RankedTotals> {
        let field = if let Rank::Field(name) = &top.by { self.field(name)? } else { 0 };
        let (mut best, mut cursor) = (Ranking::new(top.n), self.term_cursor(part, None)?);
        while let Some(row) = cursor.next()? {
            let score = match top.by {
                Rank::Count => row.counts().sum(),
                Rank::Field(_) => row.count(field),
                Rank::Df => row.df(),
                Rank::Tf => row.tf(),
            };
            if score > 0 && best.admits(score, row.term) && keeps(row.term) {
                best.add(score, row.term, (row.df(), row.tf(), row.counts().collect()));
            }
        }
        Ok(best)
    }

    fn top_of_label(
        &self,
        top: &Top,
        keeps: &Keeps,
        part: usize,
        labels: &Labels,
        label: usize,
    ) -> Result<RankedTotals> {
        let mut best = Ranking::new(top.n);
        labels.each_term(self, part, |term, shares| {
            for (_, share) in shares.iter().filter(|(number, _)| *number == label) {
                let score = if top.by == Rank::Df { share.df } else { share.tf };
                if best.admits(score, term) && keeps(term) {
                    best.add(score, term, (share.df, share.tf, Vec::new()));
                }
            }
            Ok(())
        })?;
        Ok(best)
    }
}
