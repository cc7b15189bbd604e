use std::path::PathBuf;

use cipin::{Discover, NewWord, Result, plural};
use cipin_mapreduce::EngineArgs;
use serde_json::json;

use crate::options::{CorpusArgs, RunArgs};
use crate::print::{Table, TableArgs};
use crate::{progress, summary, warn};

/// Find a corpus's own words, which the dictionary lacks
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cipin discover news.csv -n 20
  cipin discover news.csv -o new-words.txt")]
pub struct Args {
    /// How many words
    #[arg(short, default_value_t = Discover::default().n)]
    n: usize,
    /// Take only words that occur at least so often
    #[arg(long, value_name = "N", default_value_t = Discover::default().min_count)]
    min_count: u64,
    /// Write the words to a list for --dict, and print no table
    #[arg(short, long, value_name = "FILE", conflicts_with_all = ["json", "csv"])]
    output: Option<PathBuf>,
    /// Replace an earlier file of that name
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    corpus: CorpusArgs,
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let ((sources, input, analyzer), runner) =
            (self.corpus.resolve()?, self.run.resolve_on(self.engine)?);
        let discover = Discover {
            n: self.n,
            min_count: self.min_count,
            input,
            analyzer,
            runner,
        };
        let found = progress::watch(&discover.runner, self.run.quiet, || match &self.output {
            Some(output) => discover.write(sources, output, self.overwrite),
            None => discover.run(sources),
        })?;
        summary::show_inputs(
            &found.reading.inputs,
            &found.reading.notices,
            self.run.quiet,
        );
        if found.words.is_empty() {
            warn(format!(
                "no new word was found: a word must occur {} times, with different neighbours",
                self.min_count.max(2)
            ));
        }
        if let Some(output) = self.output {
            let first: Vec<_> = found
                .words
                .iter()
                .take(8)
                .map(|new| new.word.as_str())
                .collect();
            if !self.run.quiet {
                summary::line(
                    "Wrote",
                    format!(
                        "{}: {}, for --dict",
                        output.display(),
                        plural(found.words.len() as u64, "word")
                    ),
                );
                summary::line("", first.join(" "));
            }
            return Ok(());
        }
        let mut table = Table::new(
            self.table.style(),
            ["word", "count", "df", "cut", "cohesion", "freedom", "score"],
        );
        for NewWord {
            word,
            count,
            df,
            cut,
            cohesion,
            freedom,
            score,
        } in found.words
        {
            table.row(vec![
                json!(word),
                json!(count),
                json!(df),
                json!(cut.join(" ")),
                json!(cohesion),
                json!(freedom),
                json!(score),
            ])?;
        }
        table.finish()
    }
}
