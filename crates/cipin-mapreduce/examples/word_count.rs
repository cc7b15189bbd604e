//! `word_count INPUT... OUTPUT`

use cipin_mapreduce::{Job, Lines, Output, Result, Runner};
use cipin_writable::Text;

fn main() -> Result {
    let mut paths: Vec<String> = std::env::args().skip(1).collect();
    let output = paths.pop().ok_or("usage: word_count INPUT... OUTPUT")?;
    let counts = Output::text("");
    let job = Job::read(Lines::new(paths))
        .map(|line, out| {
            line.split_whitespace()
                .try_for_each(|word| out.emit(Text::from(word), &1u64))
        })
        .combine(|a, b| a + b)
        .reduce(|word, ones, task| task.to(&counts)?.write(word, &ones.sum::<u64>()));
    Runner::default().run(job, output)?;
    Ok(())
}
