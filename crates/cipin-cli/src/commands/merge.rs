use std::path::PathBuf;
use std::time::Instant;

use cipin::{Result, ResultFolder};

use crate::options::RunArgs;
use crate::{progress, summary};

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
        let results = self
            .dirs
            .iter()
            .map(ResultFolder::open)
            .collect::<Result<Vec<_>>>()?;
        let merge = || {
            cipin::merge(
                &Vec::from_iter(&results),
                &self.output,
                self.overwrite,
                &runner,
            )
        };
        let merged = progress::watch(&runner, self.run.quiet, merge)?;
        if self.run.quiet {
            Ok(())
        } else {
            summary::show(&merged, start.elapsed())
        }
    }
}
