//! jieba's cut of Han text, with everything around it mended.
//!
//! jieba breaks `café` into letters and finds `A股` inside `NBA股份`. So it is shown an outline of the text, in which
//! each gap between Han runs is reduced to what can affect their cut, and the words of the gaps are found here.

use std::ops::Range;
use std::sync::OnceLock;

use super::script::word_len;
use super::user_words::UserWords;
use super::{Segmenter, Words};
use crate::chars::{is_han, is_han_sign, is_letter, is_term, is_word_char, prose_len};
use crate::normalize::Normalizer;
use crate::{Error, Settings, UserWord};

pub(super) struct Jieba {
    /// Loading takes a tenth of a second, which looking up a term or counting English should not pay.
    jieba: OnceLock<jieba_rs::Jieba>,
    han_words: Vec<UserWord>,
    other_words: Option<UserWords>,
    hmm: bool,
    keep_case: bool,
}

/// A stretch of text without Han characters.
#[derive(Clone)]
struct Gap {
    outline: Range<usize>,
    /// Where it ends in the text.
    end: usize,
    /// Its tokens, as a range of [`Outline::tokens`].
    tokens: Range<usize>,
}

struct Outline {
    text: String,
    gaps: Vec<Gap>,
    /// The words of all gaps. An empty range stands for punctuation.
    tokens: Vec<Range<usize>>,
}

impl Jieba {
    pub fn new(settings: &Settings, normalizer: &Normalizer) -> Result<Self, Error> {
        let words = settings.dict.iter().map(|entry| UserWord {
            word: normalizer.word(&entry.word),
            ..entry.clone()
        });
        let is_for_jieba = |entry: &UserWord| {
            entry
                .word
                .chars()
                .all(|c| matches!(c, '\u{3400}'..='\u{9fff}'))
        };
        let (han_words, mut others): (Vec<_>, Vec<_>) = words
            .filter(|entry| is_term(&entry.word))
            .partition(is_for_jieba);
        others.retain(|entry| entry.frequency != Some(0));
        let other_words = UserWords::new(others)?;
        Ok(Self {
            jieba: OnceLock::new(),
            han_words,
            other_words,
            hmm: settings.hmm,
            keep_case: settings.keep_case,
        })
    }

    fn jieba(&self) -> &jieba_rs::Jieba {
        self.jieba.get_or_init(|| {
            let mut jieba = jieba_rs::Jieba::new();
            for UserWord {
                word,
                frequency,
                tag,
            } in &self.han_words
            {
                let tag = tag
                    .as_deref()
                    .or((!jieba.has_word(word)).then_some(UserWord::TAG));
                jieba.add_word(word, frequency.map(|frequency| frequency as usize), tag);
            }
            // A frequency can be too low for the word ever to be chosen. jieba then knows the least that works.
            for UserWord { word, .. } in &self.han_words {
                if jieba.has_word(word) && jieba.cut(word, false).len() > 1 {
                    jieba.add_word(word, None, None);
                }
            }
            jieba
        })
    }

    fn cut_range(&self, range: Range<usize>, words: &mut Words) {
        let outline = self.outline(&words.text[..range.end], range.start, words.joins);
        if outline.text.is_ascii() {
            return outline
                .tokens
                .iter()
                .for_each(|token| push_gap_token(token, words));
        }
        let merger = Merger::new(&outline, range.start);
        if words.tags.is_empty() {
            merger.push(
                &self.jieba().cut(&outline.text, self.hmm),
                |token| (token.word, token.byte_start, ""),
                words,
            );
        } else {
            merger.push(
                &self.jieba().tag(&outline.text, self.hmm),
                |token| (token.word, token.byte_start, token.tag),
                words,
            );
        }
    }

