use cipin_corpus::{Advice, Document, OptionValue, Options, Problem, Rejected};
use cipin_mapreduce::{Emitter, Mapper, Position, Result};
use cipin_text::{Analyzer, Cutter, MAX_WORD_BYTES, TermIds};

use super::records::{BatchStart, BatchedDocument, Batcher, Block, Key, Value};
use super::tally::Tally;
use crate::input::analyzers::{Analyzers, ByKind, reject};
use crate::result::{FieldCount, ROW_POSTINGS};

/// The counter of documents that were tagged text.
pub(super) const TAGGED: &str = "tagged documents";

/// A tf has 32 bits in the postings table.
const MAX_LENGTH: u64 = i32::MAX as u64;

pub(super) struct CountMapper {
    cutters: ByKind<Cutter>,
    weights: Vec<u32>,
    skip_bad: bool,
    ids: TermIds,
    postings: Postings,
    batcher: Batcher,
    tagged_documents: u64,
}

/// The postings that have not been emitted yet.
struct Postings {
    tally: Tally,
    /// The place in the split of the tally's first document.
    first: u64,
}

impl CountMapper {
    pub fn new(
        analyzers: &Analyzers,
        weights: &[u32],
        skip_bad: bool,
        memory: usize,
    ) -> Result<Self> {
        Ok(Self {
            cutters: analyzers.map(Analyzer::cutter),
            weights: weights.into(),
            skip_bad,
            ids: analyzers.plain.term_ids()?,
            postings: Postings {
                tally: Tally::new(weights, memory),
                first: 0,
            },
            batcher: Batcher::default(),
            tagged_documents: 0,
        })
    }
}

/// Has `cut` count each field's terms, and returns the document's length. It refuses one that is past a limit.
fn measure(
    document: &Document,
    weights: &[u32],
    mut cut: impl FnMut(&str, usize) -> Result<usize, cipin_text::Error>,
) -> Result<u64, Rejected> {
    let mut length = 0;
    for (field, text) in document
        .fields
        .iter()
        .enumerate()
        .filter(|(_, text)| !text.is_empty())
    {
        let terms = cut(text, field).map_err(reject)?;
        length += terms as u64 * u64::from(weights[field]);
    }
    if length > MAX_LENGTH {
        let why = format!("the document's tfs sum to {length}, and the limit is {MAX_LENGTH}");
        let advice = Advice::new("Lower the", "weights", OptionValue::Unstated);
        return Err(Rejected(Problem::Refused(why, Some(advice.into()))));
    }
    Ok(length)
}

impl Mapper<Document, Key, Value> for CountMapper {
    fn map(&mut self, document: &Document, out: &mut Emitter<Key, Value>) -> Result {
        let cutter = self.cutters.for_document(document)?;
        // Under `skip_bad` a document may be refused half-way, and a tally cannot be undone. So one that is large enough
        // for that is first cut without counting. Normalization can make a word longer, but not four times as long.
        if self.skip_bad
            && document.fields.iter().map(String::len).sum::<usize>() > MAX_WORD_BYTES / 4
        {
            measure(document, &self.weights, |text, _| {
                let mut count = 0;
                cutter
                    .cut(text, |terms| count += terms.len())
                    .map(|()| count)
            })?;
        }
        let (postings, mut emitted, mut words) = (&mut self.postings, Ok(()), 0);
        let length = measure(document, &self.weights, |text, field| {
            let mut count = 0;
            let mut add = |terms: &[u32], ids: &mut TermIds| {
                count += terms.len();
                postings.tally.add(terms, field, ids);
                // One document may have more distinct terms than fit. The reducer joins its parts again.
                if postings.tally.bytes(ids) > out.memory() + out.memory() / 8 && emitted.is_ok() {
                    postings.tally.end_document();
                    emitted = postings.emit(ids, out);
                }
            };
            cutter.cut_to_ids(text, &mut self.ids, &mut add)?;
            words += cutter.words() as u64;
            Ok(count)
        });
        emitted?;
        let length = length?;
        self.postings.tally.end_document();
        self.tagged_documents += u64::from(document.tagged);
        let line = document.line.unwrap_or_default();
        let entry = BatchedDocument {
            id: document.id.as_str().into(),
            label: document.label.as_str().into(),
            title: document.fields[Options::TITLE].as_str().into(),
            length,
            words: Some(words),
            date: document.date.as_str().into(),
            kept: document.kept.iter().map(Into::into).collect(),
            line: line.number,
        };
        let start = BatchStart::new(out.share_before(), out.position());
        self.batcher
            .push(start, &document.source, line.splits_before, entry, out)
    }

    fn bytes(&self) -> usize {
        if self.postings.tally.is_full() {
            usize::MAX
        } else {
            self.postings.tally.bytes(&self.ids)
        }
    }

    fn flush(&mut self, out: &mut Emitter<Key, Value>) -> Result {
        self.batcher.flush(out)?;
        out.count(TAGGED, std::mem::take(&mut self.tagged_documents));
        self.postings.emit(&mut self.ids, out)
    }
}

impl Postings {
    /// Emits a block for each term, and begins again at the document that `out` is at.
    fn emit(&mut self, ids: &mut TermIds, out: &mut Emitter<Key, Value>) -> Result {
        let Position { split, index: next } = out.position();
        let first = std::mem::replace(&mut self.first, next);
        let mut value = Value::Postings(Block::default());
        self.tally
            .invert(ids, |term, mut counts, postings, mut tokens| {
                let (mut base, is_long) = (
                    Position {
                        split,
                        index: first,
                    },
                    postings.len() > ROW_POSTINGS,
                );
                for postings in postings.chunks(ROW_POSTINGS) {
                    let Value::Postings(block) = &mut value else {
                        unreachable!()
                    };
                    let gaps = postings.iter().map(|posting| posting.id);
                    let (base_doc, mut own) = (base.index - first, tokens);
                    let span = if is_long {
                        gaps.clone().map(u64::from).sum()
                    } else {
                        0
                    };
                    if is_long {
                        (own, tokens) = tokens.split_at(
                            tokens.partition_point(|token| u64::from(token.doc) <= base_doc + span),
                        );
                    }
                    let in_fields = own.chunk_by(PartialEq::eq).map(|same| FieldCount {
                        doc: u64::from(same[0].doc) - base_doc,
                        field: same[0].field,
                        count: same.len() as u32,
                    });
                    block.fill(
                        base,
                        std::mem::take(&mut counts),
                        gaps,
                        postings.iter().map(|posting| posting.tf),
                        in_fields,
                    );
                    base.index += span;
                    out.emit_in_order(Key::Term(term.clone()), &value)?;
                }
                Ok(())
            })
    }
}
