//! Finding listed words that have a character which is not Han, and so are in no trie of ours.

use std::cmp::Reverse;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input};

use crate::chars::{is_number, is_word_char};
use crate::segment::jieba::script::word_len;
use crate::{Error, SettingsError};

pub(crate) struct Finder {
    automaton: AhoCorasick,
    /// If every word has an ASCII character, as most do: how many bytes a word can reach before and after its first.
    reach: Option<(usize, usize)>,
}

impl Finder {
    pub fn new(words: &[&str]) -> Result<Option<Self>, Error> {
        if words.is_empty() {
            return Ok(None);
        }
        // The full table is the fastest, but its size grows with every byte of every word.
        let kind = (words.len() <= 2000).then_some(AhoCorasickKind::DFA);
        let automaton = AhoCorasick::builder().kind(kind).build(words);
        let reach = words.iter().try_fold((0, 0), |(before, after), word| {
            let first = word.bytes().position(|byte| byte.is_ascii())?;
            Some((first.max(before), (word.len() - first).max(after)))
        });
        let automaton = automaton.map_err(|error| SettingsError::TooLarge(error.to_string()))?;
        Ok(Some(Self { reach, automaton }))
    }

    pub fn occurs_in(&self, text: &str) -> bool {
        self.automaton.is_match(text)
    }

    /// Every occurrence with its word's number, by where it begins and then longest first.
    pub fn find_all(&self, text: &str) -> Vec<(Range<usize>, usize)> {
        let search = |range| {
            self.automaton
                .find_overlapping_iter(Input::new(text).span(range))
        };
        let found = self
            .worth_searching(text.as_bytes())
            .into_iter()
            .flat_map(search);
        let mut found: Vec<_> = found
            .map(|found| (found.range(), found.pattern().as_usize()))
            .collect();
        found.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
        found
    }

    /// The ranges of `text` that may hold a match. Little of Chinese text is near an ASCII character.
    fn worth_searching(&self, text: &[u8]) -> Vec<Range<usize>> {
        const BLOCK: usize = 8;
        let Some((before, after)) = self.reach else {
            return std::iter::once(0..text.len()).collect();
        };
        let (blocks, _) = text.as_chunks::<BLOCK>();
        let has_ascii =
            |block: &[u8; BLOCK]| !u64::from_ne_bytes(*block) & 0x8080_8080_8080_8080 != 0;
        let with_ascii = blocks
            .iter()
            .enumerate()
            .filter(|(_, block)| has_ascii(block));
        // The bytes after the last whole block are always searched.
        let numbers = with_ascii.map(|(number, _)| number).chain([blocks.len()]);
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for at in numbers.map(|number| number * BLOCK) {
            let near = at.saturating_sub(before)..text.len().min(at + BLOCK + after);
            match ranges.last_mut() {
                Some(last) if last.end >= near.start => last.end = near.end,
                _ => ranges.push(near),
            }
        }
        ranges
    }
}

/// Whether a match leaves the words and numbers around it whole.
pub(crate) fn stands_alone(text: &str, Range { start, end }: Range<usize>) -> bool {
    let word = &text[start..end];
    // `ai` is inside `open-ai`. But `5g基站` reaches beyond `4g-5g`, so there the hyphen may part them.
    let is_plain = word.starts_with(is_word_char) && word_len(word) == word.len();
    let splits = |before: &str, after: &str| {
        let (left, right) = (before.chars().next_back(), after.chars().next());
        let (Some(left), Some(right)) = (left, right) else {
            return false;
        };
        let joins = |a: &str, mark: char, b: &str| match mark {
            '.' | ',' if a.ends_with(is_number) && b.starts_with(is_number) => {
                mark == '.' || b.bytes().take(4).take_while(u8::is_ascii_digit).count() == 3
            }
            '.' | '_' | '-' => is_plain && a.ends_with(is_word_char) && b.starts_with(is_word_char),
            _ => false,
        };
        is_word_char(left) && is_word_char(right)
            || joins(&before[..before.len() - left.len_utf8()], left, after)
            || joins(before, right, &after[right.len_utf8()..])
    };
    !splits(&text[..start], &text[start..])
        && !splits(&text[..end], &text[end..])
        && !is_in_url(&text[..start], word)
}

pub(crate) fn is_in_url(before: &str, word: &str) -> bool {
    const LONGEST_URL: usize = 2048;
    let ascii = before
        .bytes()
        .rev()
        .take(LONGEST_URL)
        .take_while(u8::is_ascii_graphic)
        .count();
    word.is_ascii() && before[before.len() - ascii..].contains("://")
}

/// Keeps those of [`Finder::find_all`]'s occurrences that `is_allowed`, leftmost and then longest, without overlaps.
pub(crate) fn keep_leftmost(
    found: &mut Vec<(Range<usize>, usize)>,
    is_allowed: impl Fn(Range<usize>, usize) -> bool,
) {
    let mut taken = 0;
    found.retain(|(range, word)| {
        let is_kept = range.start >= taken && is_allowed(range.clone(), *word);
        taken = if is_kept { range.end } else { taken };
        is_kept
    });
}
