//! Counts with a segmenter of the program's own, on any engine, and then cuts new text with it.

use std::path::PathBuf;

use cipin::text::{Analyzer, Segmenter, Settings, Words};
use cipin::{Count, ResultFolder, TemporaryResult, Top, Worker};
use cipin_mapreduce::{EngineArgs, Result, RunnerArgs};
use clap::Parser;

/// Makes a word of every two characters.
struct Pairs;

impl Segmenter for Pairs {
    fn cut(&self, text: &str, words: &mut Words) {
        let starts: Vec<_> = text
            .char_indices()
            .map(|(at, _)| at)
            .step_by(2)
            .chain([text.len()])
            .collect();
        starts
            .windows(2)
            .for_each(|ends| words.push(ends[0]..ends[1], ""));
    }
}

#[derive(Parser)]
struct Args {
    corpus: PathBuf,
    new_text: PathBuf,
    #[arg(short)]
    output: PathBuf,
    #[command(flatten)]
    runner: RunnerArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

fn main() -> Result {
    let analyzer = Analyzer::with_segmenter(Settings::default(), "pairs 1", Pairs)?;
    Worker {
        analyzer: analyzer.clone(),
        ..Worker::default()
    }
    .serve();

    let args = Args::parse();
    let runner = args.engine.apply(args.runner.runner())?;
    let count = Count {
        analyzer,
        runner,
        ..Count::default()
    };
    count.run([args.corpus], &args.output)?;

    let result = ResultFolder::open(args.output)?.with_segmenter_of(&count.analyzer);
    let new_text =
        TemporaryResult::count_like(&result, [args.new_text], count.input, &count.runner)?;
    for term in new_text.top(&Top::default())? {
        println!("{}", term.term);
    }
    Ok(())
}
