//! Exact term counts for Chinese and mixed text.
//!
//! [`Count`] reads a corpus once and writes a [`ResultFolder`]. Everything else is a type that takes that folder:
//! [`Top`], [`Lookup`], [`Table`], [`Keywords`], [`Vectors`], [`Cloud`], [`HtmlReport`], [`SeqExport`] and [`IdfExport`]. [`Rows`] makes its
//! tables the input of a job of your own, and [`TemporaryResult::subset`] gives the result of some of its documents.
//! [`Discover`], [`Pairs`] and [`Context`] need the order of the words, so they read the corpus themselves.
//!
//! ```
//! use cipin::{Count, Rank, Top};
//!
//! # let dir = tempfile::tempdir()?;
//! # let (corpus, output) = (dir.path().join("corpus.txt"), dir.path().join("result"));
//! std::fs::write(&corpus, "熊猫喜欢竹子\n熊猫睡觉\n")?;
//! let result = Count::default().run([&corpus], &output)?;
//! let top = result.top(&Top { n: 1, by: Rank::Df, ..Top::default() })?;
//! assert_eq!((top[0].term.as_str(), top[0].df), ("熊猫", 2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod budget;
mod cluster;
mod context;
mod count;
mod discover;
mod error;
mod input;
mod neighbours;
mod number_lists;
mod output;
mod pairs;
mod query;
mod result;
mod vectors;

pub use budget::LEAST_MEMORY;
pub use cipin_corpus as corpus;
pub use cipin_corpus::{Advice, Notice, OptionValue};
pub use cipin_mapreduce::{Engine, Location, Progress, Runner, Stage};
pub use cipin_storage::expand_wildcards;
pub use cipin_text as text;
pub use cluster::Worker;
pub use context::{Context, Occurrence, Searched};
pub use count::Count;
pub use count::add::{Added, add};
pub use count::merge::merge;
pub use count::shared_files::shared_files;
pub use count::temporary::TemporaryResult;
pub use discover::{Discover, Discovered, NewWord};
pub use error::{Damage, Error, Mismatch, Obstacle, Result, Usage};
pub use input::documents::Documents;
pub use input::notes::Reading;
pub use input::rows::{Postings, Rows, StoredDocument};
pub use input::word_lists::{ListSource, WordLists};
pub use output::cloud::Cloud;
pub use output::export::{IdfExport, SeqExport};
pub use output::report::{HtmlReport, Language};
pub use output::separated::{Separated, Separator};
pub use output::sheet::Sheet;
pub use output::summary::{Summary, losses};
pub use output::wording::{grouped, is_invisible, may_have_invisible, plural, printable};
pub use pairs::{Association, FoundPairs, Pair, Pairs, Window};
pub use query::absence::Absence;
pub use query::condition::Condition;
pub use query::doubts::doubts;
pub use query::keywords::{Contrast, Keyword, Keywords, Side};
pub use query::lookup::Lookup;
pub use query::table::{Cell, CellValue, Table, TableRow, TableRows};
pub use query::top::{GroupTerm, Rank, Top};
pub use result::{
    DocumentRow, Field, InputSummary, Manifest, NoticeGroup, Notices, PostingsRow, ResultFolder,
    TermCounts, TermRow,
};
pub use vectors::matrix::Matrix;
pub use vectors::pruning::{Bound, Pruning};
pub use vectors::vocabulary::{Tallied, Vocabulary};
pub use vectors::weighting::{Norm, Scheme, Weighting};
pub use vectors::{Shape, Vectors};

/// This runs the manual's examples as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;

impl ResultFolder {
    /// Short for [`Top::run`], the first thing that most programs ask.
    pub fn top(&self, top: &Top) -> Result<Vec<TermCounts>> {
        top.run(self)
    }
}
