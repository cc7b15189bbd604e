//! Numbering terms.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::id_map::IdMap;
use crate::MAX_NGRAM;
use crate::filter::Rules;
use crate::segment::jieba::Dictionary;
use crate::segment::jieba::codes::{NOTHING, STOP};

/// Gives each distinct term one id. Get one from [`Analyzer::term_ids`](crate::Analyzer::term_ids).
///
/// A word of the dictionary always has the same id. Any other term gets the next free one when it first comes.
pub struct TermIds {
    dictionary: Arc<Dictionary>,
    /// The terms that the dictionary lacks, in the order of their ids.
    entries: Vec<Entry>,
    spellings: String,
    by_spelling: BySpelling,
    by_parts: IdMap<u32>,
    /// Under filters or a stemmer, the term that each word has become.
    by_word: BySpelling,
    /// The n-grams of each length that end at the last word, so that the next word can go on from them.
    pub(super) open_ngrams: [u32; MAX_NGRAM],
}

#[derive(Clone, Copy)]
enum Entry {
    /// A range of `spellings`. It has no space.
    Spelled(u32, u32),
    /// A term, a space, and a term without a space. Every term with a space is kept so, and therefore has one id
    /// whether it came as one word or as several.
    Joined(u32, u32),
}

/// Text of 1 to 16 bytes, as two numbers. No term holds a NUL, so the zeros after it tell its length.
#[derive(Clone, Copy)]
pub(crate) struct ShortText([u64; 2]);

impl ShortText {
    #[inline]
    pub fn new(text: &str, range: Range<usize>) -> Option<Self> {
        let len = Some(range.len()).filter(|len| (1..=16).contains(len))?;
        // Loading 16 bytes and masking them takes no branch on the length, which no processor could predict.
        let window = text.as_bytes()[range.start..]
            .first_chunk()
            .copied()
            .unwrap_or_else(|| {
                let mut padded = [0; 16];
                padded[..len].copy_from_slice(&text.as_bytes()[range]);
                padded
            });
        let number = u128::from_le_bytes(window) & u128::MAX >> (128 - 8 * len);
        Some(Self([number as u64, (number >> 64) as u64]))
    }

    fn with_text<T>(self, work: impl FnOnce(&str) -> T) -> T {
        let bytes = self.0.map(u64::to_le_bytes);
        work(
            str::from_utf8(bytes.as_flattened())
                .expect("it was made from text")
                .trim_end_matches('\0'),
        )
    }
}

/// A map from text to ids.
#[derive(Default)]
struct BySpelling {
    short: IdMap<u64>,
    long: HashMap<Box<str>, u32>,
    long_bytes: usize,
}

impl BySpelling {
    /// The id of `text`. If that is new it is [`NOTHING`], and the caller must set it.
    fn entry(&mut self, text: &str) -> &mut u32 {
        match ShortText::new(text, 0..text.len()) {
            Some(short) => self.short.entry(short.0),
            None => self.long_entry(text),
        }
    }

    fn long_entry(&mut self, text: &str) -> &mut u32 {
        self.long.entry(text.into()).or_insert_with(|| {
            self.long_bytes += text.len() + 64;
            NOTHING
        })
    }

    fn bytes(&self) -> usize {
        self.short.bytes() + self.long_bytes
    }
}

impl TermIds {
    /// The id of no term. A cutter gives it at its [`Breaks`](crate::Breaks).
    pub const BREAK: u32 = STOP;
    pub(crate) fn new(dictionary: Arc<Dictionary>) -> Self {
        let (entries, spellings, by_spelling, by_parts, by_word) = Default::default();
        Self {
            dictionary,
            entries,
            spellings,
            by_spelling,
            by_parts,
            by_word,
            open_ngrams: [STOP; MAX_NGRAM],
        }
    }

    /// One more than the greatest id so far.
    #[inline]
    pub fn end(&self) -> u32 {
        self.dictionary.end() + self.entries.len() as u32
    }

    /// The memory that it holds, with what it would take to grow.
    pub fn bytes(&self) -> usize {
        let vectors = size_of_val(&self.entries[..]) + self.spellings.len();
        2 * vectors + self.by_spelling.bytes() + self.by_parts.bytes() + self.by_word.bytes()
    }

    /// Forgets the terms that the dictionary lacks, and frees their memory. This may be done in the middle of a text.
    pub fn clear(&mut self) {
        let old = std::mem::replace(self, Self::new(self.dictionary.clone()));
        for (length, &id) in old
            .open_ngrams
            .iter()
            .enumerate()
            .filter(|(_, id)| **id != STOP)
        {
            let mut term = String::new();
            old.spell(id, &mut term);
            self.open_ngrams[length] = self.of_term(&term);
        }
    }

