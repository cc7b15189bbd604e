use std::path::PathBuf;

use cipin::{HtmlReport, Result};

use crate::options::{FilterArgs, ResultArgs, RunArgs};
use crate::{progress, summary};

/// Write one HTML page about a result, to look at and send on
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cipin report result -o report.html")]
pub struct Args {
    #[command(flatten)]
    result: ResultArgs,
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
        let runner = self.run.resolve();
        let result = self.result.open(&runner)?;
        let report = HtmlReport {
            filter: self.filter.resolve(&result)?,
            overwrite: self.overwrite,
            runner,
        };
        progress::watch(&report.runner, self.run.quiet, || {
            report.write(&result, &self.output)
        })?;
        if !self.run.quiet {
            summary::line("Wrote", self.output.to_string_lossy());
        }
        Ok(())
    }
}
