//! The job that surveys runs of one length: what stands on each side of them, and which longer runs they begin.

use std::cmp::Reverse;
use std::sync::Arc;

use cipin_mapreduce::{Best, Emitter, Job, Mapper, Output, Recipe, Reducer, Result, Task, Values};
use cipin_writable::Writable;
use cipin_writable::seq::Compression;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::neighbours::passage::{END_OF_DOCUMENT, Passages, UNRANKED, mark};
use crate::neighbours::stripes::{RowSums, Stripe, Stripes};

// The outputs.
pub(super) const SIDES: &str = "sides";
pub(super) const LONGER: &str = "longer";

/// So many of the commonest runs of each length are followed. It does not depend on memory, so the answer does not.
pub(super) const MOST_RUNS: usize = 100_000;

/// A run of two or more words.
#[derive(Writable, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Run {
    /// The place of all its words but the last, among the runs that are one shorter. A single word's is its rank.
    pub start: u32,
    /// The rank of its last word.
    pub last: u32,
}

/// The place of the run of these words, given the runs' places for each length from two words on.
#[inline]
pub(super) fn place_of(words: &[u32], places: &[HashMap<Run, u32>]) -> Option<u32> {
    let mut later = words[1..].iter().zip(places);
    later.try_fold(words[0], |start, (&last, places)| {
        places.get(&Run { start, last }).copied()
    })
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Survey {
    /// By rank, whether a word may be in a run.
    pub joins: Vec<bool>,
    /// The runs of two words, of three and so on. The last list is surveyed, or single words if there is none.
    pub runs: Vec<Vec<Run>>,
    /// By a surveyed run's place, whether it might be a word. The left side of the others is of no use.
    pub are_candidates: Vec<bool>,
    /// A longer run is reported if it occurs so often.
    pub least: u64,
}

/// What stands on one side of a run. Run `r` has the rows `2r` for its right side and `2r + 1` for its left.
#[derive(Writable, Clone, Copy, Default)]
pub(super) struct Side {
    /// Of the nearest character, in nats.
    pub entropy: f64,
    /// The documents that hold the run. Only the left side has it.
    pub df: u64,
}

struct Shared {
    survey: Survey,
    places: Vec<HashMap<Run, u32>>,
    /// By rank, a word's first character and its last.
    ends: Vec<[char; 2]>,
}

impl Shared {
    /// After the words' own columns come one for all other neighbours, and one for documents.
    fn other_column(&self) -> u32 {
        self.ends.len() as u32
    }

    fn width(&self) -> usize {
        self.ends.len() + 2
    }

    /// The place of the surveyed run that `words` begin with.
    #[inline]
    fn run_at(&self, words: &[u32]) -> Option<u32> {
        let joins = |word: u32| self.survey.joins.get(word as usize) == Some(&true);
        let run = words
            .get(..=self.places.len())
            .filter(|run| run.iter().all(|&word| joins(word)))?;
        place_of(run, &self.places)
    }
}

pub(crate) const RECIPE: Recipe<(Passages, Survey)> =
    Recipe::new("cipin discover", |(passages, survey)| {
        let ends = |word: &cipin_writable::Text| {
            [word.chars().next(), word.chars().next_back()].map(Option::unwrap_or_default)
        };
        let shared = Arc::new(Shared {
            places: survey
                .runs
                .iter()
                .map(|runs| runs.iter().copied().zip(0..).collect())
                .collect(),
            ends: passages.words().iter().map(ends).collect(),
            survey,
        });
        let for_mappers = shared.clone();
        Ok(Job::read(passages)
            .map_with(move |_| {
                let last_documents = vec![0; for_mappers.survey.are_candidates.len()];
                Ok(RunMapper {
                    shared: for_mappers.clone(),
                    stripes: Stripes::default(),
                    document: 1,
                    last_documents,
                })
            })
            .partition_by(|row, partitions| (row / 2) as usize % partitions)
            .reduce_with(move |_| {
                Ok(RunReducer {
                    sums: RowSums::new(shared.width()),
                    longer: Best::new(MOST_RUNS),
                    shared: shared.clone(),
                })
            }))
    });

struct RunMapper {
    shared: Arc<Shared>,
    stripes: Stripes,
    document: u64,
    /// By a run's place, the last document that held it.
    last_documents: Vec<u64>,
}

/// Stands among the words for one more document.
const DOCUMENT: u32 = UNRANKED - 1;

impl Mapper<[u32], u32, Stripe> for RunMapper {
    fn map(&mut self, passage: &[u32], _: &mut Emitter<u32, Stripe>) -> Result {
        let (shared, stripes) = (&*self.shared, &mut self.stripes);
        // The second of these is the first word's left neighbour. A passage ends with a mark, so all have a right one.
        let counter = stripes.columns.len();
        stripes.columns.extend([DOCUMENT, UNRANKED]);
        let first = stripes.columns.len();
        stripes.columns.extend(passage);
        for (at, &word) in passage.iter().enumerate() {
            self.document += u64::from(word == mark(END_OF_DOCUMENT));
            let Some(run) = shared.run_at(&passage[at..]) else {
                continue;
            };
            let (left, right) = (first + at - 1, first + at + shared.places.len() + 1);
            stripes.add(2 * run, right..right + 1);
            if shared.survey.are_candidates[run as usize] {
                stripes.add(2 * run + 1, left..left + 1);
                if std::mem::replace(&mut self.last_documents[run as usize], self.document)
                    != self.document
                {
                    stripes.add(2 * run + 1, counter..counter + 1);
                }
            }
        }
        Ok(())
    }

    fn bytes(&self) -> usize {
        self.stripes.bytes()
    }

    fn flush(&mut self, out: &mut Emitter<u32, Stripe>) -> Result {
        let other = self.shared.other_column();
        self.stripes.emit(
            self.shared.width(),
            |_, word| Some(word.min(other) + u32::from(word == DOCUMENT)),
            out,
        )
    }
}

struct RunReducer {
    shared: Arc<Shared>,
    sums: RowSums,
    longer: Best<(Reverse<u64>, Run)>,
}

impl Reducer<u32, Stripe> for RunReducer {
    fn reduce(&mut self, &row: &u32, stripes: &mut Values<u32, Stripe>, task: &mut Task) -> Result {
        let (shared, cells) = (&*self.shared, self.sums.of_stripes(stripes)?);
        let (start, is_left) = (row / 2, row % 2 == 1);
        let words = || {
            cells
                .iter()
                .filter(|&&(column, _)| column < shared.other_column())
        };
        if !is_left {
            let longer = words().filter(|&&(last, count)| {
                count >= shared.survey.least && shared.survey.joins[last as usize]
            });
            self.longer
                .extend(longer.map(|&(last, count)| (Reverse(count), Run { start, last })));
        }
        if !shared.survey.are_candidates[start as usize] {
            return Ok(());
        }
        let sum = |wanted| {
            cells
                .iter()
                .find(|&&(column, _)| column == wanted)
                .map_or(0, |&(_, sum)| sum)
        };
        let characters =
            words().map(|&(word, count)| (shared.ends[word as usize][usize::from(is_left)], count));
        let side = Side {
            entropy: entropy(characters.collect(), sum(shared.other_column())),
            df: sum(shared.other_column() + 1),
        };
        Ok(task
            .to(&Output::sequence_file(SIDES, Compression::None))?
            .write(&row, &side)?)
    }

    fn finish(&mut self, task: &mut Task) -> Result {
        let output = Output::sequence_file(LONGER, Compression::None);
        for (Reverse(count), run) in std::mem::replace(&mut self.longer, Best::new(0)).into_sorted()
        {
            task.to(&output)?.write(&run, &count)?;
        }
        Ok(())
    }
}

/// `others` are the neighbours that are punctuation or rare words. Each counts as unlike all the rest.
fn entropy(mut characters: Vec<(char, u64)>, others: u64) -> f64 {
    characters.sort_unstable();
    let counts = characters
        .chunk_by(|a, b| a.0 == b.0)
        .map(|same| same.iter().map(|&(_, count)| count).sum::<u64>() as f64);
    let total = counts.clone().sum::<f64>() + others as f64;
    (total.ln() - counts.map(|count| count * count.ln()).sum::<f64>() / total).max(0.0)
}