    fn outline(&self, text: &str, mut at: usize, keep_punctuation: bool) -> Outline {
        let len = text.len() - at;
        let mut outline = Outline {
            text: String::with_capacity(len + 8),
            gaps: Vec::with_capacity(len / 64),
            tokens: Vec::with_capacity(len / 64),
        };
        while at < text.len() {
            let start = at + han_len(&text[at..]);
            outline.text.push_str(&text[at..start]);
            let first = outline.tokens.len();
            let end = scan_gap(text, start, keep_punctuation, &mut outline.tokens);
            if start < end {
                let from = outline.text.len();
                self.outline_gap(
                    text,
                    start..end,
                    &outline.tokens[first..],
                    &mut outline.text,
                );
                outline.gaps.push(Gap {
                    outline: from..outline.text.len(),
                    end,
                    tokens: first..outline.tokens.len(),
                });
            }
            at = end;
        }
        outline
    }

    /// All that jieba sees of a gap is whether each end touches the Han text as a letter would, since that decides
    /// what goes to the HMM. A word is shown as it is only if the dictionary joins it to its neighbours, as in `T恤`.
    fn outline_gap(
        &self,
        text: &str,
        gap: Range<usize>,
        tokens: &[Range<usize>],
        outline: &mut String,
    ) {
        let edge = |byte: u8| {
            if byte.is_ascii_alphanumeric() || b"+#&._%-".contains(&byte) {
                "0"
            } else {
                " "
            }
        };
        let (left, right) = (
            edge(text.as_bytes()[gap.start]),
            edge(text.as_bytes()[gap.end - 1]),
        );
        let first = tokens.first().filter(|token| token.start == gap.start);
        let last = tokens.last().filter(|token| token.end == gap.end);
        let first = first.and_then(|token| self.joined_spelling(&text[token.clone()], outline, ""));
        let last =
            last.and_then(|token| self.joined_spelling(&text[token.clone()], "", &text[gap.end..]));
        match (&first, &last) {
            (None, None) if left == right => outline.push_str(left),
            (_, Some(whole)) | (Some(whole), _) if tokens[0] == gap => outline.push_str(whole),
            _ => outline.extend([
                first.as_deref().unwrap_or(left),
                " ",
                last.as_deref().unwrap_or(right),
            ]),
        }
    }

    /// How the dictionary spells `word` in an entry that goes on into the Han text before or after it.
    fn joined_spelling(&self, word: &str, before: &str, after: &str) -> Option<String> {
        // The dictionary has at most five letters, three Han characters, and no number but that of `1号店`.
        let is_candidate =
            word.len() <= 5 && word.is_ascii() && (word == "1" || word.contains(is_letter));
        if !is_candidate {
            return None;
        }
        let is_joined = |word: &String| {
            let starts = before
                .char_indices()
                .rev()
                .take(2)
                .take_while(|&(_, c)| is_han(c));
            let ends = after.char_indices().take(3).take_while(|&(_, c)| is_han(c));
            let mut entries = starts
                .map(|(at, _)| [&before[at..], word].concat())
                .chain(ends.map(|(at, c)| [word, &after[..at + c.len_utf8()]].concat()));
            entries.any(|entry| self.jieba().has_word(&entry))
        };
        let capitals = (!self.keep_case).then(|| word.to_ascii_uppercase());
        capitals.into_iter().chain([word.into()]).find(is_joined)
    }
}

impl Segmenter for Jieba {
    fn cut(&self, text: &str, words: &mut Words) {
        let mut at = 0;
        for (found, tag) in self
            .other_words
            .iter()
            .flat_map(|user_words| user_words.find(text))
        {
            self.cut_range(at..found.start, words);
            at = found.end;
            words.push_word(found, tag);
        }
        self.cut_range(at..text.len(), words);
    }
}

/// Pushes jieba's tokens of an outline and the gaps' own tokens, in the order of the text.
struct Merger<'a> {
    outline: &'a Outline,
    gaps: std::slice::Iter<'a, Gap>,
    gap: Gap,
    /// Turns a place in the outline into one in the text. It wraps, since an outline can be the longer of the two.
    shift: usize,
}

