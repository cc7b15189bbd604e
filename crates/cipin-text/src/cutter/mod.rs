//! Taking a text through the stages: patterns, markup, normalization, a segmenter, a lexicon, filters and n-grams.

mod breaks;
mod field;
mod locate;
mod origins;
mod pipeline;

pub use self::breaks::Breaks;
use self::field::Field;
pub use self::locate::Locator;
use self::pipeline::LONGEST_STRETCH;
pub(crate) use self::pipeline::Pipeline;
use crate::markup::Piece;
use crate::segment::{jieba, words};
use crate::{Analyzer, Error, TermIds, Terms};

/// A cutter that gives text forgets the words that it has met when they take this much memory.
const REMEMBERED_BYTES: usize = 8 << 20;

/// One thread's buffers for an [`Analyzer`].
pub struct Cutter {
    analyzer: Analyzer,
    buffers: Buffers,
    /// For [`cut`](Self::cut), which gives text.
    own: Option<(TermIds, Terms)>,
}

#[derive(Default)]
struct Buffers {
    normalized: String,
    jieba: jieba::Buffers,
    words: words::Buffers,
}

impl Clone for Cutter {
    fn clone(&self) -> Self {
        self.analyzer
            .cutter()
            .with_breaks(self.buffers.words.breaks)
    }
}

impl Cutter {
    pub(crate) fn new(analyzer: Analyzer) -> Self {
        Self {
            analyzer,
            buffers: Buffers::default(),
            own: None,
        }
    }

    /// A cutter whose [`cut_to_ids`](Self::cut_to_ids) marks these places. It is for an analyzer without n-grams.
    pub fn with_breaks(mut self, breaks: Breaks) -> Self {
        self.buffers.words.breaks = breaks;
        self
    }

    /// How many words the last text had, before filters and n-grams.
    pub fn words(&self) -> usize {
        self.buffers.words.count
    }

    /// Gives the terms of one field to `each`: all at once if the text is short, and otherwise in several calls.
    pub fn cut(&mut self, text: &str, mut each: impl FnMut(&Terms)) -> Result<(), Error> {
        let (mut ids, mut terms) = match self.own.take() {
            Some(own) => own,
            None => (self.analyzer.term_ids()?, Terms::default()),
        };
        let done = self.cut_to_ids(text, &mut ids, &mut |batch, ids| {
            terms.fill(
                batch.iter().copied().filter(|&id| id != TermIds::BREAK),
                ids,
            );
            each(&terms);
            if ids.bytes() > REMEMBERED_BYTES {
                ids.clear();
            }
        });
        self.own = Some((ids, terms));
        done
    }

    /// Gives the terms of one field one by one, and stops at the first error.
    pub fn each_term<E: From<Error>>(
        &mut self,
        text: &str,
        mut each: impl FnMut(&str) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut done = Ok(());
        self.cut(text, |terms| {
            if done.is_ok() {
                done = terms.iter().try_for_each(&mut each);
            }
        })?;
        done
    }

    /// Gives the terms of one field as their ids, which is the fastest way. `each` may clear the numbering.
    ///
    /// `ids` must come from this cutter's analyzer. A tagged analyzer can also use those of the one that
    /// [`Settings::for_tagged_text`] made it from.
    pub fn cut_to_ids(
        &mut self,
        text: &str,
        ids: &mut TermIds,
        each: &mut dyn FnMut(&[u32], &mut TermIds),
    ) -> Result<(), Error> {
        let pipeline = self.analyzer.pipeline()?;
        let text = pipeline.without_removed(text, |_, _| {});
        let mut field = Field::begin(pipeline, &mut self.buffers, ids, each);

        // `untagged` gathers the text between tags, since a word may run across one.
        let mut untagged = String::new();
        for piece in pipeline.markup.pieces(&text) {
            match piece {
                Piece::Text(last) if last.end == text.len() && untagged.is_empty() => {
                    field.cut(&text[last])
                }
                Piece::Text(range) => untagged += &text[range],
                Piece::Break(_) => untagged.push('\n'),
                Piece::Term(range) => {
                    field.cut(&untagged);
                    untagged.clear();
                    field.push_term(&text[range]);
                }
            }
        }
        field.cut(&untagged);
        field.words().finish()?;

        // One huge text must not leave huge buffers behind.
        if text.len() > 16 * LONGEST_STRETCH {
            (self.buffers.normalized, self.buffers.jieba) = Default::default();
        }
        Ok(())
    }
}
