//! The Traditional forms of the built-in Chinese stop words.

use std::collections::BTreeSet;

/// One on each line, in the general, Taiwan and Hong Kong spellings.
pub fn traditional() -> String {
    let simplified: BTreeSet<_> = ::stop_words::lookup("zh")
        .expect("NLTK has this list")
        .iter()
        .map(|word| word.trim())
        .collect();
    let forms = |word: &&str| [hanconv::s2t(word), hanconv::s2tw(word), hanconv::s2hk(word)];
    let new: BTreeSet<_> = simplified
        .iter()
        .flat_map(forms)
        .filter(|form| !simplified.contains(&**form))
        .collect();
    Vec::from_iter(new).join("\n")
}