impl<'a> Merger<'a> {
    const NO_GAP: Gap = Gap {
        outline: usize::MAX..usize::MAX,
        end: 0,
        tokens: 0..0,
    };

    fn new(outline: &'a Outline, shift: usize) -> Self {
        let mut gaps = outline.gaps.iter();
        Self {
            outline,
            gap: gaps.next().cloned().unwrap_or(Self::NO_GAP),
            gaps,
            shift,
        }
    }

    /// `parts` gives a token's text, its place in the outline, and its tag.
    #[inline]
    fn push<'t, T>(
        mut self,
        mut tokens: &[T],
        parts: impl Fn(&T) -> (&'t str, usize, &'t str),
        words: &mut Words,
    ) {
        words.reserve(tokens.len() + self.outline.tokens.len());
        loop {
            let (gap_start, shift) = (self.gap.outline.start, self.shift);
            let prose = tokens
                .iter()
                .map(&parts)
                .take_while(|(word, start, _)| start + word.len() <= gap_start);
            let pushed = words.push_prose(
                prose.map(|(word, start, tag)| (word.as_bytes(), start.wrapping_add(shift), tag)),
            );
            let Some((token, rest)) = tokens[pushed..].split_first() else {
                return;
            };
            self.push_at_gap(parts(token), words);
            tokens = rest;
        }
    }

    /// Such a token stands for the gap, or for a part of it, or joins one of its words to Han text.
    #[inline]
    fn push_at_gap(&mut self, (word, start, tag): (&str, usize, &str), words: &mut Words) {
        let (gap, tokens, end) = (&mut self.gap, &self.outline.tokens, start + word.len());
        if start < gap.outline.start {
            let joined = gap
                .tokens
                .next()
                .map_or(gap.outline.start.wrapping_add(self.shift), |i| {
                    tokens[i].end
                });
            words.push_word(start.wrapping_add(self.shift)..joined, tag);
        }
        if end >= gap.outline.end {
            let joined = (end > gap.outline.end)
                .then(|| gap.tokens.next_back().map_or(gap.end, |i| tokens[i].start));
            tokens[gap.tokens.clone()]
                .iter()
                .for_each(|token| push_gap_token(token, words));
            self.shift = gap.end.wrapping_sub(gap.outline.end);
            joined
                .into_iter()
                .for_each(|joined| words.push_word(joined..end.wrapping_add(self.shift), tag));
            self.gap = self.gaps.next().cloned().unwrap_or(Self::NO_GAP);
        }
    }
}

#[inline]
fn push_gap_token(token: &Range<usize>, words: &mut Words) {
    if token.is_empty() {
        return words.push_stop();
    }
    let is_number = !words.tags.is_empty() && !words.text[token.clone()].contains(is_letter);
    words.push_word(token.clone(), if is_number { "m" } else { "eng" });
}

/// The length of the prose and rarer Han characters that `text` begins with.
#[inline]
fn han_len(text: &str) -> usize {
    let mut len = 0;
    loop {
        len += prose_len(&text.as_bytes()[len..]);
        match text[len..].chars().next() {
            Some(c) if is_han(c) => len += c.len_utf8(),
            _ => return len,
        }
    }
}

/// Collects the tokens of the gap that begins at `at`, and returns where it ends.
#[inline]
fn scan_gap(
    text: &str,
    mut at: usize,
    keep_punctuation: bool,
    tokens: &mut Vec<Range<usize>>,
) -> usize {
    while let Some(c) = text[at..].chars().next() {
        let mut end = at + c.len_utf8();
        if c == ' ' {
        } else if is_word_char(c) {
            end = at + word_len(&text[at..]);
            tokens.push(at..end);
        } else if !c.is_ascii() && han_len(&text[at..end]) > 0 {
            break;
        } else if crate::chars::is_number(c) || is_han_sign(c) {
            tokens.push(at..end);
        } else if keep_punctuation {
            tokens.push(end..end);
        }
        at = end;
    }
    at
}
