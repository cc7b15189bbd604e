//! Finding a lexicon's Han words among the codes of a batch, and putting them into its route.

use std::hint::select_unpredictable as select;
use std::ops::Range;

use super::codes::{Code, GUESSED, NOTHING};
use super::dictionary::Dictionary;
use super::lattice::Step;
use super::trie::{self, Node};
use super::{tables, user_dictionary};
use crate::lexicon::{Entry, Rule};

pub(crate) struct HanWords {
    /// A word's id here is one more than its entry's number.
    nodes: Vec<Node>,
    /// By id: its rule, and the step that jieba takes for the same term, if there is one.
    known: Vec<(Rule, Option<Step>)>,
}

/// A match that changes the route.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub start: usize,
    end: usize,
    pub entry: usize,
}

/// One thread's buffers.
#[derive(Default)]
pub(super) struct Overlay {
    /// By place, whether a word begins there. The place after the last counts as one.
    pub is_start: Vec<bool>,
    pub found: Vec<Found>,
    /// The places where a listed word may begin, each with the node that its walk has reached.
    candidates: Vec<(u32, Node)>,
}

impl HanWords {
    pub fn can_hold(word: &str) -> bool {
        user_dictionary::can_hold(word)
    }

    /// `None` means that they are too many.
    pub fn new(entries: &[Entry], dictionary: &Dictionary) -> Option<Self> {
        let codes: Vec<Vec<Code>> = entries
            .iter()
            .map(|entry| entry.word.chars().map(tables::code).collect())
            .collect();
        let mut words: Vec<_> = codes
            .iter()
            .map(Vec::as_slice)
            .zip(1..=trie::MOST)
            .collect();
        words.sort_unstable();
        let known = entries.iter().zip(&codes).map(|(entry, codes)| {
            let id = dictionary
                .find(&entry.word)
                .filter(|_| entry.term() == &*entry.word);
            (entry.rule, id.map(|id| Step::new(id, codes.len())))
        });
        let known = std::iter::once((Rule::Whole, None)).chain(known).collect();
        Some(Self {
            nodes: trie::with_words(Vec::new(), &words).filter(|_| words.len() == entries.len())?,
            known,
        })
    }

    /// Every occurrence in a text, with its entry's number.
    pub fn find_all(&self, text: &str) -> Vec<(Range<usize>, usize)> {
        let (starts, codes): (Vec<_>, Vec<_>) = text
            .char_indices()
            .map(|(at, c)| (at, tables::code(c)))
            .unzip();
        let mut found = Vec::new();
        for (place, &start) in starts.iter().enumerate() {
            let words = trie::prefixes(&self.nodes, &codes[place..])
                .zip(1..)
                .filter(|&(id, _)| id != NOTHING);
            // A character that has a code has three bytes.
            found.extend(words.map(|(id, len)| (start..start + 3 * len, id as usize - 1)));
        }
        found
    }
}

impl Overlay {
    /// Finds the matches, once `is_start` is filled. Most of them are words of the route already, and are not noted.
    pub fn find(&mut self, han: &HanWords, codes: &[Code], steps: &[Step]) {
        let count = self.choose_candidates(&han.nodes, codes);
        let (
            Self {
                is_start,
                found,
                candidates,
            },
            nodes,
        ) = (self, &han.nodes[..]);
        found.clear();
        let mut taken = 0;
        for start in candidates[..count].iter().map(|&(place, _)| place as usize) {
            if start < taken {
                continue;
            }
            let allows = |&(id, end): &(u32, usize)| {
                id != NOTHING
                    && han.known[id as usize]
                        .0
                        .allows([start, start + 1, end], |place| is_start[place])
            };
            if let Some((id, end)) = trie::prefixes(nodes, &codes[start..])
                .zip(start + 1..)
                .filter(allows)
                .last()
            {
                taken = end;
                if !is_start[start] || han.known[id as usize].1 != Some(steps[start]) {
                    found.push(Found {
                        start,
                        end,
                        entry: id as usize - 1,
                    });
                }
            }
        }
    }

    /// Narrows the places down, a character at a time, and returns how many are left. As in the lattice, every walk is
    /// written down and a dead one is overwritten, since a branch on that could not be predicted.
    fn choose_candidates(&mut self, nodes: &[Node], codes: &[Code]) -> usize {
        // A walk stays at the first word that it reaches.
        let step = |node: Node, code: Code| {
            let child = nodes[trie::base(node) + usize::from(code)];
            let is_word = trie::id(node) != NOTHING;
            (
                select(is_word, node, child),
                is_word | (trie::label(child) == code),
            )
        };
        self.candidates
            .resize(self.candidates.len().max(codes.len()), (0, 0));
        let (candidates, mut count) = (&mut self.candidates[..], 0);
        for (place, pair) in codes.windows(2).enumerate() {
            let (node, goes_on) = step(nodes[usize::from(pair[0])], pair[1]);
            candidates[count] = (place as u32, node);
            count += usize::from(goes_on);
        }
        for depth in 2..4 {
            for walk in 0..std::mem::take(&mut count) {
                let (place, node) = candidates[walk];
                let (node, goes_on) =
                    step(node, codes[(place as usize + depth).min(codes.len() - 1)]);
                candidates[count] = (place, node);
                count += usize::from(goes_on);
            }
        }
        count
    }

    /// Makes a word of each match, and of what it leaves of the words at its ends.
    pub fn apply(&mut self, dictionary: &Dictionary, codes: &[Code], steps: &mut [Step]) {
        let Self {
            is_start, found, ..
        } = self;
        for (number, &Found { start, end, .. }) in found.iter().enumerate() {
            let next_match = found
                .get(number + 1)
                .map_or(codes.len() - 1, |next| next.start);
            let before = is_start[..=start]
                .iter()
                .rposition(|&is_start| is_start)
                .unwrap_or(0);
            let after = (end..next_match)
                .find(|&place| is_start[place])
                .unwrap_or(next_match);
            for word in [before..start, start..end, end..after]
                .into_iter()
                .filter(|word| !word.is_empty())
            {
                let is_character = word.len() == 1 && word.start != start;
                let id = if is_character {
                    trie::id(dictionary.nodes[usize::from(codes[word.start])])
                } else {
                    GUESSED
                };
                steps[word.clone()].fill(Step::new(NOTHING, 1));
                steps[word.start] = Step::new(id, 1);
                is_start[word.clone()].fill(false);
                is_start[word.start] = true;
            }
            // The next match may begin inside the word that this one ends in.
            is_start[after] = true;
        }
    }
}
