//! Cutting one field's text, once its markup is gone.

use super::pipeline::{Pipeline, Segmenting};
use super::{Breaks, Buffers, breaks};
use crate::lexicon::overlay::overlay;
use crate::segment::jieba;
use crate::segment::tagged::Tagged;
use crate::terms::ngram::Ngrams;
use crate::{Segmenter, TermIds, Words};

/// Pushes the words of a stretch that has been normalized.
pub(super) type Segment<'a> = dyn FnMut(&mut Words) + 'a;

pub(super) struct Field<'a> {
    pipeline: &'a Pipeline,
    buffers: &'a mut Buffers,
    ids: &'a mut TermIds,
    each: &'a mut dyn FnMut(&[u32], &mut TermIds),
}

impl<'a> Field<'a> {
    pub fn begin(
        pipeline: &'a Pipeline,
        buffers: &'a mut Buffers,
        ids: &'a mut TermIds,
        each: &'a mut dyn FnMut(&[u32], &mut TermIds),
    ) -> Self {
        Ngrams::begin_field(ids);
        buffers.words.count = 0;
        Self {
            pipeline,
            buffers,
            ids,
            each,
        }
    }

    pub fn words(&mut self) -> Words<'_> {
        self.parts().0
    }

    /// The receiver of words, and the buffers that its text may lie in.
    fn parts(&mut self) -> (Words<'_>, &mut String, &mut jieba::Buffers) {
        let (
            Pipeline { rules, lexicon, .. },
            Buffers {
                normalized,
                jieba,
                words,
            },
        ) = (self.pipeline, &mut *self.buffers);
        let words = Words {
            text: "",
            rules,
            lexicon: lexicon.as_ref(),
            terms: self.ids,
            buffers: words,
            each: self.each,
        };
        (words, normalized, jieba)
    }

    /// Adds a sticker, a mention or an emoji.
    pub fn push_term(&mut self, raw: &str) {
        let term = self.pipeline.normalizer.word(raw);
        self.words().push_word(&term, 0..term.len(), "x");
    }

    pub fn cut(&mut self, mut text: &str) {
        while self.buffers.words.breaks == Breaks::Sentences
            && let Some(len) = breaks::sentence_len(text, self.pipeline.is_cut())
        {
            self.cut_in_stretches(&text[..len]);
            self.words().end_sentence();
            text = &text[len..];
        }
        self.cut_in_stretches(text);
    }

    fn cut_in_stretches(&mut self, mut text: &str) {
        let pipeline = self.pipeline;
        while !text.is_empty() {
            let stretch;
            (stretch, text) = text.split_at(pipeline.stretch_len(text));
            let Segmenting::Jieba(jieba) = &pipeline.segmenting else {
                self.normalize(stretch, |words, segment| match words.lexicon {
                    Some(_) => overlay(words, segment, |_, _| {}),
                    None => segment(words),
                });
                continue;
            };
            // jieba has quicker ways of its own to normalize, and to match a lexicon.
            let (mut words, normalized, buffers) = self.parts();
            if !jieba.try_cut_raw(stretch, buffers, &mut words) {
                jieba.cut(
                    pipeline.normalizer.apply(stretch, normalized),
                    buffers,
                    &mut words,
                );
            }
        }
    }

    /// Makes a stretch the text of the words, and leaves it to `then` to have it segmented.
    pub fn normalize(&mut self, stretch: &str, then: impl FnOnce(&mut Words, &mut Segment)) {
        let Pipeline {
            normalizer,
            segmenting,
            ..
        } = self.pipeline;
        let (mut words, normalized, buffers) = self.parts();
        normalizer.fold(stretch, normalized);
        let with_case = if let Segmenting::Tagged = segmenting {
            normalized.clone()
        } else {
            String::new()
        };
        normalizer.fold_ascii_case(normalized);
        words.text = normalized;
        then(&mut words, &mut |words| match segmenting {
            Segmenting::Jieba(jieba) => jieba.cut(words.text, buffers, words),
            Segmenting::Tagged => Tagged.cut(&with_case, words),
            Segmenting::Other(segmenter) => segmenter.cut(words.text, words),
        });
    }
}
