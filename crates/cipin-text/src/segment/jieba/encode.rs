//! Turning text into a batch of codes, and finding the words of its gaps.

use std::ops::Range;

use super::codes::{self, Code, END, FIRST_HAN, FIRST_LATIN, GAP, JOINT, RARE, ends_clause};
use super::dictionary::Dictionary;
use super::script::word_len;
use super::{tables, trie};
use crate::chars::{is_han, is_han_sign, is_number, is_word_char, prose_len};
use crate::normalize::{Normalizer, groups_wide_digits};

/// A batch is full with so many codes, or so many tokens.
const BATCH: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TokenKind {
    /// A word or a number, in any script but Han.
    Word,
    Punctuation,
    /// A Han character without a code.
    Han,
}

/// Something of the text that the codes do not spell.
#[derive(Clone, Copy)]
pub(super) struct Token {
    start: u32,
    end: u32,
    /// The place of the code that stands for it.
    pub place: u32,
    pub kind: TokenKind,
}

impl Token {
    /// Its bytes in the normalized text.
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Default)]
pub(super) struct Batch {
    pub codes: Vec<Code>,
    pub tokens: Vec<Token>,
}

pub(super) struct Encoder<'a> {
    pub batch: &'a mut Batch,
    pub dictionary: &'a Dictionary,
    pub normalizer: &'a Normalizer,
    /// A plain count need not know where punctuation is.
    pub keeps_punctuation: bool,
    /// Whether a space counts as punctuation.
    pub keeps_spaces: bool,
}

