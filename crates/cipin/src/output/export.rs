//! A result in the forms that Hadoop, Spark and jieba read.

use std::io::Write;

use cipin_mapreduce::{Items, Job, Location, Output, Runner};
use cipin_writable::seq::Compression;
use cipin_writable::{Map, Text, Value};

use crate::output::new_file::NewFile;
use crate::{Result, ResultFolder, job_runner};

impl ResultFolder {
    /// Writes each term and its ln(N/df) for `jieba.analyse.set_idf_path`. That format cannot hold a term with a
    /// space, so this returns how many were left out.
    pub fn export_jieba_idf(&self, output: impl Into<Location>, overwrite: bool, runner: &Runner) -> Result<u64> {
        let (mut file, mut left_out) = (NewFile::begin(&output.into(), overwrite)?, 0);
        let (documents, mut number) = (self.manifest().documents as f64, zmij::Buffer::new());
        self.each_term(|row| {
            runner.progress.check()?;
            if row.term.contains(' ') {
                left_out += 1;
                return Ok(());
            }
            Ok(writeln!(file, "{} {}", row.term, number.format((documents / row.df() as f64).ln()))?)
        })?;
        file.publish().map(|()| left_out)
    }

    /// Writes three folders of SequenceFiles, in classes that Hadoop and Spark have without an extra jar.
    ///
    /// `tf/` maps a term (Text) to a MapWritable from doc (Long) to tf (Int); a long list goes on in further records.
    /// `df/` maps a term to its df (Long). `documents/` maps a doc (Long) to its id (Text).
    pub fn export_seq(&self, output: impl Into<Location>, compression: Compression, runner: &Runner) -> Result {
        let tf = Output::sequence_file("tf", compression);
        let df = Output::sequence_file("df", compression);
        let documents = Output::sequence_file("documents", compression);
        // The item after the last part stands for the documents.
        let job = Job::read(Items((0..=self.parts()).collect())).map_only(|&part, task| {
            let other = |error: cipin_writable::Error| crate::Error::Other(error.into());
            if part == self.parts() {
                let file = task.to(&documents)?;
                return Ok(self.each_document(|row| file.write(&(row.doc as i64), &Text::from(row.id)).map_err(other))?);
            }
            let (file, mut terms) = (task.to(&df)?, self.term_cursor(part, None)?);
            while let Some(row) = terms.next()? {
                file.write(&Text::from(row.term), &(row.df() as i64))?;
            }
            let (file, mut vector) = (task.to(&tf)?, Map::default());
            Ok(self.each_postings_row(part, None, |row| {
                runner.progress.check()?;
                vector.0.clear();
                vector.0.extend(row.docs.iter().zip(row.tfs).map(|(&doc, &tf)| (Value::Long(doc), Value::Int(tf))));
                file.write(&Text::from(row.term), &vector).map_err(other)
            })?)
        });
        Ok(job_runner(runner)?.run(job, output).map(drop)?)
    }
}
