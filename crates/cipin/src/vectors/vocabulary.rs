//! Matrices of texts that are in memory, with no result folder between: the core of the Python vectorizers.

use super::matrix::Column;
use cipin_corpus::Options;
use cipin_mapreduce::{Runner, pool};
use cipin_text::{Analyzer, TermIds};
use cipin_writable::Text;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::pruning::{Candidate, Selector};
use super::weighting::Weigher;
use crate::count::tally::{Counted, Tally};
use crate::result::prefix;
use crate::{Error, Matrix, Pruning, Result, Usage, Weighting};

/// Terms in column order, with what IDF needs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Vocabulary {
    terms: Vec<Text>,
    dfs: Vec<u64>,
    documents: u64,
    length: u64,
    #[serde(skip)]
    columns: std::sync::OnceLock<HashMap<Text, u32>>,
}

/// Texts that have been cut and counted, ready to be fitted or turned into rows.
pub struct Tallied {
    chunks: Vec<Chunk>,
    threads: usize,
    is_binary: bool,
}

struct Chunk {
    counted: Counted,
    /// The text of each of `counted.terms`.
    spellings: Vec<Text>,
}

impl Chunk {
    fn of_texts(texts: &[impl AsRef<str>], analyzer: &Analyzer, runner: &Runner) -> Result<Self> {
        let room = 2 * texts.iter().map(|text| text.as_ref().len()).sum::<usize>();
        let (mut tally, mut cutter, mut ids) = (
            Tally::new(&[1, 1], room),
            analyzer.cutter(),
            analyzer.term_ids()?,
        );
        for text in texts {
            runner.progress.check()?;
            cutter.cut_to_ids(text.as_ref(), &mut ids, &mut |terms, ids| {
                tally.add(terms, Options::BODY, ids)
            })?;
            tally.end_document();
        }
        Ok(Self::new(tally, &ids))
    }

    fn new(tally: Tally, ids: &TermIds) -> Self {
        let (counted, mut spelling) = (tally.into_rows(), String::new());
        let spell = |id| {
            spelling.clear();
            ids.spell(id, &mut spelling);
            Text::from(spelling.as_str())
        };
        Self {
            spellings: counted
                .terms
                .iter()
                .map(|term| term.id)
                .map(spell)
                .collect(),
            counted,
        }
    }
}

impl Tallied {
    /// Each text is one document's body.
    pub fn new(
        texts: &[impl AsRef<str> + Sync],
        analyzer: &Analyzer,
        runner: &Runner,
    ) -> Result<Self> {
        // Each chunk has a vocabulary of its own to be merged, so there are few. A tally's numbers have 32 bits.
        let cost = |text: &dyn AsRef<str>| text.as_ref().len() + 64;
        let size =
            (texts.iter().map(|text| cost(text)).sum::<usize>() / (2 * runner.threads.max(1)) + 1)
                .clamp(64 << 10, 128 << 20);
        let (mut starts, mut held) = (Vec::new(), size);
        for (index, text) in texts.iter().enumerate() {
            if held >= size {
                starts.push(index);
                held = 0;
            }
            held += cost(text);
        }
        starts.push(texts.len());
        let chunks = pool::map(runner.threads, starts.windows(2), |ends| {
            Chunk::of_texts(&texts[ends[0]..ends[1]], analyzer, runner)
        })?;
        Ok(Self {
            chunks,
            threads: runner.threads,
            is_binary: false,
        })
    }

    /// Documents that some other program has cut. Each of their words is a term just as it is.
    pub fn of_terms(documents: &[Vec<impl AsRef<str>>], runner: &Runner) -> Result<Self> {
        // A tally's numbers have 32 bits.
        let chunk = |documents: &[Vec<_>]| {
            let (mut tally, mut ids) = (Tally::new(&[1, 1], 0), Analyzer::default().term_ids()?);
            for terms in documents {
                runner.progress.check()?;
                let terms: Vec<_> = terms
                    .iter()
                    .map(|term| ids.of_term(AsRef::<str>::as_ref(term)))
                    .collect();
                tally.add(&terms, Options::BODY, &ids);
                tally.end_document();
            }
            Ok(Chunk::new(tally, &ids))
        };
        let chunks = documents
            .chunks(1 << 14)
            .map(chunk)
            .collect::<Result<_>>()?;
        Ok(Self {
            chunks,
            threads: runner.threads,
            is_binary: false,
        })
    }

    /// Whether [`Pruning::max_terms`] counts a term once in each text, as scikit-learn's `binary` does.
    pub fn binary(self, is_binary: bool) -> Self {
        Self { is_binary, ..self }
    }

    /// Each term's df and tf.
    fn totals(&self) -> HashMap<&str, [u64; 2]> {
        let mut totals = HashMap::<&str, [u64; 2]>::default();
        totals.reserve(
            self.chunks
                .first()
                .map_or(0, |chunk| 2 * chunk.spellings.len()),
        );
        for Chunk { counted, spellings } in &self.chunks {
            for (spelling, term) in spellings.iter().zip(&counted.terms) {
                let [df, tf] = totals.entry(spelling).or_default();
                *df += u64::from(term.df);
                *tf += term.tf;
            }
        }
        totals
    }