impl Encoder<'_> {
    /// Normalizes and encodes `raw` in one pass. Chinese prose needs no normalizing, so only its gaps are copied, into
    /// `gaps`. `false` means that this text must be normalized whole, or needs more than one batch.
    pub fn encode_raw(&mut self, raw: &str, gaps: &mut String) -> bool {
        gaps.clear();
        let mut at = 0;
        while at < raw.len() {
            at += self.push_prose(&raw.as_bytes()[at..]);
            let end = gap_end(raw, at);
            // The mark keeps the normalizer from taking the last gap for this one's neighbour.
            gaps.push('\n');
            let start = gaps.len();
            let is_local = self.normalizer.append_gap(&raw[at..end], gaps);
            if !is_local
                || self.encode(gaps, start, &raw[end..]) < gaps.len()
                || self.batch.codes.len() >= BATCH
            {
                return false;
            }
            at = end;
        }
        true
    }

    /// Encodes normalized text from `at` on, until the batch is full, and returns where it stopped.
    /// `raw_after` is the text that follows `text`, if any does.
    #[inline]
    pub fn encode(&mut self, text: &str, mut at: usize, raw_after: &str) -> usize {
        while let Some(c) = text[at..].chars().next() {
            // A clause's cut depends on all of it, so a batch goes on to the clause's end.
            let Batch { codes, tokens } = &*self.batch;
            if tokens.len() >= BATCH
                || codes.len() >= BATCH && codes.last().is_some_and(|&code| ends_clause(code))
            {
                break;
            }
            at = if tables::code(c) != END {
                at + self.push_prose(&text.as_bytes()[at..])
            } else if is_han(c) {
                self.push_rare(c, at)
            } else {
                self.push_gap(text, at, raw_after)
            };
        }
        at
    }

    /// Takes the characters with a code that `bytes` begins with, and returns their length. Each has three bytes.
    #[inline]
    fn push_prose(&mut self, bytes: &[u8]) -> usize {
        let (table, codes) = (&tables::codes()[..1 << 16], &mut self.batch.codes);
        let before = codes.len();
        let characters = bytes.as_chunks::<3>().0;
        let characters = &characters[..characters.len().min(BATCH.saturating_sub(before).max(1))];
        // Filling a few places ahead is quicker than checking for room at each character.
        for some in characters.chunks(128) {
            let start = codes.len();
            codes.resize(start + some.len(), END);
            for (taken, (room, &[a, b, c])) in codes[start..].iter_mut().zip(some).enumerate() {
                *room = table[usize::from(a & 0x0f) << 12
                    | usize::from(b & 0x3f) << 6
                    | usize::from(c & 0x3f)];
                if a >> 4 != 0xe || *room == END {
                    codes.truncate(start + taken);
                    return 3 * (codes.len() - before);
                }
            }
        }
        3 * characters.len()
    }

    #[cold]
    fn push_rare(&mut self, c: char, at: usize) -> usize {
        // jieba takes the newest Han characters for punctuation, but each is still a word.
        let is_han_to_jieba =
            matches!(c as u32, 0..=0x2a6df | 0x2a700..=0x2ebef | 0x2f800..=0x2fa1f);
        self.push_token(at..at + c.len_utf8(), TokenKind::Han);
        self.batch
            .codes
            .push(if is_han_to_jieba { RARE } else { GAP });
        at + c.len_utf8()
    }

    #[inline]
    fn push_token(&mut self, Range { start, end }: Range<usize>, kind: TokenKind) {
        let place = self.batch.codes.len() as u32;
        self.batch.tokens.push(Token {
            start: start as u32,
            end: end as u32,
            place,
            kind,
        });
    }

    /// Takes the gap that begins at `start`, and returns where it ends.
    #[inline]
    fn push_gap(&mut self, text: &str, start: usize, raw_after: &str) -> usize {
        let first_token = self.batch.tokens.len();
        let end = self.scan_gap(text, start);
        let tokens = &self.batch.tokens[first_token..];
        let first = tokens.first().filter(|token| token.range().start == start);
        let last = tokens.last().filter(|token| token.range().end == end);
        let joined_left = first.and_then(|token| self.joined_left(&text[token.range()]));
        let joined_right = last
            .and_then(|token| self.joined_right(&text[token.range()], [&text[end..], raw_after]));
        let is_one_word = first.is_some_and(|token| token.range().end == end);

        let (left, right) = (edge(text.as_bytes()[start]), edge(text.as_bytes()[end - 1]));
        let Batch { codes, tokens } = &mut *self.batch;
        match joined_right.or(joined_left) {
            None if left == right => codes.push(left),
            Some(word) if is_one_word => codes.push(word),
            _ => {
                // The words at the ends may become parts of Han words, so they get places of their own.
                let last_token = tokens.len().wrapping_sub(1);
                for (index, token) in tokens
                    .iter_mut()
                    .enumerate()
                    .skip(first_token + usize::from(joined_left.is_some()))
                {
                    token.place += if index == last_token && joined_right.is_some() {
                        2
                    } else {
                        1
                    };
                }
                codes.extend([
                    joined_left.unwrap_or(left),
                    GAP,
                    joined_right.unwrap_or(right),
                ]);
            }
        }
        end
    }

    /// Collects the tokens of a gap, and returns where it ends.
    #[inline]
    fn scan_gap(&mut self, text: &str, mut at: usize) -> usize {
        while let Some(c) = text[at..]
            .chars()
            .next()
            .filter(|_| self.batch.tokens.len() < BATCH)
        {
            let mut end = at + c.len_utf8();
            if c == ' ' && !self.keeps_spaces {
            } else if is_word_char(c) {
                end = at + word_len(&text[at..]);
                self.push_token(at..end, TokenKind::Word);
            } else if !c.is_ascii() && (tables::code(c) != END || is_han(c)) {
                break;
            } else if is_number(c) || is_han_sign(c) {
                self.push_token(at..end, TokenKind::Word);
            } else if self.keeps_punctuation {
                self.push_token(at..end, TokenKind::Punctuation);
            }
            at = end;
        }
        at
    }

    /// The code of `word`, if some entry joins it to the Han text before it, as in `阿Q`.
    #[inline]
    fn joined_left(&self, word: &str) -> Option<Code> {
        let before = &self.batch.codes[self.batch.codes.len().saturating_sub(2)..];
        before.last().filter(|&&code| code >= FIRST_HAN)?;
        self.latin_code(word, |code| {
            (0..before.len()).any(|from| self.dictionary.has(&[&before[from..], &[code]].concat()))
        })
    }

    /// The code of `word`, if some entry joins it to the Han text after it, as in `T恤`.
    #[inline]
    fn joined_right(&self, word: &str, [after, raw_after]: [&str; 2]) -> Option<Code> {
        let next = after.chars().chain(raw_after.chars()).next();
        next.filter(|c| !c.is_ascii() && !matches!(tables::code(*c), codes::PUNCTUATION))?;
        self.latin_code(word, |code| {
            // An entry has at most three Han characters, and normalization may remove a few.
            let raw_after = &raw_after[..raw_after.floor_char_boundary(32)];
            let mut normalized = String::new();
            self.normalizer.append_gap(raw_after, &mut normalized);
            let han = after
                .chars()
                .chain(normalized.chars())
                .take(3)
                .map(tables::code)
                .take_while(|&code| code >= FIRST_HAN);
            let codes: Vec<_> = std::iter::once(code).chain(han).collect();
            trie::prefixes(&self.dictionary.nodes, &codes)
                .skip(1)
                .any(|id| self.dictionary.is_word(id))
        })
    }

    /// The first code for a spelling of `word` that `is_joined` takes. Capitals sort first.
    #[inline]
    fn latin_code(&self, word: &str, is_joined: impl Fn(Code) -> bool) -> Option<Code> {
        // This passes over numbers quickly. The only one in the dictionary is that of `1号店`.
        if word.len() > 5 || word != "1" && word.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let folds_case = !self.normalizer.keeps_case();
        let is_spelling = |latin: &str| {
            latin.eq_ignore_ascii_case(word)
                && (latin == word || folds_case && !latin.contains(char::is_lowercase))
        };
        let spellings = tables::LATIN
            .iter()
            .zip(FIRST_LATIN..)
            .filter(|(latin, _)| is_spelling(latin));
        spellings
            .map(|(_, code)| code)
            .find(|&code| is_joined(code))
    }
}

/// jieba reads on through letters, digits and a few symbols, and anything else ends its clause.
#[inline]
fn edge(byte: u8) -> Code {
    if byte.is_ascii_alphanumeric()
        || matches!(byte, b'+' | b'#' | b'&' | b'.' | b'_' | b'%' | b'-')
    {
        JOINT
    } else {
        GAP
    }
}

/// Where prose begins again, in text that is not normalized.
#[inline]
fn gap_end(raw: &str, start: usize) -> usize {
    for (offset, c) in raw[start..].char_indices() {
        let at = start + offset;
        if codes::has_code(c) {
            return at;
        }
        let is_mark = !c.is_ascii() && prose_len(&raw.as_bytes()[at..at + c.len_utf8()]) > 0;
        if is_mark && !groups_wide_digits(&raw[..at], &raw[at..]) {
            return at;
        }
    }
    raw.len()
}
