//! The terms that say most about a document, or about a label.

use cipin_mapreduce::{Runner, pool};
use cipin_writable::{Double, Text};

use super::column::Column;
use super::labels::{Labels, Share, keyness};
use super::ranking::Ranking;
use crate::result::check_alike;
use crate::vectors::columns::Columns;
use crate::vectors::transpose::{Band, Transposition, Wanted};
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

/// A term that sets a group of documents apart from all the others.
#[derive(Clone, Debug, PartialEq)]
pub struct Contrast {
    /// The term, its tf in the group, and its log-likelihood.
    pub keyword: Keyword,
    /// The group's side and the others'. A result of format 1 may not know them.
    pub sides: Option<[Side; 2]>,
}

/// How often a term occurs in some documents.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Side {
    /// Unweighted.
    pub count: u64,
    /// All the words of those documents.
    pub words: u64,
}

impl Side {
    /// Per 10,000 words.
    pub fn rate(self) -> f64 {
        10_000.0 * self.count as f64 / self.words.max(1) as f64
    }
}

impl Contrast {
    /// The binary logarithm of the ratio of the two rates. A count of 0 is taken as a half.
    pub fn log_ratio(&self) -> Option<f64> {
        let [own, others] = self
            .sides?
            .map(|side| (side.count as f64).max(0.5) / side.words.max(1) as f64);
        Some((own / others).log2())
    }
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
            wanted: Wanted::Tfs {
                columns: &columns,
                with_terms: true,
            },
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
        let keywords = |(label, best): (_, Vec<Contrast>)| {
            (
                label,
                best.into_iter().map(|contrast| contrast.keyword).collect(),
            )
        };
        Ok(self
            .contrast(result, Column::Label)?
            .into_iter()
            .map(keywords)
            .collect())
    }

    /// The same for each value of any column, such as `year` or a kept one, and with the counts on both sides.
    pub fn by(&self, result: &ResultFolder, column: &str) -> Result<Vec<(String, Vec<Contrast>)>> {
        self.contrast(result, Column::named(result, column)?)
    }

    fn contrast(
        &self,
        result: &ResultFolder,
        column: Column,
    ) -> Result<Vec<(String, Vec<Contrast>)>> {
        if self.text.is_some() {
            return Err(Usage::LabelsOfNewText.into());
        }
        let labels = Labels::read(result, column)?;
        if labels.sizes.iter().filter(|size| size.df > 0).count() < 2 {
            return Err(if column == Column::Label {
                Mismatch::FewLabels
            } else {
                Mismatch::FewGroups
            }
            .into());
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
) -> Result<Vec<Vec<Contrast>>> {
    let with_counts = labels.knows_words && result.manifest().knows_counts();
    let all_tfs = result.manifest().length();
    let empty = vec![Ranking::new(n); labels.names.len()];
    let rank_part = |part| -> Result<_> {
        let (mut best, mut keeps) = (empty.clone(), filter(part));
        labels.each_term(result, part, with_counts, |term, shares| {
            runner.progress.check()?;
            if !keeps(term) {
                return Ok(());
            }
            let (tf, count) = shares.iter().fold((0, 0), |(tf, count), (_, share)| {
                (tf + share.tf, count + share.count)
            });
            for &(label, share) in shares
                .iter()
                .filter(|(label, _)| *label < labels.names.len())
            {
                let size = labels.sizes[label].tf;
                let score = keyness([share.tf, size], [tf - share.tf, all_tfs - size]).map(Double);
                if let Some(score) = score.filter(|&score| best[label].admits(score, term)) {
                    best[label].add(score, term, (share.tf, share.count, count - share.count));
                }
            }
            Ok(())
        })?;
        Ok(best)
    };
    let parts = pool::map(runner.workers(), 0..result.parts(), rank_part)?;
    let joined = parts.into_iter().fold(empty, Ranking::join_each);
    let all_words: u64 = labels.sizes.iter().map(|size| size.count).sum();
    let contrasts = |(best, size): (Ranking<Double, (u64, u64, u64)>, &Share)| {
        let contrast = |(score, term, (tf, count, other_count)): (Double, String, _)| Contrast {
            keyword: Keyword {
                term: term.into(),
                tf,
                score: score.0,
            },
            sides: with_counts.then_some([
                Side {
                    count,
                    words: size.count,
                },
                Side {
                    count: other_count,
                    words: all_words - size.count,
                },
            ]),
        };
        best.into_sorted().map(contrast).collect()
    };
    Ok(joined
        .into_iter()
        .zip(&labels.sizes)
        .map(contrasts)
        .collect())
}
