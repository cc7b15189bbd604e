//! Each term's TF vector and DF, with a record for every token, as a Hadoop job would do it.

use std::collections::HashSet;
use std::path::PathBuf;

use cipin::Documents;
use cipin::corpus::Options;
use cipin::text::{Analyzer, Kind, Settings};
use cipin_mapreduce::{EngineArgs, Job, Output, Position, Recipe, Result, RunnerArgs};
use cipin_writable::seq::Compression;
use cipin_writable::{Map, Text, Value, Writable};
use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Two kinds of value under one key: Hadoop's GenericWritable.
#[derive(Writable)]
enum Seen {
    Token {
        document: Position,
        weight: u32,
    },
    /// One more document has the term.
    Document,
}

fn job((inputs, name): (Vec<PathBuf>, Kind)) -> Result<Job<'static>> {
    let mut cutter = Analyzer::new(Settings {
        name,
        ..Settings::default()
    })?
    .cutter();
    let mut marked = HashSet::<Text, foldhash::fast::RandomState>::default();
    let (tf, df) = (
        Output::sequence_file("tf", Compression::None),
        Output::text("df"),
    );
    Ok(Job::read(Documents::new(inputs, Options::default())?)
        .map(move |record, out| {
            let document = out.position();
            marked.clear();
            for (text, weight) in record.fields.iter().zip([2, 1]) {
                cutter.each_term(text, |term| {
                    if marked.insert(term.into()) {
                        out.emit(Text::from(term), &Seen::Document)?;
                    }
                    out.emit(Text::from(term), &Seen::Token { document, weight })
                })?;
            }
            Ok(())
        })
        .reduce(move |term, values, task| {
            // Values come in input order, so one document's tokens are together.
            let (mut vector, mut documents) = (Vec::<(i64, i32)>::new(), 0u64);
            for value in values {
                match value {
                    Seen::Document => documents += 1,
                    Seen::Token { document, weight } => {
                        match (task.number(document) as i64, vector.last_mut()) {
                            (doc, Some((last, tf))) if doc == *last => *tf += weight as i32,
                            (doc, _) => vector.push((doc, weight as i32)),
                        }
                    }
                }
            }
            let vector = Map(vector
                .into_iter()
                .map(|(doc, tf)| (Value::Long(doc), Value::Int(tf)))
                .collect());
            task.to(&tf)?.write(term, &vector)?;
            task.to(&df)?.write(term, &documents)
        }))
}

#[derive(Parser)]
struct Args {
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    #[arg(short, long)]
    output: PathBuf,
    #[arg(long, default_value = "jieba")]
    analyzer: Kind,
    #[command(flatten)]
    run: RunnerArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

fn main() -> Result {
    let recipe = Recipe::new("term_vectors", job);
    recipe.serve();
    let args = Args::parse();
    let runner = args.engine.apply(args.run.runner())?;
    let report = runner.run(recipe.job((args.inputs, args.analyzer))?, args.output)?;
    report
        .command
        .iter()
        .for_each(|dry_run| println!("{dry_run}"));
    Ok(())
}
