use cipin_corpus::{Advice, Document, OptionValue, Options, Problem, Rejected};
use cipin_mapreduce::{Emitter, Mapper, Position, Result};
use cipin_text::{Analyzer, Cutter, MAX_WORD_BYTES, Terms};

use super::records::{BatchStart, BatchedDocument, Batcher, Block, Key, Value};
use crate::count::tally::Tally;
use crate::result::ROW_POSTINGS;

/// The counter of documents that were tagged text.
pub(super) const TAGGED: &str = "tagged documents";

/// A tf has 32 bits in the postings table.
const MAX_LENGTH: u64 = i32::MAX as u64;

#[derive(Clone)]
pub(super) struct Analyzers {
    pub plain: Analyzer,
    pub tagged: Option<Analyzer>,
}

impl Analyzers {
    pub fn new(chosen: &Analyzer) -> crate::Result<Self> {
        let tagged = chosen
            .settings()
            .for_tagged_text()
            .map(Analyzer::new)
            .transpose()?;
        Ok(Self {
            plain: chosen.clone(),
            tagged,
        })
    }
}

pub(super) struct CountMapper {
    plain: Cutter,
    tagged: Option<Cutter>,
    weights: Vec<u32>,
    skip_bad: bool,
    tally: Tally,
    batcher: Batcher,
    tagged_documents: u64,
}

impl CountMapper {
    pub fn new(analyzers: &Analyzers, weights: &[u32], skip_bad: bool, memory: usize) -> Self {
        Self {
            plain: analyzers.plain.cutter(),
            tagged: analyzers.tagged.as_ref().map(Analyzer::cutter),
            weights: weights.into(),
            skip_bad,
            tally: Tally::new(weights, memory),
            batcher: Batcher::default(),
            tagged_documents: 0,
        }
    }
}

/// Cuts every field, and refuses a document that is past a limit.
fn cut(
    cutter: &mut Cutter,
    document: &Document,
    weights: &[u32],
    mut each: impl FnMut(&Terms, usize),
) -> Result {
    let mut length = 0;
    for (field, text) in document.fields.iter().enumerate() {
        let add = |terms: &Terms| {
            length += terms.len() as u64 * u64::from(weights[field]);
            each(terms, field);
        };
        cutter.cut(text, add).map_err(|error| {
            let error = crate::Error::from(error);
            reject(error.to_string(), error.advice().pop())
        })?;
    }
    if length > MAX_LENGTH {
        let why = format!("the document's tfs sum to {length}, and the limit is {MAX_LENGTH}");
        return Err(reject(
            why,
            Some(Advice::new("Lower the", "weights", OptionValue::Unstated)),
        )
        .into());
    }
    Ok(())
}

fn reject(why: String, advice: Option<Advice>) -> Rejected {
    Rejected(Problem::Refused(why, advice.map(Box::new)))
}

impl Mapper<Document, Key, Value> for CountMapper {
    fn map(&mut self, document: &Document, out: &mut Emitter<Key, Value>) -> Result {
        let cutter = match &mut self.tagged {
            _ if !document.tagged => &mut self.plain,
            Some(tagged) => tagged,
            None => {
                let file = document.source.to_string();
                return Err(cipin_corpus::Error::Unsuitable {
                    file,
                    problem: Problem::Tagged,
                }
                .into());
            }
        };
        // Half a document cannot be taken out of the tally, so one that could be refused and skipped is tried first.
        // Normalization can make a word longer, but not four times as long.
        if self.skip_bad
            && document.fields.iter().map(String::len).sum::<usize>() > MAX_WORD_BYTES / 4
        {
            cut(cutter, document, &self.weights, |_, _| {})?;
        }
        cut(cutter, document, &self.weights, |terms, field| {
            self.tally.add(terms, field)
        })?;
        self.tagged_documents += u64::from(document.tagged);
        let line = document.line.unwrap_or_default();
        let entry = BatchedDocument {
            id: document.id.as_str().into(),
            label: document.label.as_str().into(),
            title: document.fields[Options::TITLE].as_str().into(),
            length: self.tally.end_document(),
            line: line.number,
        };
        let start = BatchStart::new(out.share_before(), out.position());
        self.batcher
            .push(start, &document.source, line.splits_before, entry, out)
    }

    fn bytes(&self) -> usize {
        self.tally.bytes()
    }

    fn flush(&mut self, out: &mut Emitter<Key, Value>) -> Result {
        self.batcher.flush(out)?;
        out.count(TAGGED, std::mem::take(&mut self.tagged_documents));
        let counted =
            std::mem::replace(&mut self.tally, Tally::new(&self.weights, out.memory())).finish();
        let Position { split, index: end } = out.position();
        let start = end - counted.documents() as u64;
        let mut value = Value::Postings(Block::default());
        counted.invert(|term, mut counts, postings| {
            let mut base = Position {
                split,
                index: start,
            };
            for postings in postings.chunks(ROW_POSTINGS) {
                let Value::Postings(block) = &mut value else {
                    unreachable!()
                };
                let gaps = postings.iter().map(|posting| posting.id);
                block.fill(
                    base,
                    std::mem::take(&mut counts),
                    gaps.clone(),
                    postings.iter().map(|posting| posting.tf),
                );
                if postings.len() == ROW_POSTINGS {
                    base.index += gaps.map(u64::from).sum::<u64>();
                }
                out.emit(Key::Term(term.clone()), &value)?;
            }
            Ok(())
        })
    }
}
