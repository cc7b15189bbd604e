//! Times writing and reading a SequenceFile, as the benchmark's Java twin does: `seq_speed WORDS FILE CODEC`

use std::fs::{self, File};
use std::time::Instant;

use cipin_writable::Text;
use cipin_writable::seq::{Compression, Header, Reader, Writer};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [words, path, codec] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        Err("usage: seq_speed WORDS FILE CODEC")?
    };
    let words: Vec<Text> = fs::read_to_string(words)?
        .split_ascii_whitespace()
        .map(Text::from)
        .collect();
    let compression = if codec == "none" {
        Compression::None
    } else {
        Compression::Block(codec.parse()?)
    };

    let start = Instant::now();
    let mut writer = Writer::new(File::create(path)?, Header::new::<Text, i64>(compression))?;
    words
        .iter()
        .zip(0i64..)
        .try_for_each(|(word, number)| writer.write(word, &number))?;
    writer.finish()?;
    let (written, start) = (start.elapsed(), Instant::now());

    let (mut reader, mut sum) = (Reader::new(File::open(path)?)?, 0);
    while let Some((word, number)) = reader.read::<Text, i64>()? {
        sum += word.len() as i64 + number;
    }
    println!(
        "{} {} {sum}",
        written.as_secs_f64(),
        start.elapsed().as_secs_f64()
    );
    Ok(())
}