    fn documents(&self) -> u64 {
        self.chunks
            .iter()
            .map(|chunk| chunk.counted.documents() as u64)
            .sum()
    }

    fn vocabulary(
        &self,
        totals: &HashMap<&str, [u64; 2]>,
        (terms, dfs): (Vec<Text>, Vec<u64>),
    ) -> Vocabulary {
        Vocabulary {
            terms,
            dfs,
            documents: self.documents(),
            length: totals.values().map(|[_, tf]| tf).sum(),
            columns: Default::default(),
        }
    }
}

impl Vocabulary {
    /// The terms that were given, but are in none of the texts that it was fitted on.
    pub fn unseen(&self) -> impl Iterator<Item = &str> {
        self.terms
            .iter()
            .zip(&self.dfs)
            .filter(|(_, df)| **df == 0)
            .map(|(term, _)| term.as_str())
    }
    /// The terms of `texts` that `pruning` keeps, in the order of their bytes.
    pub fn fit(texts: &Tallied, pruning: &Pruning) -> Result<Self> {
        let totals = texts.totals();
        let mut sorted: Vec<_> = totals
            .iter()
            .map(|(&term, &totals)| (prefix(term), term, totals))
            .collect();
        sorted.sort_unstable();
        let candidates = || {
            sorted.iter().map(|&(_, term, [df, tf])| Candidate {
                term,
                df,
                count: tf,
                tf: if texts.is_binary { df } else { tf },
            })
        };
        let mut selector = Selector::new(pruning, texts.documents(), |each| {
            candidates().for_each(each);
            Ok(())
        })?;
        let kept = candidates()
            .filter(|&term| selector.keeps(term))
            .map(|term| (Text::from(term.term), term.df));
        Ok(texts.vocabulary(&totals, kept.unzip()))
    }

    /// These terms in this order, with their dfs in `texts`.
    pub fn fixed(texts: &Tallied, terms: impl IntoIterator<Item: Into<Text>>) -> Result<Self> {
        let totals = texts.totals();
        let with_df = |term: Text| {
            (
                term.clone(),
                totals.get(term.as_str()).map_or(0, |[df, _]| *df),
            )
        };
        let vocabulary = texts.vocabulary(
            &totals,
            terms.into_iter().map(Into::into).map(with_df).unzip(),
        );
        match (0..)
            .zip(&vocabulary.terms)
            .find(|(column, term)| vocabulary.columns()[*term] != *column)
        {
            Some((_, term)) => Err(Usage::RepeatedTerm(term.to_string()).into()),
            None => Ok(vocabulary),
        }
    }

    /// The term of each column.
    pub fn terms(&self) -> &[Text] {
        &self.terms
    }

    fn columns(&self) -> &HashMap<Text, u32> {
        self.columns
            .get_or_init(|| self.terms.iter().cloned().zip(0..).collect())
    }

    /// Each column's IDF.
    pub fn idf(&self, weighting: Weighting) -> Result<Vec<f64>> {
        let weigher = Weigher::new(weighting, self.documents, self.length)?;
        Ok(self.dfs.iter().map(|&df| weigher.idf(df)).collect())
    }

    /// A row for each text. Terms outside the vocabulary are left out.
    pub fn transform(&self, texts: &Tallied, weighting: Weighting) -> Result<Matrix> {
        let weigher = Weigher::new(weighting, self.documents, self.length)?;
        let bands = pool::map(texts.threads, &texts.chunks, |chunk| {
            Ok::<_, Error>(self.rows_of(chunk, &weigher))
        })?;
        let mut matrix = Matrix::new(
            self.terms.len(),
            bands.iter().map(|band| band.data.len()).sum(),
        );
        bands.into_iter().for_each(|band| matrix.append(band));
        Ok(matrix)
    }

    fn rows_of(&self, Chunk { counted, spellings }: &Chunk, weigher: &Weigher) -> Matrix {
        const UNKNOWN: Column = Column {
            index: -1,
            idf: 0.0,
        };
        let column = |term: &Text| match self.columns().get(term) {
            Some(&index) => Column {
                index: index as i32,
                idf: weigher.idf(self.dfs[index as usize]),
            },
            None => UNKNOWN,
        };
        let columns: Vec<_> = spellings.iter().map(column).collect();
        let mut matrix = Matrix::new(self.terms.len(), counted.postings.len());
        let mut order = Vec::<u64>::new();
        for postings in counted.rows() {
            // A column and a posting's place in one number sort faster than a pair.
            order.clear();
            for (posting, place) in postings.iter().zip(0..) {
                order.extend(
                    u64::try_from(columns[posting.id as usize].index)
                        .map(|index| index << 32 | place),
                );
            }
            order.sort_unstable();
            let sorted = order.iter().map(|&key| postings[key as u32 as usize]);
            let length = postings.iter().map(|posting| u64::from(posting.tf)).sum();
            matrix.push_row(
                weigher,
                sorted.map(|posting| (columns[posting.id as usize], posting.tf)),
                length,
            );
        }
        matrix
    }
}
