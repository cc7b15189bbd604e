//! Terms from Chinese and mixed text.
//!
//! [`Settings`] say what to do, and are saved with every result. An [`Analyzer`] is built from them once and shared.
//! Each thread takes a [`Cutter`] from it, which owns the buffers. Text passes through these stages: patterns to remove,
//! markup, normalization, a [`Segmenter`], a lexicon, filters, and n-grams.
//!
//! ```
//! use cipin_text::{Analyzer, Settings};
//!
//! let analyzer = Analyzer::new(Settings::default())?;
//! assert_eq!(analyzer.terms("２０３５年，买T恤")?, ["2035", "年", "买", "t恤"]);
//! # Ok::<(), cipin_text::Error>(())
//! ```

mod analyzer;
mod chars;
mod cutter;
mod error;
mod filter;
mod finder;
mod lexicon;
mod lists;
mod markup;
mod normalize;
mod segment;
mod settings;
pub mod tags;
mod terms;
mod version;

pub use analyzer::Analyzer;
pub use chars::is_han;
pub use cutter::{Breaks, Cutter, Locator};
pub use error::{Error, SettingsError};
pub use filter::kinds::TermKind;
pub use filter::{ContentWords, TermFilter};
pub use lexicon::{LexiconWord, Match};
pub use lists::{
    Dictionary, ListEntry, ListError, ListKind, UserWord, WordList, built_in_stop_words,
    parse_stop_words,
};
pub use markup::is_emoji;
pub use segment::Segmenter;
pub use segment::words::Words;
pub use settings::{Kind, Settings};
pub use terms::Terms;
pub use terms::ids::TermIds;

/// The most bytes that one word may have.
pub const MAX_WORD_BYTES: usize = 64 << 10;

/// The most words that an n-gram may have.
pub const MAX_NGRAM: usize = 8;
