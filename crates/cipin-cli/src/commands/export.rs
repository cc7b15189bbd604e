use std::path::PathBuf;

use cipin::{IdfExport, Result, ResultFolder, SeqExport};
use cipin_writable::seq::Compression;

use crate::options::RunArgs;
use crate::{progress, summary, warn};

/// Write a result for Hadoop and Spark, or as jieba's IDF file
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cipin export result --to seq -o exported
  cipin export result --to jieba-idf -o idf.txt")]
pub struct Args {
    /// A result
    dir: PathBuf,
    /// seq makes a folder with tf/, df/ and documents/; jieba-idf makes a file
    #[arg(long, value_parser = ["seq", "jieba-idf"])]
    to: String,
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// Replace an earlier jieba-idf file
    #[arg(long)]
    overwrite: bool,
    /// How to compress SequenceFiles
    #[arg(long, default_value = "default", value_parser = ["none", "default", "deflate", "gzip", "bzip2", "snappy", "lz4", "zstd"])]
    codec: String,
    /// Compress each value by itself, and not whole blocks
    #[arg(long)]
    by_record: bool,
    #[command(flatten)]
    run: RunArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let (result, runner) = (ResultFolder::open(&self.dir)?, self.run.resolve());
        let by = if self.by_record {
            Compression::Record
        } else {
            Compression::Block
        };
        let compression = self.codec.parse().map_or(Compression::None, by);
        let left_out = progress::watch(&runner.clone(), self.run.quiet, || match &*self.to {
            "seq" => SeqExport {
                compression,
                runner,
            }
            .write(&result, &self.output)
            .map(|()| 0),
            _ => IdfExport {
                overwrite: self.overwrite,
                runner,
            }
            .write(&result, &self.output),
        })?;
        if left_out > 0 {
            warn(format!(
                "jieba's format has no room for terms with a space, so {left_out} were left out"
            ));
        }
        if !self.run.quiet {
            summary::line("Wrote", self.output.to_string_lossy());
        }
        Ok(())
    }
}
