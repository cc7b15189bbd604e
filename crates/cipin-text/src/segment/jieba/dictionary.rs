//! The words that are known, each with an id, a score and a tag.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use super::codes::{self, Code, FIRST_HAN, NOTHING};
use super::tables;
use super::trie::{self, Node};

/// The tag of an id that has no entry. Every character has an id, whether or not it is a word.
pub(super) const NO_ENTRY: u16 = 0;

/// jieba's dictionary, perhaps with the user's words in it.
#[derive(Clone)]
pub(crate) struct Dictionary {
    pub(super) nodes: Cow<'static, [Node]>,
    /// By id, the logarithm of a word's probability. It is minus infinity for what is no word.
    pub(super) scores: Cow<'static, [f64]>,
    /// The score of a character that begins no word.
    pub(super) unknown: f64,
    /// By id, a place in `tag_names`.
    pub(super) tags: Cow<'static, [u16]>,
    pub(super) tag_names: Vec<Cow<'static, str>>,
    /// The words that the user has added. Their ids follow jieba's own.
    pub(super) added: Vec<Box<str>>,
}

impl Dictionary {
    pub fn built_in() -> Arc<Self> {
        static BUILT_IN: LazyLock<Arc<Dictionary>> = LazyLock::new(|| {
            Arc::new(Dictionary {
                nodes: tables::nodes().into(),
                scores: tables::scores().into(),
                unknown: -(tables::TOTAL as f64).ln(),
                tags: tables::tags().into(),
                tag_names: tables::TAG_NAMES.iter().map(|&name| name.into()).collect(),
                added: Vec::new(),
            })
        });
        BUILT_IN.clone()
    }

    /// One more than the greatest id.
    #[inline]
    pub fn end(&self) -> u32 {
        self.scores.len() as u32
    }

    /// The id of a Han character, or of punctuation.
    #[inline]
    pub fn character_id(&self, c: char) -> u32 {
        trie::id(self.nodes[usize::from(tables::code(c))])
    }

    /// The id of a word of Han characters.
    pub fn find(&self, word: &str) -> Option<u32> {
        let mut codes = word
            .chars()
            .map(|c| Some(tables::code(c)).filter(|&code| code >= FIRST_HAN));
        let first = self.nodes[usize::from(codes.next()??)];
        let last = codes.try_fold(first, |parent, code| {
            trie::child(&self.nodes, parent, code?)
        })?;
        Some(trie::id(last)).filter(|&id| id != NOTHING)
    }

    /// Whether these codes are a word that can be chosen.
    #[inline]
    pub(super) fn has(&self, word: &[Code]) -> bool {
        self.is_word(trie::find(&self.nodes, word))
    }

    #[inline]
    pub(super) fn is_word(&self, id: u32) -> bool {
        self.scores[id as usize] > f64::NEG_INFINITY
    }

    /// The text of a word from [`codes::FIRST_PLAIN`] on.
    #[inline]
    pub fn spelling(&self, id: u32) -> &str {
        debug_assert!(id >= codes::FIRST_PLAIN);
        let (ends, id) = (tables::spelling_ends(), id as usize);
        match ends.get(id) {
            Some(&end) => &tables::SPELLINGS[ends[id - 1] as usize..end as usize],
            None => &self.added[id - ends.len()],
        }
    }

    /// The part of speech of any Han word. For one that has no entry, it is a guess.
    pub fn tag_or_guess(&self, word: &str) -> Cow<'_, str> {
        self.tag_of(word)
            .map_or_else(|| super::tagger::guess(word).into(), Cow::from)
    }

    pub fn tag_of(&self, word: &str) -> Option<&str> {
        self.tag(self.find(word)?)
    }

    pub(super) fn tag(&self, id: u32) -> Option<&str> {
        let tag = self.tags[id as usize];
        (tag != NO_ENTRY).then(|| &*self.tag_names[usize::from(tag)])
    }
}
