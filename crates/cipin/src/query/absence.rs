//! Why a word is not found.

use cipin_corpus::Advice;
use cipin_text::{Analyzer, Kind};

use crate::Result;

/// Why a word is no term of a corpus.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Absence {
    /// It would be a term, but is in no document.
    Unseen,
    /// The analyzer cuts it into these. A lexicon would keep it whole.
    CutApart(Vec<String>),
    /// The analyzer makes no term of it, as of a stop word.
    Dropped,
}

impl Absence {
    /// Each of `words`, with why it would be missing if it is.
    pub(crate) fn of_each(
        analyzer: &Analyzer,
        words: impl Iterator<Item: AsRef<str>>,
    ) -> Result<Vec<(String, Self)>> {
        let (mut cutter, settings) = (analyzer.cutter(), analyzer.settings());
        let mut absence = |word: &str| {
            let mut terms = Vec::new();
            cutter.cut(word, |own| terms.extend(own.iter().map(String::from)))?;
            // A word's part of speech depends on the text around it, which tagged text does not even have here.
            let may_be_term = terms.contains(&analyzer.counts_as(word))
                || cutter.words() == 1
                    && settings.name == Kind::Tagged
                    && !settings.tags.is_empty();
            let absence = match cutter.words() {
                _ if may_be_term => Self::Unseen,
                2.. if !terms.is_empty() => Self::CutApart(terms),
                _ => Self::Dropped,
            };
            Ok((word.into(), absence))
        };
        words.map(|word| absence(word.as_ref())).collect()
    }

    /// A sentence about `word`, and the option that would help.
    pub fn explain(&self, word: &str) -> (String, Option<Advice>) {
        match self {
            Self::Unseen => (format!("{word} is in no document"), None),
            Self::Dropped => (
                format!("{word} is not a term here; the analyzer or its filters drop it"),
                None,
            ),
            Self::CutApart(terms) => (
                format!(
                    "{word} is not a term here; the analyzer cuts it into {}",
                    terms.join(" / ")
                ),
                Some(Advice::new(
                    "To keep it whole, list it in a file and give that to",
                    "lexicon",
                    "FILE",
                )),
            ),
        }
    }
}
