use std::path::PathBuf;

use cipin::{Error, Result, ResultFolder};
use cipin_writable::seq::Compression;

use crate::options::RunArgs;
use crate::progress;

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
        let by = if self.by_record { Compression::Record } else { Compression::Block };
        let compression = self.codec.parse().map_or(Compression::None, by);
        progress::watch(&runner.progress, self.run.quiet, || match &*self.to {
            "seq" => result.export_seq(&self.output, compression, &runner),
            _ => Err(Error::Usage("jieba-idf".into())),
        })
    }
}
