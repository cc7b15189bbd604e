use cipin::{Contrast, Keyword, Keywords, Result, Side};
use serde_json::{Value, json};

use crate::options::{NewTextArgs, PruningArgs, ResultArgs, RunArgs};
use crate::print::{OutputArgs, Style};
use crate::progress;

/// Show each document's best terms by tf · ln(N/df), or those that set each label apart
///
/// 的 is never among them. --stop-words zh drops the other function words.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cipin keywords result -n 5 --stop-words zh
  cipin keywords result --by-label --min-length 2")]
pub struct Args {
    #[command(flatten)]
    result: ResultArgs,
    /// How many terms for each document or label
    #[arg(short, default_value_t = Keywords::default().n)]
    n: usize,
    /// Compare each label with the rest, by log-likelihood
    #[arg(long, conflicts_with = "inputs")]
    by_label: bool,
    /// The same for any column: year, month, file, or a kept one
    #[arg(long, value_name = "COLUMN", conflicts_with_all = ["inputs", "by_label"])]
    by: Option<String>,
    #[command(flatten)]
    pruning: PruningArgs,
    #[command(flatten)]
    text: NewTextArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    run: RunArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let (runner, style) = (self.run.resolve(), self.output.style());
        let result = self.result.open(&runner)?;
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
        let by = self.by.as_deref().or(self.by_label.then_some("label"));
        let has_sides = by.is_some() && matches!(style, Style::Json | Style::Csv);
        let mut columns: Vec<String> = ["term", "tf", "score"]
            .into_iter()
            .chain(SIDES.into_iter().filter(|_| has_sides))
            .map(String::from)
            .collect();
        let owner = by.map_or(vec!["doc".into(), "id".into()], |name| {
            vec![cipin::corpus::unused_name(name, &columns)]
        });
        columns.splice(..0, owner);
        let mut table = self.output.table(columns)?.quiet(self.run.quiet);
        let contrast_cells = |contrast: &Contrast| {
            [
                cells(&contrast.keyword),
                if has_sides {
                    sides(contrast)
                } else {
                    Vec::new()
                },
            ]
            .concat()
        };
        // A bar would be drawn among the rows.
        progress::watch(
            &keywords.runner,
            self.run.quiet || style == Style::Aligned,
            || match by {
                Some(column) => {
                    keywords
                        .by(&result, column)?
                        .into_iter()
                        .try_for_each(|(value, best)| {
                            table.group(vec![value.into()], best.iter().map(contrast_cells))
                        })
                }
                None => keywords.by_document(&result, |doc, id, best| {
                    table.group(vec![doc.into(), id.into()], best.iter().map(cells))
                }),
            },
        )?;
        table.finish()
    }
}

const SIDES: [&str; 5] = ["count", "rate", "other_count", "other_rate", "log_ratio"];

fn cells(Keyword { term, tf, score }: &Keyword) -> Vec<Value> {
    vec![term.as_str().into(), json!(tf), json!(score)]
}

fn sides(contrast: &Contrast) -> Vec<Value> {
    let side = |which: usize| {
        let side = contrast.sides.map(|sides| sides[which]);
        [
            json!(side.map(|side| side.count)),
            json!(side.map(Side::rate)),
        ]
    };
    [side(0), side(1)]
        .into_iter()
        .flatten()
        .chain([json!(contrast.log_ratio())])
        .collect()
}
