use std::path::PathBuf;

use cipin::{HtmlReport, Language, Result};

use crate::options::{FilterArgs, ResultArgs, RunArgs, one_of};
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
    /// Compare the values of this column, and not the labels
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// The page's language [default: the browser's, with a switch]
    #[arg(long, value_parser = one_of::<Language>(&["zh", "en"]))]
    lang: Option<Language>,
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
            by: self.by,
            lang: self.lang,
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
