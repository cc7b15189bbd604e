use std::io::{self, Write};

use cipin::{Lookup, Result, ResultFolder, Runner, TermCounts, grouped, plural, printable};
use console::style;
use serde_json::{Value, json};

use crate::options::ResultArgs;
use crate::print::{self, OutputArgs, Style, Table};

use crate::warn;

/// Show a term's df, counts and postings
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cipin term result 熊猫 高铁\n  cipin term result \"*芯片*\"")]
pub struct Args {
    #[command(flatten)]
    result: ResultArgs,
    /// Words to look up; they are normalized as the corpus was, and * stands for any characters
    #[arg(value_name = "WORD", required = true)]
    words: Vec<String>,
    /// The most postings to show for a term [default: 20 on a terminal, and otherwise all]
    #[arg(short)]
    n: Option<usize>,
    #[command(flatten)]
    output: OutputArgs,
}

const POSTING: [&str; 6] = ["doc", "tf", "id", "label", "title", "count"];

impl Args {
    pub fn run(self) -> Result {
        let (result, style) = (self.result.open(&Runner::default())?, self.output.style());
        let limit = self.n.unwrap_or(if style == Style::Aligned {
            20
        } else {
            usize::MAX
        });
        let counts = result
            .manifest()
            .fields
            .iter()
            .map(|field| format!("count_{}", field.name));
        let totals: Vec<String> = ["term", "df", "count"]
            .map(String::from)
            .into_iter()
            .chain(counts)
            .collect();
        // In one flat table, each posting repeats its term's totals.
        let mut flat = self
            .output
            .table(totals.iter().map(String::as_str).chain(POSTING.map(|name| {
                if name == "count" {
                    "count_in_doc"
                } else {
                    name
                }
            })))?;
        let mut terms = Vec::new();
        for word in &self.words {
            let found = Lookup(&result).matches(word)?;
            match found.len() {
                0 => terms.push(absent(&result, word)?),
                2.. if style == Style::Aligned => list(&found)?,
                _ => terms.extend(found),
            }
        }
        for term in terms {
            let mut cells = vec![json!(term.term), json!(term.df), json!(term.count())];
            cells.extend(term.counts.iter().map(|&count| Value::from(count)));
            match style {
                Style::Aligned => show(&result, &term, limit)?,
                Style::Json => write_json(
                    &result,
                    &term,
                    totals.iter().cloned().zip(cells).collect(),
                    limit,
                )?,
                _ if term.df == 0 || limit == 0 => {
                    flat.row([cells, vec![Value::Null; POSTING.len()]].concat())?
                }
                _ => each_posting(&result, &term, limit, |posting| {
                    flat.row(cells.iter().cloned().chain(posting).collect())
                })?,
            }
        }
        if matches!(style, Style::Tsv | Style::Csv) {
            flat.finish()?;
        }
        Ok(())
    }
}

/// A pattern's terms, without their postings.
fn list(terms: &[TermCounts]) -> Result {
    let mut table = Table::new(Style::Aligned, ["term", "count", "df"]);
    terms.iter().try_for_each(|term| {
        table.row(vec![json!(term.term), json!(term.count()), json!(term.df)])
    })?;
    table.finish()
}

/// A df of 0 is an answer, not a failure. But the likeliest cause is that the word was cut otherwise.
fn absent(result: &ResultFolder, word: &str) -> Result<TermCounts> {
    if word.contains('*') {
        warn(format!("no term fits {word}"));
    } else {
        crate::errors::warn_absent(word, &Lookup(result).absences(&[word])?[0]);
    }
    Ok(TermCounts {
        term: word.into(),
        counts: vec![0; result.manifest().fields.len()],
        ..TermCounts::default()
    })
}

fn each_posting(
    result: &ResultFolder,
    term: &TermCounts,
    limit: usize,
    mut each: impl FnMut([Value; 6]) -> Result,
) -> Result {
    Lookup(result).each_counted_posting(&term.term, limit, |tf, count, row| {
        each([
            json!(row.doc),
            json!(tf),
            json!(row.id),
            json!(row.label),
            json!(row.title),
            json!(count),
        ])
    })
}

fn show(result: &ResultFolder, term: &TermCounts, limit: usize) -> Result {
    if term.df == 0 {
        return Ok(());
    }
    let fields = result.manifest().fields.iter().zip(&term.counts);
    let fields: Vec<_> = fields
        .map(|(field, &count)| format!("{} {}", field.name, grouped(count)))
        .collect();
    let (df, all) = (
        grouped(term.df),
        plural(result.manifest().documents, "document"),
    );
    let (name, tf, count) = (
        style(printable(&term.term)).bold().cyan(),
        grouped(term.tf),
        grouped(term.count()),
    );
    writeln!(
        io::stdout(),
        "{name}  df {df} of {all}, tf {tf}, count {count} ({})",
        fields.join(", ")
    )?;
    let mut table = Table::new(Style::Aligned, POSTING);
    each_posting(result, term, limit, |posting| table.row(posting.into()))?;
    table.finish()?;
    let rest = term.df.saturating_sub(limit as u64);
    Ok(writeln!(
        io::stdout(),
        "{}",
        if rest > 0 {
            format!("and {} more; -n shows them\n", grouped(rest))
        } else {
            String::new()
        }
    )?)
}

/// One line for the term. Its postings are written as they come, since there may be millions.
fn write_json(
    result: &ResultFolder,
    term: &TermCounts,
    mut totals: serde_json::Map<String, Value>,
    limit: usize,
) -> Result {
    let mut out = io::BufWriter::with_capacity(64 << 10, io::stdout().lock());
    totals.insert("tf".into(), term.tf.into());
    let mut object = Vec::new();
    print::write_json(&mut object, &totals)?;
    // The object is left open for its last key.
    object.pop();
    out.write_all(&object)?;
    out.write_all(b",\"postings\":[")?;
    let mut is_first = true;
    each_posting(result, term, limit, |posting| {
        out.write_all(if std::mem::take(&mut is_first) {
            b""
        } else {
            b","
        })?;
        let mut before = "{";
        for (name, cell) in POSTING.iter().zip(&posting) {
            write!(out, "{}\"{name}\":", std::mem::replace(&mut before, ","))?;
            print::write_json(&mut out, cell)?;
        }
        Ok(out.write_all(b"}")?)
    })?;
    writeln!(out, "]}}")?;
    Ok(out.flush()?)
}
