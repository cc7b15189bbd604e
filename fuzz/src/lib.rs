//! What the fuzzers share. `scripts/fuzz` runs them.

#[path = "../../crates/cipin-corpus/tests/splits/check.rs"]
mod splits;

use cipin_corpus::Format;
use cipin_text::{Analyzer, Settings};

/// The input's length chooses the size of the splits, so that a seed can be a plain file.
pub fn read(bytes: &[u8], format: Option<Format>) {
    splits::check(bytes, format, 1 + bytes.len() as u64 % 97);
}

pub fn cut(text: &str, settings: Settings) {
    // Beyond ASCII, the analyzer's tables know more letters than the standard library's.
    let may_be_letter = |c: char| c.is_ascii_alphanumeric() || !c.is_ascii();
    for term in Analyzer::new(settings).unwrap().terms(text).unwrap() {
        assert!(
            term.chars().any(may_be_letter) && !term.contains(char::is_control),
            "{term:?}"
        );
    }
}
