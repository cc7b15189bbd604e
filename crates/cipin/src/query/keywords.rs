//! The terms that say most about a document, or about a label.

use cipin_mapreduce::{Runner, pool};
use cipin_writable::{Double, Text};

use super::labels::{Labels, keyness};
use super::ranking::Ranking;
use crate::result::check_alike;
use crate::vectors::columns::Columns;
use crate::vectors::transpose::{Band, Transposition};
use crate::{Mismatch, Pruning, Result, ResultFolder, Usage};

/// It is a twentieth of all Chinese text. Where some documents are short or empty, even its low IDF would rank it.
const NEVER: &str = "的";

/// Which keywords to find.
#[derive(Clone)]
pub struct Keywords<'a> {
    /// How many for each document or label.
    pub n: usize,
    /// Which terms may be keywords.
    pub pruning: Pruning,
    /// Find this other text's keywords, with the result's own vocabulary and IDF.
    /// See [`TemporaryResult::count_like`](crate::TemporaryResult::count_like).
    pub text: Option<&'a ResultFolder>,
    /// Its `memory` is the budget of the whole process.
    pub runner: Runner,
}

impl Default for Keywords<'_> {
    fn default() -> Self {
        Self {
            n: 10,
            pruning: Pruning::default(),
            text: None,
            runner: Runner::default(),
        }
    }
}

/// One of the best terms of a document or a label.
#[derive(Clone, Debug, PartialEq)]
pub struct Keyword {
    /// The term.
    pub term: Text,
    /// In the document, or summed over the label's.
    pub tf: u64,
    /// Higher is better.
    pub score: f64,
}

/// The keywords of a band's documents, end to end.
struct Chosen {
    first_doc: u64,
    /// Each document's id, and how many keywords it has.
    documents: Vec<(Text, usize)>,
    keywords: Vec<Keyword>,
}

impl Keywords<'_> {
    /// Gives each document's doc, id and best terms by tf · ln(N/df). A term that is in every document is none,
    /// and nor is 的.
    pub fn by_document(
        &self,
        result: &ResultFolder,
        mut each: impl FnMut(u64, &str, &[Keyword]) -> Result + Send,
    ) -> Result {
        self.text
            .iter()
            .try_for_each(|text| check_alike(result, text))?;
        let documents = result.manifest().documents;
        let columns = Columns::new(result, self.text, &self.pruning, |term, df| {
            Ok(df < documents && term != NEVER)
        })?;
        let pass_on = |chosen: Chosen| {
            let mut rest = &chosen.keywords[..];
            for (doc, (id, len)) in (chosen.first_doc..).zip(chosen.documents) {
                let own;
                (own, rest) = rest.split_at(len);
                each(doc, &id, own)?;
            }
            Ok(())
        };
        let text = self.text.unwrap_or(result);
        let transposition = Transposition {
            text,
            columns: &columns,
            with_terms: true,
            runner: &self.runner,
        };
        transposition.run(|band| Ok(self.choose(&band, documents)), pass_on)
    }

    fn choose(&self, band: &Band, documents: u64) -> Chosen {
        let idfs: Vec<_> = band
            .terms
            .iter()
            .map(|term| (documents as f64 / term.df as f64).ln())
            .collect();
        let mut chosen = Chosen {
            first_doc: band.first,
            documents: Vec::new(),
            keywords: Vec::new(),
        };
        let mut ranked = Vec::new();
        for (document, row) in band.rows() {
            // Positive floats sort as their bits do, so the inverted bits put the best first. A term's place in the
            // band breaks ties as its bytes would.
            let rank = |&(place, tf): &(u32, u32)| {
                (!(f64::from(tf) * idfs[place as usize]).to_bits(), place, tf)
            };
            ranked.clear();
            ranked.extend(row.iter().map(rank));
            if ranked.len() > self.n {
                ranked.select_nth_unstable(self.n);
                ranked.truncate(self.n);
            }
            ranked.sort_unstable();
            chosen.documents.push((document.id.clone(), ranked.len()));
            chosen
                .keywords
                .extend(ranked.iter().map(|&(inverted, place, tf)| Keyword {
                    term: band.terms[place as usize].term.clone(),
                    tf: tf.into(),
                    score: f64::from_bits(!inverted),
                }));
        }
        chosen
    }

    /// For each label, the terms whose tf is highest against that of all other documents, by log-likelihood.
    pub fn by_label(&self, result: &ResultFolder) -> Result<Vec<(String, Vec<Keyword>)>> {
        if self.text.is_some() {
            return Err(Usage::LabelsOfNewText.into());
        }
        let labels = Labels::read(result)?;
        if labels.sizes.iter().filter(|size| size.df > 0).count() < 2 {
            return Err(Mismatch::FewLabels.into());
        }
        let columns = Columns::new(result, None, &self.pruning, |term, _| Ok(term != NEVER))?;
        let best = best_by_label(result, &labels, self.n, &self.runner, |part| {
            let mut next_column = columns.of_part(part);
            move |_| next_column().is_some()
        })?;
        Ok(labels.names.into_iter().zip(best).collect())
    }
}

/// The `n` best terms of each label. `filter` makes a test for one part, which is asked about its terms in order.
pub(crate) fn best_by_label<F: FnMut(&str) -> bool>(
    result: &ResultFolder,
    labels: &Labels,
    n: usize,
    runner: &Runner,
    filter: impl Fn(usize) -> F + Sync,
) -> Result<Vec<Vec<Keyword>>> {
    let all_tfs = result.manifest().length();
    let empty = vec![Ranking::new(n); labels.names.len()];
    let rank_part = |part| -> Result<_> {
        let (mut best, mut keeps) = (empty.clone(), filter(part));
        labels.each_term(result, part, |term, shares| {
            runner.progress.check()?;
            if !keeps(term) {
                return Ok(());
            }
            let tf: u64 = shares.iter().map(|(_, share)| share.tf).sum();
            for &(label, share) in shares
                .iter()
                .filter(|(label, _)| *label < labels.names.len())
            {
                let size = labels.sizes[label].tf;
                let score = keyness([share.tf, size], [tf - share.tf, all_tfs - size]).map(Double);
                if let Some(score) = score.filter(|&score| best[label].admits(score, term)) {
                    best[label].add(score, term, share.tf);
                }
            }
            Ok(())
        })?;
        Ok(best)
    };
    let mut joined = empty.clone();
    for part in pool::map(runner.workers(), 0..result.parts(), rank_part)? {
        joined = joined
            .into_iter()
            .zip(part)
            .map(|(a, b)| a.join(b))
            .collect();
    }
    let keyword = |(score, term, tf): (Double, String, u64)| Keyword {
        term: term.into(),
        tf,
        score: score.0,
    };
    Ok(joined
        .into_iter()
        .map(|best| best.into_sorted().map(keyword).collect())
        .collect())
}
