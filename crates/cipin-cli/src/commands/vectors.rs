use std::path::PathBuf;

use cipin::{Norm, Result, Scheme, Vectors, Weighting, plural};
use cipin_mapreduce::EngineArgs;

use crate::options::{NewTextArgs, PruningArgs, ResultArgs, RunArgs, one_of};
use crate::summary::line;
use crate::{progress, warn};

/// Write the document-term matrix, for clustering and classification
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cipin vectors result -o train.npz --min-df 2
  cipin vectors result -o test.npz --min-df 2 --input new.csv")]
pub struct Args {
    #[command(flatten)]
    result: ResultArgs,
    /// A .npz, .libsvm or .parquet file, or on a cluster a folder of parts; FILE.terms.txt names its columns, and FILE.rows.tsv its rows
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace earlier files of those names
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    weighting: WeightingArgs,
    #[command(flatten)]
    pruning: PruningArgs,
    #[command(flatten)]
    text: NewTextArgs,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Weights")]
struct WeightingArgs {
    /// Whose formula to use
    #[arg(long, value_name = "NAME", default_value = "sklearn")]
    #[arg(value_parser = one_of::<Scheme>(&["sklearn", "spark", "gensim", "mahout", "bm25", "tf"]))]
    weighting: Scheme,
    /// How to scale each row [default: l2 for sklearn and gensim, and otherwise none]
    #[arg(long, value_parser = one_of::<Norm>(&["l2", "l1", "none"]))]
    norm: Option<Norm>,
    /// Put 1 + ln tf for tf
    #[arg(long)]
    sublinear: bool,
    /// Put 1 for tf
    #[arg(long)]
    binary: bool,
    /// BM25's k1
    #[arg(long, default_value_t = Weighting::default().k1)]
    k1: f64,
    /// BM25's b
    #[arg(long, default_value_t = Weighting::default().b)]
    b: f64,
}

impl Args {
    pub fn run(self) -> Result {
        let runner = self.run.resolve_on(self.engine)?;
        let result = self.result.open(&runner)?;
        let WeightingArgs {
            weighting: scheme,
            norm,
            sublinear,
            binary,
            k1,
            b,
        } = self.weighting;
        let (weighting, pruning) = (
            Weighting {
                scheme,
                norm,
                sublinear,
                binary,
                k1,
                b,
            },
            self.pruning.resolve(&result)?,
        );
        if scheme != Scheme::Bm25 && (k1, b) != (Weighting::default().k1, Weighting::default().b) {
            warn("--k1 and --b have an effect only with --weighting bm25");
        }
        let text = self.text.count(&result, &runner, self.run.quiet)?;
        let vectors = Vectors {
            weighting,
            pruning,
            text: text.as_deref(),
            runner,
        };
        let shape = progress::watch(&vectors.runner, self.run.quiet, || {
            vectors.write(&result, &self.output, self.overwrite)
        })?;
        if shape.columns == 0 {
            warn("no term is left, so the matrix has no columns");
        }
        if !self.run.quiet {
            let [rows, columns, weights] = [
                (shape.rows, "row"),
                (shape.columns.into(), "column"),
                (shape.entries, "weight"),
            ]
            .map(|(n, noun)| plural(n, noun));
            line(
                "Wrote",
                format!(
                    "{0}: {rows}, {columns}, {weights}; the terms are in {0}.terms.txt, and the documents in {0}.rows.tsv",
                    self.output.display()
                ),
            );
        }
        Ok(())
    }
}
