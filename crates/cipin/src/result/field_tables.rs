//! `title.tsv` and `body.tsv`: a second, small job over the terms.

use std::cmp::Reverse;
use std::io::Write;

use cipin_mapreduce::{
    Emitter, FileWriter, Items, Job, Output, Reducer, Result, Runner, Task, Values,
};
use cipin_storage::Digest;
use cipin_writable::Text;

use crate::ResultFolder;

/// A field and a count. The terms are the values: they are read in order, and values keep their order.
type Key = (u32, Reverse<u64>);

const FOLDER: &str = "_tables";

/// Writes each field's table into the folder, and returns their names and digests.
pub(super) fn write_field_tables(
    result: &ResultFolder,
    runner: &Runner,
) -> crate::Result<Vec<(String, Digest)>> {
    let (fields, folder) = (&result.manifest().fields, result.location());
    let output = Output::new(FOLDER, Ok);
    // Each map task reads all the terms, so there is one for each thread, and they share the fields.
    let filled: Vec<_> = (0..fields.len())
        .filter(|&field| fields[field].count > 0)
        .collect();
    let shares = filled.chunks(filled.len().div_ceil(runner.workers()).max(1));
    let emit_counts = |own: &&[usize], out: &mut Emitter<Key, Text>| {
        Ok(result.each_term(|row| {
            for &field in own.iter().filter(|&&field| row.count(field) > 0) {
                out.emit((field as u32, Reverse(row.count(field))), &row.term.into())?;
            }
            Ok(())
        })?)
    };
    let job = Job::read(Items(shares.collect()))
        .map(emit_counts)
        .partitions(fields.len())
        .partition_by(|&(field, _), _| field as usize)
        .reduce_with(|task| {
            task.to(&output)?.write_all(b"term\tcount\tfrequency\n")?;
            Ok(TableWriter {
                output: output.clone(),
                total: fields[task.index()].count,
            })
        });
    let report = runner.run_into(job, folder)?;
    let mut tables = Vec::new();
    for (field, (part, digest)) in fields.iter().zip(report.files) {
        let name = format!("{}.tsv", field.name);
        folder.join(part).rename(&folder.join(&name))?;
        tables.push((name, digest));
    }
    folder.join(FOLDER).remove_folder()?;
    Ok(tables)
}

struct TableWriter {
    output: Output<FileWriter>,
    total: u64,
}

impl Reducer<Key, Text> for TableWriter {
    fn reduce(
        &mut self,
        &(_, Reverse(count)): &Key,
        terms: &mut Values<Key, Text>,
        task: &mut Task,
    ) -> Result {
        // Rust prints the shortest decimal that reads back as the same number.
        let rest = format!("\t{count}\t{:?}\n", count as f64 / self.total as f64);
        let file = task.to(&self.output)?;
        for term in terms {
            // Readers of TSV take an opening quote for quoting, and would swallow the rows after it.
            if term.starts_with('"') {
                write!(file, "\"{}\"", term.replace('"', "\"\""))?;
            } else {
                file.write_all(term.as_bytes())?;
            }
            file.write_all(rest.as_bytes())?;
        }
        Ok(())
    }
}
