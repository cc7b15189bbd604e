//! Terms, as ids and as text.

mod id_map;
pub(crate) mod ids;
pub(crate) mod ngram;

use crate::TermIds;

/// Some terms of a text, in order. They lie in one buffer, so none is allocated.
#[derive(Default)]
pub struct Terms {
    /// Each term, and a space after it.
    text: String,
    /// Where each of those spaces is.
    ends: Vec<u32>,
}

impl Terms {
    pub(crate) fn fill(&mut self, ids: impl Iterator<Item = u32>, spellings: &TermIds) {
        self.text.clear();
        self.ends.clear();
        self.ends.extend(ids.map(|id| {
            spellings.spell(id, &mut self.text);
            self.text.push(' ');
            self.text.len() as u32 - 1
        }));
    }

    /// How many terms there are.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there is no term.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The term at `index`, which must be below [`len`](Self::len).
    pub fn get(&self, index: usize) -> &str {
        let start = index
            .checked_sub(1)
            .map_or(0, |before| self.ends[before] + 1);
        &self.text[start as usize..self.ends[index] as usize]
    }

    /// The terms in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// All the terms, with a space after each.
    pub fn spaced(&self) -> &str {
        &self.text
    }
}
