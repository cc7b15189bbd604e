//! Reading what the report shows from the tables, in memory that does not grow with them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::result::each_postings_row;
use cipin_corpus::Options;
use cipin_mapreduce::{Runner, pool};
use cipin_text::TermFilter;
use cipin_writable::Double;
use foldhash::HashMap;

use super::{LISTED_WORDS, TABLE_TERMS, clip, short_path};
use crate::query::labels::keyness;
use crate::query::ranking::Ranking;
use crate::{Lookup, Result, ResultFolder};

const SAMPLES: usize = 3;

/// How many things have each value.
pub(super) type Histogram = BTreeMap<u64, u64>;

pub(super) struct Ranked {
    pub term: String,
    pub count: u64,
    pub score: f64,
}

pub(super) struct TableRow {
    pub term: String,
    pub df: u64,
    pub counts: Vec<u64>,
    /// The docs where its tf is highest.
    pub samples: Vec<i64>,
}

pub(super) struct Survey {
    pub title_words: Vec<Ranked>,
    pub body_words: Vec<Ranked>,
    /// The words that titles favour most over bodies.
    pub typical_words: Vec<Ranked>,
    pub table: Vec<TableRow>,
    /// For each sample, its title, or without one its id.
    pub titles: HashMap<i64, String>,
    pub terms_by_count: Histogram,
    pub terms_by_df: Histogram,
    pub documents_by_length: Histogram,
}

impl Survey {
    /// `filter` is for the table, and `is_listed` for the lists of words.
    pub fn take(
        result: &ResultFolder,
        filter: &TermFilter,
        is_listed: impl Fn(&str) -> bool,
        runner: &Runner,
    ) -> Result<Self> {
        let totals =
            [Options::TITLE, Options::BODY].map(|field| result.manifest().fields[field].count);
        let (mut lists, mut table) = (
            [(); 3].map(|()| Ranking::new(LISTED_WORDS)),
            Ranking::new(TABLE_TERMS),
        );
        let (mut terms_by_count, mut terms_by_df, mut documents_by_length) =
            <(Histogram, Histogram, Histogram)>::default();
        result.each_term(|row| {
            runner.progress.check()?;
            let (count, title, body) = (
                row.counts().sum(),
                row.count(Options::TITLE),
                row.count(Options::BODY),
            );
            *terms_by_count.entry(count).or_default() += 1;
            *terms_by_df.entry(row.df()).or_default() += 1;
            // One appearance in a title shows nothing.
            let typical = keyness([title, totals[0]], [body, totals[1]])
                .filter(|_| title > 1)
                .unwrap_or(0.0);
            for (list, (score, count)) in
                lists
                    .iter_mut()
                    .zip([(title as f64, title), (body as f64, body), (typical, title)])
            {
                if score > 0.0 && list.admits(Double(score), row.term) && is_listed(row.term) {
                    list.add(Double(score), row.term, count);
                }
            }
            if table.admits(count, row.term) && filter.keeps(row.term) {
                table.add(count, row.term, (row.df(), row.counts().collect()));
            }
            Ok(())
        })?;
        result.each_document(|row| {
            *documents_by_length.entry(row.length).or_default() += 1;
            Ok(())
        })?;

        let mut table: Vec<_> = table
            .into_sorted()
            .map(|(_, term, (df, counts))| TableRow {
                term,
                df,
                counts,
                samples: Vec::new(),
            })
            .collect();
        choose_samples(result, &mut table, runner)?;
        let mut docs: Vec<_> = table
            .iter()
            .flat_map(|row| row.samples.iter().copied())
            .collect();
        docs.sort_unstable();
        docs.dedup();
        let mut titles = HashMap::default();
        Lookup(result).select_documents(&docs, |place, row| {
            let id = if row.id.starts_with(row.source) {
                short_path(row.id)
            } else {
                row.id
            };
            titles.insert(
                docs[place],
                clip(if row.title.is_empty() { id } else { row.title }, 50),
            );
            Ok(())
        })?;
        let ranked = |(score, term, count): (Double, _, _)| Ranked {
            term,
            count,
            score: score.0,
        };
        let [title_words, body_words, typical_words] =
            lists.map(|list| list.into_sorted().map(ranked).collect());
        Ok(Self {
            title_words,
            body_words,
            typical_words,
            table,
            titles,
            terms_by_count,
            terms_by_df,
            documents_by_length,
        })
    }
}

fn choose_samples(result: &ResultFolder, table: &mut [TableRow], runner: &Runner) -> Result {
    let places: HashMap<&str, usize> = table.iter().map(|row| row.term.as_str()).zip(0..).collect();
    let parts = pool::map(runner.workers(), 0..result.parts(), |part| -> Result<_> {
        let mut best = HashMap::<usize, Vec<(Reverse<i32>, i64)>>::default();
        each_postings_row(result, part, None, |row| {
            runner.progress.check()?;
            let Some(best) = places
                .get(row.term)
                .map(|&place| best.entry(place).or_default())
            else {
                return Ok(());
            };
            for posting in row
                .tfs
                .iter()
                .copied()
                .map(Reverse)
                .zip(row.docs.iter().copied())
            {
                if best.get(SAMPLES - 1).is_none_or(|worst| posting < *worst) {
                    best.insert(best.partition_point(|better| *better < posting), posting);
                    best.truncate(SAMPLES);
                }
            }
            Ok(())
        })?;
        Ok(best)
    })?;
    for (place, best) in parts.into_iter().flatten() {
        table[place].samples = best.into_iter().map(|(_, doc)| doc).collect();
    }
    Ok(())
}