    /// Appends the term that has this id.
    #[inline]
    pub fn spell(&self, id: u32, out: &mut String) {
        match self.entry(id) {
            None => out.push_str(self.dictionary.spelling(id)),
            Some(entry) => self.spell_entry(entry, out),
        }
    }

    fn spell_entry(&self, mut entry: Entry, out: &mut String) {
        // A word may have thousands of spaces, so this is a loop, with a list only for what is longer than an n-gram.
        let (mut near, mut far, mut later) = ([NOTHING; MAX_NGRAM], Vec::new(), 0);
        loop {
            match entry {
                Entry::Spelled(start, end) => {
                    break out.push_str(&self.spellings[start as usize..end as usize]);
                }
                Entry::Joined(first, last) => {
                    near.get_mut(later)
                        .map(|room| *room = last)
                        .unwrap_or_else(|| far.push(last));
                    later += 1;
                    let Some(inner) = self.entry(first) else {
                        break self.spell(first, out);
                    };
                    entry = inner;
                }
            }
        }
        for &piece in far
            .iter()
            .rev()
            .chain(near[..later.min(MAX_NGRAM)].iter().rev())
        {
            out.push(' ');
            self.spell(piece, out);
        }
    }

    #[inline]
    fn entry(&self, id: u32) -> Option<Entry> {
        Some(self.entries[id.checked_sub(self.dictionary.end())? as usize])
    }

    /// Says that [`of_short_word`](Self::of_short_word) will soon be asked this.
    #[inline]
    pub(crate) fn expect_word(&self, word: ShortText, rules: &Rules) {
        let map = if rules.change_no_word() {
            &self.by_spelling
        } else {
            &self.by_word
        };
        map.short.expect(word.0);
    }

    /// The same as [`of_word`](Self::of_word), and faster.
    #[inline]
    pub(crate) fn of_short_word(&mut self, word: ShortText, rules: &Rules) -> u32 {
        let map = if rules.change_no_word() {
            &self.by_spelling
        } else {
            &self.by_word
        };
        match map.short.get(word.0) {
            NOTHING => word.with_text(|word| self.of_word(word, rules)),
            id => id,
        }
    }

    /// The id of the term that a word becomes, or [`STOP`] if it is dropped.
    #[inline(never)]
    pub(crate) fn of_word(&mut self, word: &str, rules: &Rules) -> u32 {
        if rules.change_no_word() {
            return self.of_term(word);
        }
        let known = *self.by_word.entry(word);
        if known != NOTHING {
            return known;
        }
        let term = rules
            .filter
            .keeps_word(word)
            .then(|| rules.stemming.stem(word));
        let id = term.map_or(STOP, |term| self.of_term(&term));
        *self.by_word.entry(word) = id;
        id
    }

    /// The id of any text, taken as a term just as it is.
    pub fn of_term(&mut self, term: &str) -> u32 {
        let known = *self.by_spelling.entry(term);
        if known != NOTHING {
            return known;
        }
        let id = if let Some((first, rest)) = term.split_once(' ') {
            let first = self.of_term(first);
            self.join_pieces(first, rest)
        } else if let Some(id) = self.dictionary.find(term) {
            id
        } else {
            let start = self.spellings.len();
            self.spellings.push_str(term);
            self.entries
                .push(Entry::Spelled(start as u32, self.spellings.len() as u32));
            self.end() - 1
        };
        *self.by_spelling.entry(term) = id;
        id
    }

    /// The id of a term, a space and a word.
    #[inline]
    pub(super) fn joined(&mut self, term: u32, word: u32) -> u32 {
        if let Some(Entry::Joined(..)) = self.entry(word) {
            std::hint::cold_path();
            let mut pieces = String::new();
            self.spell(word, &mut pieces);
            return self.join_pieces(term, &pieces);
        }
        let next = self.end();
        let id = self.by_parts.entry([term, word]);
        if *id == NOTHING {
            *id = next;
            self.entries.push(Entry::Joined(term, word));
        }
        *id
    }

    #[cold]
    fn join_pieces(&mut self, term: u32, pieces: &str) -> u32 {
        pieces.split(' ').fold(term, |term, piece| {
            let piece = self.of_term(piece);
            self.joined(term, piece)
        })
    }

    /// Says that [`joined`](Self::joined) will soon be asked this.
    #[inline]
    pub(super) fn expect_joined(&self, term: u32, word: u32) {
        self.by_parts.expect([term, word]);
    }
}
