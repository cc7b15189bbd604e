//! A corpus's words in order, as the first job stores them and the later ones read them.

use std::sync::OnceLock;

use cipin_mapreduce::{Feed, Input, Location, Plan, Result};
use cipin_writable::{Bytes, Text, Writable, seq};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::number_lists::unpack;

/// These marks stand among the words. Each ends all that the ones before it end.
pub(crate) const BREAK: u32 = 0;
pub(crate) const END_OF_FIELD: u32 = 1;
pub(crate) const END_OF_DOCUMENT: u32 = 2;
pub(crate) const MARKS: u32 = 3;

/// Some whole documents. A word is a number, counted from [`MARKS`] in the order in which its file first has it.
#[derive(Writable, Default)]
pub(super) struct Passage {
    /// The first of `new_words` has this number. A mapper that runs out of memory begins its numbering again.
    pub first_new: u32,
    pub new_words: Vec<Text>,
    pub packed: Bytes,
}

/// A later job's input. A record is a passage's words as ranks, among which the marks are [`mark`]s.
#[derive(Serialize, Deserialize)]
pub(crate) struct Passages {
    files: Vec<(Location, u64)>,
    words: Vec<Text>,
    #[serde(skip)]
    ranks: OnceLock<HashMap<Text, u32>>,
}

/// Stands for any word without a rank.
pub(crate) const UNRANKED: u32 = u32::MAX - MARKS;

/// A mark, as it stands among ranks.
pub(crate) const fn mark(stored: u32) -> u32 {
    UNRANKED + 1 + stored
}

impl Passages {
    pub(super) fn new(files: Vec<(Location, u64)>, words: Vec<Text>) -> Self {
        Self {
            files,
            words,
            ranks: OnceLock::new(),
        }
    }

    /// By rank.
    pub fn words(&self) -> &[Text] {
        &self.words
    }
}

impl Input for Passages {
    type Split = usize;
    type Record = [u32];

    fn size(&self) -> Option<u64> {
        Some(self.files.iter().map(|(_, size)| size).sum())
    }

    fn splits(&self, _: &Plan, each: &mut dyn FnMut(usize) -> Result) -> Result {
        (0..self.files.len()).try_for_each(each)
    }

    fn read(&self, split: usize, feed: &mut impl Feed<[u32]>) -> Result {
        let ranks = self
            .ranks
            .get_or_init(|| self.words.iter().cloned().zip(0..).collect());
        let mut file = seq::Reader::new(self.files[split].0.open()?)?;
        let (mut by_number, mut words) = (Vec::from_iter((0..MARKS).map(mark)), Vec::new());
        while let Some(((), passage)) = file.read::<(), Passage>()? {
            by_number.truncate(passage.first_new as usize);
            by_number.extend(
                passage
                    .new_words
                    .iter()
                    .map(|word| ranks.get(word).copied().unwrap_or(UNRANKED)),
            );
            words.clear();
            unpack(&mut &passage.packed.0[..], &mut words, |number| {
                by_number[number as usize]
            })?;
            feed.record(&words)?;
            feed.task().advance(passage.packed.0.len() as u64)?;
        }
        Ok(())
    }
}
