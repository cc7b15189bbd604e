use std::path::PathBuf;
use std::time::Instant;

use cipin::{Result, ResultFolder, plural};

use crate::options::RunArgs;
use crate::{progress, summary, warn};

/// Join results into the one that a single count of all their inputs would give
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cipin merge result today -o result --overwrite")]
pub struct Args {
    /// Results with the same analyzer and weights, in the order of their documents
    #[arg(value_name = "DIR", required = true)]
    dirs: Vec<PathBuf>,
    /// The folder for the new result
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Replace an earlier result there, even one of those being merged
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    run: RunArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let (start, runner) = (Instant::now(), self.run.resolve());
        let results = cipin::expand_wildcards(self.dirs)
            .iter()
            .map(ResultFolder::open)
            .collect::<Result<Vec<_>>>()?;
        let results = Vec::from_iter(&results);
        let merge = || {
            let shared = cipin::shared_files(&results)?;
            let merged = cipin::merge(&results, &self.output, self.overwrite, &runner)?;
            if let Some(first) = shared.first() {
                warn(format!(
                    "the results hold the same file, which now counts more than once: {first} ({} in all)",
                    plural(shared.len() as u64, "file")
                ));
            }
            Ok::<_, cipin::Error>(merged)
        };
        let merged = progress::watch(&runner, self.run.quiet, merge)?;
        if self.run.quiet {
            Ok(())
        } else {
            summary::show_inputs(&merged.manifest().inputs, &merged.manifest().notices, false);
            summary::show_written(&merged, start.elapsed())
        }
    }
}
