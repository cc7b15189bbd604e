//! The first job: it stores a corpus's words in order, and counts the units that hold each.

use cipin_corpus::Document;
use cipin_mapreduce::{Emitter, Job, Mapper, Output, Recipe, Result, SequenceFile};
use cipin_text::{Breaks, Cutter, TermIds};
use cipin_writable::Text;
use cipin_writable::seq::Compression;
use serde::{Deserialize, Serialize};

use super::passage::{BREAK, END_OF_DOCUMENT, END_OF_FIELD, MARKS, Passage};
use crate::cluster::SentCorpus;
use crate::input::analyzers::{ByKind, reject};
use crate::number_lists::pack;
use crate::result::prefix;

// The outputs.
pub(super) const PASSAGES: &str = "passages";
pub(super) const WORDS: &str = "words";

/// The counter of the corpus's units.
pub(super) const UNITS: &str = "units";

/// A passage ends with the document that takes it past so many words.
const PASSAGE_WORDS: usize = 32 << 10;

/// What a word's frequency is counted in. A sentence or a document counts only if it has a term.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Unit {
    Word,
    /// The same, with a break wherever two words do not touch.
    WordInRun,
    Sentence,
    Document,
}

impl Unit {
    /// Whether a unit ends with this stored word or mark.
    #[inline]
    fn ends_at(self, stored: u32) -> bool {
        match self {
            Self::Word | Self::WordInRun => true,
            Self::Sentence => stored < MARKS,
            Self::Document => stored == END_OF_DOCUMENT,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SideData {
    pub corpus: SentCorpus,
    pub unit: Unit,
}

pub(crate) const RECIPE: Recipe<SideData> = Recipe::new("cipin cut", job);

fn job(SideData { corpus, unit }: SideData) -> Result<Job<'static>> {
    let (documents, analyzers) = corpus.open()?;
    let breaks = match unit {
        Unit::WordInRun => Breaks::Gaps,
        Unit::Sentence => Breaks::Sentences,
        Unit::Word | Unit::Document => Breaks::None,
    };
    let words = Output::sequence_file(WORDS, Compression::None);
    Ok(Job::read(documents)
        .map_with(move |_| {
            Ok(CutMapper {
                cutters: analyzers.map(|analyzer| analyzer.cutter().with_breaks(breaks)),
                ids: analyzers.plain.term_ids()?,
                unit,
                numbering: Numbering::default(),
                stored: Vec::new(),
                passages: Output::sequence_file(PASSAGES, Compression::None),
            })
        })
        .sort_prefix(|word: &Text| prefix(word))
        .reduce(move |word, frequencies, task| {
            Ok(task.to(&words)?.write(word, &frequencies.sum::<u64>())?)
        }))
}

struct CutMapper {
    cutters: ByKind<Cutter>,
    ids: TermIds,
    unit: Unit,
    numbering: Numbering,
    /// The words and marks of the open passage.
    stored: Vec<u32>,
    passages: Output<SequenceFile<(), Passage>>,
}

/// Numbers words as they come. The common ones come early, so their tallies lie close together.
#[derive(Default)]
struct Numbering {
    /// By id. A word without a number has 0.
    numbers: Vec<u32>,
    /// By number, less [`MARKS`].
    tallies: Vec<Tally>,
    /// The spellings of the words that passages have been written with.
    spellings: Vec<Text>,
    units: u64,
}

struct Tally {
    id: u32,
    frequency: u64,
    last_unit: u64,
}

impl Numbering {
    #[inline]
    fn number(&mut self, id: u32) -> u32 {
        let number = &mut self.numbers[id as usize];
        if *number == 0 && id != TermIds::BREAK {
            *number = MARKS + self.tallies.len() as u32;
            self.tallies.push(Tally {
                id,
                frequency: 0,
                last_unit: u64::MAX,
            });
        }
        const { assert!(BREAK == 0) };
        *number
    }

    fn count(&mut self, document: &[u32], unit: Unit) {
        let mut has_word = false;
        for &stored in document {
            if let Some(place) = stored.checked_sub(MARKS) {
                let tally = &mut self.tallies[place as usize];
                tally.frequency +=
                    u64::from(std::mem::replace(&mut tally.last_unit, self.units) != self.units);
                has_word = true;
            }
            if unit.ends_at(stored) {
                self.units += u64::from(std::mem::take(&mut has_word));
            }
        }
    }
}

impl CutMapper {
    fn store(&mut self, document: &Document) -> Result {
        let Self {
            cutters,
            ids,
            numbering,
            stored,
            ..
        } = self;
        let cutter = cutters.for_document(document)?;
        for text in document.fields.iter().filter(|text| !text.is_empty()) {
            let mut add = |terms: &[u32], ids: &mut TermIds| {
                numbering.numbers.resize(ids.end() as usize, 0);
                stored.extend(terms.iter().map(|&id| numbering.number(id)));
            };
            cutter.cut_to_ids(text, ids, &mut add).map_err(reject)?;
            stored.push(END_OF_FIELD);
        }
        stored.push(END_OF_DOCUMENT);
        Ok(())
    }

    fn write_passage(&mut self, out: &mut Emitter<Text, u64>) -> Result {
        let (
            Numbering {
                tallies, spellings, ..
            },
            mut spelling,
        ) = (&mut self.numbering, String::new());
        let mut passage = Passage {
            first_new: MARKS + spellings.len() as u32,
            ..Passage::default()
        };
        for tally in &tallies[spellings.len()..] {
            spelling.clear();
            self.ids.spell(tally.id, &mut spelling);
            passage.new_words.push(spelling.as_str().into());
        }
        pack(self.stored.iter().copied(), &mut passage.packed.0);
        self.stored.clear();
        out.to(&self.passages)?.write(&(), &passage)?;
        spellings.extend(passage.new_words);
        Ok(())
    }
}

impl Mapper<Document, Text, u64> for CutMapper {
    fn map(&mut self, document: &Document, out: &mut Emitter<Text, u64>) -> Result {
        let start = self.stored.len();
        // A document that is refused half-way may be skipped, and must leave nothing behind.
        self.store(document)
            .inspect_err(|_| self.stored.truncate(start))?;
        self.numbering.count(&self.stored[start..], self.unit);
        if self.stored.len() >= PASSAGE_WORDS {
            self.write_passage(out)
        } else {
            Ok(())
        }
    }

    fn bytes(&self) -> usize {
        let Numbering {
            numbers, tallies, ..
        } = &self.numbering;
        self.ids.bytes()
            + size_of_val(&numbers[..])
            + 2 * tallies.len() * (size_of::<Tally>() + size_of::<Text>())
    }

    fn flush(&mut self, out: &mut Emitter<Text, u64>) -> Result {
        self.write_passage(out)?;
        self.ids.clear();
        let Numbering {
            tallies,
            spellings,
            units,
            ..
        } = std::mem::take(&mut self.numbering);
        out.count(UNITS, units);
        let mut counted = spellings
            .into_iter()
            .zip(tallies)
            .filter(|(_, tally)| tally.frequency > 0);
        counted.try_for_each(|(word, tally)| out.emit(word, &tally.frequency))
    }
}
