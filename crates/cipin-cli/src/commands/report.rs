use std::path::PathBuf;

use cipin::{Result, ResultFolder};

use crate::options::{FilterArgs, RunArgs};
use crate::{progress, summary};

/// Write one HTML page about a result, to look at and send on
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cipin report result -o report.html")]
pub struct Args {
    /// A result
    dir: PathBuf,
    /// The page
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
    /// Replace an earlier file of that name
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    run: RunArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let (result, runner) = (ResultFolder::open(&self.dir)?, self.run.resolve());
        let filter = self.filter.resolve(&result)?;
        progress::watch(&runner, self.run.quiet, || {
            result.write_report(&self.output, self.overwrite, &filter, &runner)
        })?;
        if !self.run.quiet {
            summary::line("Wrote", self.output.to_string_lossy());
        }
        Ok(())
    }
}
