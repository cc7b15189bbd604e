//! The terms that say most about a document, or about a label.

use cipin_mapreduce::Runner;
use cipin_writable::{Double, Text};

use crate::query::labels::{Labels, keyness};
use crate::query::ranking::Ranking;
use crate::vectors::columns::Columns;
use crate::vectors::transpose::{Band, Transposition};
use crate::{Error, Pruning, Result, ResultFolder, parallel};

/// It is a twentieth of all Chinese text. Where some documents are short or empty, even its low IDF would rank it.
const NEVER: &str = "的";

#[derive(Clone)]
pub struct Keywords<'a> {
    /// How many for each document or label.
    pub n: usize,
    pub pruning: Pruning,
    /// Find this other text's keywords, with the result's own vocabulary and IDF. See [`ResultFolder::count_like`].
    pub text: Option<&'a ResultFolder>,
    pub runner: Runner,
}

impl Default for Keywords<'_> {
    fn default() -> Self {
        Self { n: 10, pruning: Pruning::default(), text: None, runner: Runner::default() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Keyword {
    pub term: Text,
    /// In the document, or summed over the label's.
    pub tf: u64,
    pub score: f64,
}

impl ResultFolder {
    /// Gives each document's doc, id and best terms by tf · ln(N/df). A term that is in every document is none,
    /// and nor is 的.
    pub fn keywords(
        &self,
        keywords: &Keywords,
        mut each: impl FnMut(u64, &str, &[Keyword]) -> Result + Send,
    ) -> Result {
        keywords.text.iter().try_for_each(|text| self.check_alike(text))?;
        let documents = self.manifest().documents;
        let columns =
            Columns::new(self, keywords.text, &keywords.pruning, |term, df| Ok(df < documents && term != NEVER))?;
        let choose = |band: Band| {
            let idfs: Vec<_> = band.terms.iter().map(|term| (documents as f64 / term.df as f64).ln()).collect();
            let (mut scores, mut chosen, mut ends) = (Vec::new(), Vec::new(), Vec::new());
            for (_, row) in band.rows() {
                // Positive floats sort as their bits do, and terms as their places do.
                scores.clear();
                scores
                    .extend(row.iter().map(|&(term, tf)| (!(f64::from(tf) * idfs[term as usize]).to_bits(), term, tf)));
                if scores.len() > keywords.n {
                    scores.select_nth_unstable(keywords.n);
                    scores.truncate(keywords.n);
                }
                scores.sort_unstable();
                let keyword = |&(bits, term, tf): &(u64, u32, u32)| Keyword {
                    term: band.terms[term as usize].term.clone(),
                    tf: tf.into(),
                    score: f64::from_bits(!bits),
                };
                chosen.extend(scores.iter().map(keyword));
                ends.push(chosen.len());
            }
            Ok((band.first, band.documents, chosen, ends))
        };
        let transposition = Transposition {
            text: keywords.text.unwrap_or(self),
            columns: &columns,
            with_terms: true,
            runner: &keywords.runner,
        };
        transposition.run(choose, |(first, documents, chosen, ends)| {
            let mut start = 0;
            (first..).zip(documents).zip(ends).try_for_each(|((doc, document), end)| {
                each(doc, &document.id, &chosen[std::mem::replace(&mut start, end)..end])
            })
        })
    }

    /// For each label, the terms whose tf is highest against that of all other documents, by log-likelihood.
    pub fn keywords_by_label(&self, keywords: &Keywords) -> Result<Vec<(String, Vec<Keyword>)>> {
        if keywords.text.is_some() {
            return Err(Error::Usage(
                "labels are compared within one result: count the new text to compare its labels".into(),
            ));
        }
        let labels = Labels::read(self)?;
        if labels.sizes.iter().filter(|size| size.df > 0).count() < 2 {
            return Err(Error::Incompatible(
                "there are no two labels to compare: count class folders, or name a column with --label".into(),
            ));
        }
        let columns = Columns::new(self, None, &keywords.pruning, |term, _| Ok(term != NEVER))?;
        let best = self.best_by_label(&labels, keywords.n, &keywords.runner, |part| {
            let mut column = columns.of_part(part);
            move |_| column().is_some()
        })?;
        Ok(labels.names.into_iter().zip(best).collect())
    }

    /// `filter` makes a test for one part, which is asked about each of its terms in order.
    pub(crate) fn best_by_label<F: FnMut(&str) -> bool>(
        &self,
        labels: &Labels,
        n: usize,
        runner: &Runner,
        filter: impl Fn(usize) -> F + Sync,
    ) -> Result<Vec<Vec<Keyword>>> {
        let (all, none) = (self.manifest().length(), vec![Ranking::new(n); labels.names.len()]);
        let parts = parallel::map(runner.workers(), self.parts(), |part| {
            let (mut best, mut keeps) = (none.clone(), filter(part));
            labels.each_term(self, part, |term, shares| {
                runner.progress.check()?;
                let tf: u64 = shares.iter().map(|(_, share)| share.tf).sum();
                let shares = if keeps(term) { shares } else { &[] };
                for &(label, share) in shares.iter().filter(|(label, _)| *label < labels.names.len()) {
                    let size = labels.sizes[label].tf;
                    match keyness([share.tf, size], [tf - share.tf, all - size]).map(Double) {
                        Some(score) if best[label].admits(score, term) => best[label].add(score, term, share.tf),
                        _ => {}
                    }
                }
                Ok(())
            })?;
            Ok(best)
        })?;
        let joined =
            parts.into_iter().fold(none, |all, part| all.into_iter().zip(part).map(|(a, b)| a.join(b)).collect());
        let keyword = |(score, term, tf): (Double, String, u64)| Keyword { term: term.into(), tf, score: score.0 };
        Ok(joined.into_iter().map(|best| best.into_sorted().map(keyword).collect()).collect())
    }
}
