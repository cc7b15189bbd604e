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

mod alike;
mod best;
mod count;
mod documents;
mod error;
mod export;
mod folder;
mod keywords;
mod labels;
mod lookup;
mod merge;
mod new_file;
mod packing;
mod parallel;
mod report;
mod tally;
mod top;
mod vectors;
mod vocabulary;
mod word_lists;

pub use alike::TemporaryResult;
pub use cipin_corpus as corpus;
pub use cipin_mapreduce::{Engine, Location, Progress, Runner, Stage};
pub use cipin_text as text;
pub use count::Count;
pub use documents::Documents;
pub use error::{Error, Result};
pub use folder::{DocumentRow, Field, InputSummary, Manifest, Notice, Notices, ResultFolder, TermCounts};
pub use keywords::{Keyword, Keywords};
pub use merge::merge;
#[doc(hidden)]
pub use parallel::in_order;
#[doc(hidden)]
pub use report::grouped;
pub use top::{Rank, Top};
pub use vectors::pruning::{Bound, Pruning};
pub use vectors::weighting::{Norm, Scheme, Weighting};
pub use vectors::{Matrix, Shape, Vectors};
pub use vocabulary::{Tallied, Vocabulary};
pub use word_lists::WordLists;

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
