//! Exact term counts for Chinese and mixed text.
//!
//! [`Count`] reads a corpus once and writes a [`ResultFolder`]. Everything else works from that folder.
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

mod count;
mod error;
mod input;
mod number_lists;
mod output;
mod parallel;
mod query;
mod result;
mod vectors;

pub use cipin_corpus as corpus;
pub use cipin_mapreduce::{Engine, Location, Progress, Runner, Stage};
pub use cipin_text as text;
pub use count::Count;
pub use count::merge::merge;
pub use count::new_text::TemporaryResult;
pub use error::{Error, Result};
pub use input::documents::Documents;
pub use input::word_lists::WordLists;
#[doc(hidden)]
pub use output::report::grouped;
#[doc(hidden)]
pub use parallel::in_order;
pub use query::keywords::{Keyword, Keywords};
pub use query::top::{Rank, Top};
pub use result::{DocumentRow, Field, InputSummary, Manifest, Notice, Notices, ResultFolder, TermCounts};
pub use vectors::pruning::{Bound, Pruning};
pub use vectors::vocabulary::{Tallied, Vocabulary};
pub use vectors::weighting::{Norm, Scheme, Weighting};
pub use vectors::{Matrix, Shape, Vectors};

/// The least memory that a job may be given.
pub const LEAST_MEMORY: usize = 128 << 20;

/// The runner for a job's own buffers. The user's budget is for the whole process, which also holds the program
/// and jieba's dictionary.
fn job_runner(runner: &Runner) -> Result<Runner> {
    const RESERVED: usize = 64 << 20;
    if runner.memory < LEAST_MEMORY {
        return Err(Error::Usage(format!("--memory must be at least {}M", LEAST_MEMORY >> 20)));
    }
    Ok(Runner { memory: runner.memory - RESERVED, ..runner.clone() })
}
