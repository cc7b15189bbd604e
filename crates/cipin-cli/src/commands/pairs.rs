use cipin::{Association, Pair, Pairs, Result, Window};
use cipin_mapreduce::EngineArgs;

use serde_json::json;

use crate::options::{CorpusArgs, RunArgs, one_of};
use crate::print::OutputArgs;
use crate::{progress, summary, warn};

/// Show the content words that occur together
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cipin pairs news.csv --with 熊猫 --by likelihood
  cipin pairs news.csv --window document -n 500 -o edges.csv")]
pub struct Args {
    /// How many pairs
    #[arg(short, default_value_t = Pairs::default().n)]
    n: usize,
    /// How many terms apart two words may be, or what they must share
    #[arg(long, value_name = "N|sentence|document", default_value = "5")]
    window: Window,
    /// Take only the pairs of these words
    #[arg(long, value_name = "WORD", value_delimiter = ',')]
    with: Vec<String>,
    /// What to rank by
    #[arg(long, value_name = "MEASURE", default_value = "weight")]
    #[arg(value_parser = one_of::<Association>(&["weight", "pmi", "log_dice", "likelihood"]))]
    by: Association,
    /// Take only pairs of at least this weight [default: 1, or up to 5 by pmi and log_dice]
    #[arg(long, value_name = "N")]
    min_count: Option<u64>,
    #[command(flatten)]
    corpus: CorpusArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let ((sources, input, analyzer), runner) =
            (self.corpus.resolve()?, self.run.resolve_on(self.engine)?);
        let Self {
            n,
            window,
            with,
            by,
            min_count,
            ..
        } = self;
        let pairs = Pairs {
            n,
            window,
            with,
            by,
            min_count,
            input,
            analyzer,
            runner,
        };
        let mut table = self
            .output
            .table([
                "source",
                "target",
                "weight",
                "pmi",
                "log_dice",
                "likelihood",
            ])?
            .quiet(self.run.quiet);
        let found = progress::watch(&pairs.runner, self.run.quiet, || pairs.run(sources))?;
        summary::show_inputs(
            &found.reading.inputs,
            &found.reading.notices,
            self.run.quiet,
        );
        if !self.run.quiet && min_count.is_none() && found.min_count > 1 {
            let least = found.min_count;
            summary::line(
                "Ranked",
                format!("the pairs of weight {least} or more; --min-count changes that"),
            );
        }
        found
            .absent
            .iter()
            .for_each(|(word, absence)| crate::errors::warn_absent(word, absence));
        found.clipping().into_iter().for_each(warn);
        for Pair {
            source,
            target,
            weight,
            pmi,
            log_dice,
            likelihood,
        } in found.pairs
        {
            table.row(vec![
                json!(source),
                json!(target),
                json!(weight),
                json!(pmi),
                json!(log_dice),
                json!(likelihood),
            ])?;
        }
        table.finish()
    }
}
