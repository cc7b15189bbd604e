use cipin::{GroupTerm, Rank, Result, ResultFolder, Runner, Top};
use serde_json::{Value, json};

use crate::options::{FilterArgs, ResultArgs};
use crate::print::OutputArgs;

/// Show the most frequent terms of a result
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cipin top result --stop-words zh --min-length 2
  cipin top result --by label --content-words -n 5
  cipin top result --field title -n 50 -o titles.xlsx")]
pub struct Args {
    #[command(flatten)]
    result: ResultArgs,
    /// How many terms to show
    #[arg(short, default_value_t = 20)]
    n: usize,
    /// Rank by count, df or tf; or within each value of a column, such as month; or both, as in month,df
    #[arg(long, value_name = "RANK|COLUMN", value_delimiter = ',')]
    by: Vec<String>,
    #[command(flatten)]
    ranking: RankingArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(clap::Args)]
pub struct RankingArgs {
    /// Rank by the count in this field alone
    #[arg(long, value_name = "NAME", conflicts_with = "label")]
    field: Option<String>,
    /// Rank within the documents of this label, by tf or df
    #[arg(long, value_name = "NAME")]
    label: Option<String>,
    /// Leave out built-in stop words, single characters, numbers and addresses
    #[arg(long)]
    content_words: bool,
    #[command(flatten)]
    filter: FilterArgs,
}

impl RankingArgs {
    pub fn resolve(&self, result: &ResultFolder, n: usize, by: Option<&str>) -> Result<Top> {
        let by = Rank::new(by, self.field.as_deref(), self.label.is_some())?;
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
        let (rank, column) = Rank::and_column(&self.by)?;
        let top = self.ranking.resolve(&result, self.n, rank)?;
        match column {
            Some(column) => self.show_groups(&result, &top, column),
            None => self.show_whole(&result, &top),
        }
    }

    fn show_groups(&self, result: &ResultFolder, top: &Top, column: &str) -> Result {
        let mut columns = ["term", "count", "df", "tf", "rate"]
            .map(String::from)
            .to_vec();
        columns.insert(0, cipin::corpus::unused_name(column, &columns));
        let mut table = self.output.table(columns)?;
        for (value, terms) in top.by_group(result, column)? {
            let cells = |row: &GroupTerm| {
                vec![
                    json!(row.term),
                    json!(row.count),
                    json!(row.df),
                    json!(row.tf),
                    json!(row.rate),
                ]
            };
            table.group(vec![json!(value)], terms.iter().map(cells))?;
        }
        table.finish()
    }

    fn show_whole(&self, result: &ResultFolder, top: &Top) -> Result {
        let rows = result.top(top)?;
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
        let mut table = self.output.table(columns.iter().copied())?;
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
        table.finish()
    }
}
