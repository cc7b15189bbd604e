use crate::terms::{Span, Terms};

/// Joins neighbouring words. It remembers the last few, because a long field comes in stretches.
#[derive(Default)]
pub(crate) struct Ngrams {
    /// The words with single spaces between them, so that every n-gram is a range of it.
    pub terms: Terms,
    /// The words that the next one may join.
    window: Vec<Span>,
}

impl Ngrams {
    pub fn begin_field(&mut self) {
        self.window.clear();
    }

    /// Replaces `self.terms` with the n-grams that end at each of `words`, shortest first.
    pub fn join(&mut self, words: &Terms, (low, high): (usize, usize)) {
        let Terms { text, spans } = &mut self.terms;
        let kept = self
            .window
            .first()
            .zip(self.window.last())
            .map_or(0..0, |(a, b)| a.range().start..b.range().end);
        text.truncate(kept.end);
        text.drain(..kept.start);
        self.window
            .iter_mut()
            .for_each(|word| word.start -= kept.start as u32);
        spans.clear();
        for word in words.iter() {
            if word.is_empty() {
                self.window.clear();
                continue;
            }
            if self.window.len() == high {
                self.window.remove(0);
            }
            text.push(' ');
            self.window.push(Terms::append(text, word));
            spans.extend(
                self.window
                    .iter()
                    .rev()
                    .skip(low - 1)
                    .map(|first| Span::new(first.range().start..text.len())),
            );
        }
    }
}
