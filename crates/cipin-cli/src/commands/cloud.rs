use std::path::PathBuf;

use cipin::{Cloud, Result, Runner};

use super::top::RankingArgs;
use crate::options::ResultArgs;
use crate::summary;

/// Draw a word cloud of a result's content words
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cipin cloud result -o cloud.svg
  cipin cloud result --label 旅游 -n 50 -o travel.svg")]
pub struct Args {
    #[command(flatten)]
    result: ResultArgs,
    /// The picture
    #[arg(short, long, value_name = "FILE.svg")]
    output: PathBuf,
    /// Replace an earlier file of that name
    #[arg(long)]
    overwrite: bool,
    /// How many words
    #[arg(short, default_value_t = Cloud::default().0.n)]
    n: usize,
    /// What to rank by [default: count, or tf within a label]
    #[arg(long, value_parser = ["count", "df", "tf"])]
    by: Option<String>,
    #[command(flatten)]
    ranking: RankingArgs,
    /// Show no summary
    #[arg(short, long)]
    quiet: bool,
}

impl Args {
    pub fn run(self) -> Result {
        let result = self.result.open(&Runner::default())?;
        Cloud(self.ranking.resolve(&result, self.n, self.by.as_deref())?).write(
            &result,
            &self.output,
            self.overwrite,
        )?;
        if !self.quiet {
            summary::line("Wrote", self.output.to_string_lossy());
        }
        Ok(())
    }
}
