use cipin::{Rank, Result, ResultFolder, Runner, Top};
use serde_json::Value;

use crate::options::{FilterArgs, ResultArgs};
use crate::print::{Table, TableArgs};

/// Show the most frequent terms of a result
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cipin top result --stop-words zh --min-length 2
  cipin top result --field title -n 50 --csv > titles.csv")]
pub struct Args {
    #[command(flatten)]
    result: ResultArgs,
    /// How many terms to show
    #[arg(short, default_value_t = 20)]
    n: usize,
    #[command(flatten)]
    ranking: RankingArgs,
    #[command(flatten)]
    table: TableArgs,
}

#[derive(clap::Args)]
pub struct RankingArgs {
    /// What to rank by [default: count, or tf within a label]
    #[arg(long, value_parser = ["count", "df", "tf"])]
    by: Option<String>,
    /// Rank by the count in this field alone
    #[arg(long, value_name = "NAME", conflicts_with = "label")]
    field: Option<String>,
    /// Rank within the documents of this label, by tf or df
    #[arg(long, value_name = "NAME")]
    label: Option<String>,
    /// Leave out built-in stop words, single characters and numbers
    #[arg(long)]
    content_words: bool,
    #[command(flatten)]
    filter: FilterArgs,
}

impl RankingArgs {
    pub fn resolve(&self, result: &ResultFolder, n: usize) -> Result<Top> {
        let by = Rank::new(
            self.by.as_deref(),
            self.field.as_deref(),
            self.label.is_some(),
        )?;
        Ok(Top {
            n,
            by,
            label: self.label.clone(),
            filter: self.filter.resolve(result)?,
            content_words: self.content_words,
        })
    }
}

impl Args {
    pub fn run(self) -> Result {
        let result = self.result.open(&Runner::default())?;
        let top = self.ranking.resolve(&result, self.n)?;
        let rows = result.top(&top)?;
        let field = result
            .manifest()
            .fields
            .iter()
            .enumerate()
            .find(|(_, field)| Some(&field.name) == self.ranking.field.as_ref());
        let columns: &[&str] = match field {
            Some(_) => &["term", "count", "frequency"],
            None if top.label.is_some() => &["term", "df", "tf"],
            None => &["term", "count", "df", "tf"],
        };
        let mut table = Table::new(self.table.style(), columns.iter().copied());
        for row in rows {
            let count = field.map_or(row.count(), |(index, _)| row.counts[index]);
            let cell = |column: &&str| match *column {
                "term" => Value::from(row.term.as_str()),
                "count" => count.into(),
                "df" => row.df.into(),
                "tf" => row.tf.into(),
                _ => field
                    .map(|(_, field)| count as f64 / field.count as f64)
                    .into(),
            };
            table.row(columns.iter().map(cell).collect())?;
        }
        Ok(table.finish()?)
    }
}
