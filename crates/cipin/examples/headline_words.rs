//! The words of headlines and of bodies in tagged text, each in a file of its own, with counts and frequencies.

use std::path::PathBuf;

use cipin::Documents;
use cipin::corpus::{Format, Options};
use cipin::text::{Analyzer, Kind, Settings};
use cipin_mapreduce::{EngineArgs, Job, Output, Recipe, Result, RunnerArgs};
use cipin_writable::{Text, Writable};
use clap::Parser;

#[derive(Writable, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Field {
    Headline,
    Body,
}

/// A composite key: Hadoop's WritableComparable. It sorts field by field.
#[derive(Writable, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct FieldWord {
    field: Field,
    word: Text,
}

const TOTALS: [&str; 2] = ["headline words", "body words"];

fn job(inputs: Vec<PathBuf>) -> Result<Job<'static>> {
    let mut cutter = Analyzer::new(Settings {
        name: Kind::Tagged,
        ..Settings::default()
    })?
    .cutter();
    let (table, mut total) = (Output::text(""), None);
    Ok(Job::read(Documents::new(
        inputs,
        Options {
            format: Some(Format::Tagged),
            ..Options::default()
        },
    )?)
    .map(move |document, out| {
        for (text, field) in document.fields.iter().zip([Field::Headline, Field::Body]) {
            cutter.each_term(text, |word| {
                out.count(TOTALS[field as usize], 1);
                out.emit(
                    FieldWord {
                        field,
                        word: word.into(),
                    },
                    &1u64,
                )
            })?;
        }
        Ok(())
    })
    .combine(|a, b| a + b)
    .partitions(2)
    .partition_by(|key, _| key.field as usize)
    .reduce(move |key, counts, task| {
        // A reducer sees the map tasks' counters, so it knows its field's total before the first word.
        let total = *total.get_or_insert_with(|| {
            task.map_counters()
                .iter()
                .map(|map| map.get(TOTALS[key.field as usize]))
                .sum::<u64>()
        });
        let count: u64 = counts.sum();
        task.to(&table)?.write(
            &key.word,
            &format!("{count}\t{}", count as f64 / total as f64),
        )
    }))
}

#[derive(Parser)]
struct Args {
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    #[arg(short, long)]
    output: PathBuf,
    #[command(flatten)]
    run: RunnerArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

fn main() -> Result {
    let recipe = Recipe::new("headline_words", job);
    recipe.serve();
    let args = Args::parse();
    let runner = args.engine.apply(args.run.runner())?;
    let report = runner.run(recipe.job(args.inputs)?, args.output)?;
    report
        .command
        .iter()
        .for_each(|dry_run| println!("{dry_run}"));
    Ok(())
}
