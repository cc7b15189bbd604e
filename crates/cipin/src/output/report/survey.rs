//! One pass over the terms and one over the documents, in memory that does not grow with them.

use std::collections::BTreeMap;

use cipin_corpus::Options;
use cipin_mapreduce::Runner;
use cipin_text::{ContentWords, TermFilter};
use cipin_writable::Double;

use super::vocabulary::{Shown, Vocabulary};
use crate::query::labels::keyness;
use crate::query::ranking::Ranking;
use crate::{Cloud, Result, ResultFolder};

const LISTED_WORDS: usize = 20;

/// So many of the most frequent terms get sample titles, unless they are long.
const SAMPLED_TERMS: usize = 2000;
const LONGEST_SAMPLED: usize = 60;

/// How many things have each value.
pub(super) type Histogram = BTreeMap<u64, u64>;

/// Words by a score, each with its count.
pub(super) type WordList = Ranking<Double, u64>;

pub(super) struct Survey {
    /// For each of the fields that were asked for.
    pub by_field: Vec<WordList>,
    /// The words that titles favour most over bodies.
    pub typical_of_titles: WordList,
    pub cloud: Ranking<u64, ()>,
    pub sampled: Ranking<u64, ()>,
    pub vocabulary: Vocabulary,
    pub terms_by_count: Histogram,
    pub terms_by_df: Histogram,
    pub documents_by_length: Histogram,
}

impl Survey {
    pub fn take(
        result: &ResultFolder,
        fields: &[usize],
        filter: &TermFilter,
        content_words: &ContentWords,
        runner: &Runner,
    ) -> Result<Self> {
        let mut survey = Self {
            by_field: vec![Ranking::new(LISTED_WORDS); fields.len()],
            typical_of_titles: Ranking::new(LISTED_WORDS),
            cloud: Ranking::new(Cloud::default().0.n),
            sampled: Ranking::new(SAMPLED_TERMS),
            vocabulary: Vocabulary::new(),
            terms_by_count: Histogram::new(),
            terms_by_df: Histogram::new(),
            documents_by_length: Histogram::new(),
        };
        let totals =
            [Options::TITLE, Options::BODY].map(|field| result.manifest().fields[field].count);
        // With one field, its count is the term's.
        let columns = if fields.len() > 1 { fields } else { &[] };
        result.each_term(|row| {
            let (term, count) = (row.term, row.counts().sum());
            *survey.terms_by_count.entry(count).or_default() += 1;
            *survey.terms_by_df.entry(row.df()).or_default() += 1;

            let offer = |list: &mut WordList, score: f64, count| {
                if score > 0.0
                    && list.admits(Double(score), term)
                    && filter.keeps(term)
                    && content_words.contains(term)
                {
                    list.add(Double(score), term, count);
                }
            };
            for (list, &field) in survey.by_field.iter_mut().zip(fields) {
                offer(list, row.count(field) as f64, row.count(field));
            }
            // One appearance in a title shows nothing.
            if let title @ 2.. = row.count(Options::TITLE) {
                let score = keyness([title, totals[0]], [row.count(Options::BODY), totals[1]]);
                offer(&mut survey.typical_of_titles, score.unwrap_or(0.0), title);
            }

            if survey.cloud.admits(count, term)
                && filter.keeps(term)
                && Cloud::shows(content_words, term)
            {
                survey.cloud.add(count, term, ());
            }
            if survey.sampled.admits(count, term) && term.len() <= LONGEST_SAMPLED {
                survey.sampled.add(count, term, ());
            }
            survey
                .vocabulary
                .add(&row, columns, || match filter.keeps(term) {
                    false => Shown::WhenAsked,
                    true if content_words.contains(term) => Shown::AsContentWord,
                    true => Shown::InTable,
                });
            Ok(runner.progress.check()?)
        })?;
        result.each_document(|row| {
            *survey
                .documents_by_length
                .entry(row.words.unwrap_or(row.length))
                .or_default() += 1;
            Ok(())
        })?;
        Ok(survey)
    }
}
