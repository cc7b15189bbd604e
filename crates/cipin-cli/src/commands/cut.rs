use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::path::PathBuf;

use cipin::corpus::read_lines;
use cipin::text::{Analyzer, Cutter};
use cipin::{Error, Location, Result, Runner, printable};
use cipin_mapreduce::pool;

use crate::print::write_json;

use crate::options::AnalyzerArgs;
use crate::warn;

/// Print the terms of each line, to see what the analyzer does
#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo '２０３５年，高铁通到每座城市' | cipin cut
  cipin cut notes.txt --dict words.txt --json")]
pub struct Args {
    /// Text files [default: standard input]
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    files: Vec<PathBuf>,
    /// Write an array of strings for each line
    #[arg(long)]
    json: bool,
    /// The encoding, if it is not UTF-8, GBK or Big5 and no BOM gives it
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    #[command(flatten)]
    analyzer: AnalyzerArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let (analyzer, _) = self.analyzer.resolve()?;
        let default = Runner::default();
        let job = Cut {
            analyzer,
            json: self.json,
            encoding: self.encoding,
            threads: Runner {
                threads: self.threads.unwrap_or(default.threads),
                ..default
            }
            .workers(),
        };
        for path in &cipin::expand_wildcards(self.files) {
            let location = Location::from(path);
            match location.local() {
                // Someone who is typing wants each line's answer at once, not when a block is full.
                Some(path) if path == "-" && io::stdin().is_terminal() => {
                    io::stdin()
                        .lock()
                        .split(b'\n')
                        .try_for_each(|line| job.run(&line?[..], "<stdin>"))?;
                }
                Some(path) if path == "-" => job.run(io::stdin(), "<stdin>")?,
                _ => job.run(location.stream()?, &location.to_string())?,
            }
        }
        Ok(())
    }
}

struct Cut {
    analyzer: Analyzer,
    json: bool,
    encoding: Option<String>,
    threads: usize,
}

impl Cut {
    fn run(&self, stream: impl Read, name: &str) -> Result {
        let read = |each: &mut pool::Submit<String, Error>| {
            let repairs = read_lines(stream, name, self.encoding.as_deref(), |lines| {
                Ok(each(
                    lines.into_iter().flat_map(|line| [line, "\n"]).collect(),
                )?)
            })?;
            if repairs.invalid > 0 {
                warn(format!(
                    "{name}: {} invalid byte sequences were replaced",
                    repairs.invalid
                ));
            }
            Ok(())
        };
        let cut = |cutter: &mut Option<Cutter>, text: String| {
            let cutter = cutter.get_or_insert_with(|| self.analyzer.cutter());
            let mut out = Vec::with_capacity(2 * text.len());
            text.split_terminator('\n')
                .try_for_each(|line| self.write_line(cutter, line, &mut out))
                .map(|()| out)
        };
        pool::in_order(self.threads, read, cut, |bytes| {
            Ok(io::stdout().write_all(&bytes)?)
        })
    }

    fn write_line(&self, cutter: &mut Cutter, line: &str, out: &mut Vec<u8>) -> Result {
        // An n-gram has spaces of its own, so tabs part those.
        let separator = match self.json {
            true => b',',
            false if self.analyzer.settings().ngram.1 > 1 => b'\t',
            false => b' ',
        };
        out.extend(self.json.then_some(b'['));
        let start = out.len();
        cutter.cut(line, |terms| {
            if separator == b' ' {
                return out.extend_from_slice(printable(terms.spaced()).as_bytes());
            }
            for term in terms.iter() {
                if self.json {
                    write_json(out, term).expect("a vector takes any bytes");
                } else {
                    out.extend_from_slice(printable(term).as_bytes());
                }
                out.push(separator);
            }
        })?;
        out.truncate(out.len().max(start + 1) - 1);
        out.extend_from_slice(if self.json { b"]\n" } else { b"\n" });
        Ok(())
    }
}
