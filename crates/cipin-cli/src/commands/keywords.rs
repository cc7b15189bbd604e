use std::path::PathBuf;

use cipin::{Keyword, Keywords, Result, ResultFolder};
use serde_json::{Value, json};

use crate::options::{NewTextArgs, PruningArgs, RunArgs};
use crate::print::{Style, Table, TableArgs};
use crate::progress;

/// Show each document's best terms by tf · ln(N/df), or those that set each label apart
///
/// 的 is never among them. --stop-words zh drops the other function words.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cipin keywords result -n 5 --stop-words zh
  cipin keywords result --by-label --min-length 2")]
pub struct Args {
    /// A result
    dir: PathBuf,
    /// How many terms for each document or label
    #[arg(short, default_value_t = Keywords::default().n)]
    n: usize,
    /// Compare each label with the rest, by log-likelihood
    #[arg(long, conflicts_with = "inputs")]
    by_label: bool,
    #[command(flatten)]
    pruning: PruningArgs,
    #[command(flatten)]
    text: NewTextArgs,
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    run: RunArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let (result, runner, style) = (
            ResultFolder::open(&self.dir)?,
            self.run.resolve(),
            self.table.style(),
        );
        let (pruning, text) = (
            self.pruning.resolve(&result)?,
            self.text.count(&result, &runner, self.run.quiet)?,
        );
        let keywords = Keywords {
            n: self.n,
            pruning,
            text: text.as_deref(),
            runner,
        };
        let owner: &[&str] = if self.by_label {
            &["label"]
        } else {
            &["doc", "id"]
        };
        let mut table = Table::new(style, owner.iter().chain(&["term", "tf", "score"]).copied());
        let mut write = |mut owner: Vec<Value>, keywords: &[Keyword]| {
            for Keyword { term, tf, score } in keywords {
                table.row(
                    owner
                        .iter()
                        .cloned()
                        .chain([term.as_str().into(), json!(tf), json!(score)])
                        .collect(),
                )?;
                // On a terminal, the gaps show where each list begins.
                if style == Style::Aligned {
                    owner.fill(Value::Null);
                }
            }
            Ok(())
        };
        // A bar would be drawn among the rows.
        progress::watch(
            &keywords.runner,
            self.run.quiet || style == Style::Aligned,
            || match self.by_label {
                true => keywords
                    .by_label(&result)?
                    .into_iter()
                    .try_for_each(|(label, best)| write(vec![label.into()], &best)),
                false => keywords.by_document(&result, |doc, id, best| {
                    write(vec![doc.into(), id.into()], best)
                }),
            },
        )?;
        Ok(table.finish()?)
    }
}
