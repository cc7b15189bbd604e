//! A result in the forms that Hadoop, Spark and jieba read.

use std::io::Write;

use cipin_mapreduce::{Items, Job, Location, Output, Runner, Task};
use cipin_writable::seq::Compression;
use cipin_writable::{Map, RawText, Text, Value};

use super::new_file::NewFile;
use crate::budget::job_runner;
use crate::result::{TermCursor, each_postings_row};
use crate::{Result, ResultFolder};

/// Writes each term and its ln(N/df), for `jieba.analyse.set_idf_path`.
#[derive(Clone, Default)]
pub struct IdfExport {
    /// Replace an earlier file.
    pub overwrite: bool,
    /// Only its `progress` is used.
    pub runner: Runner,
}

impl IdfExport {
    /// jieba's format cannot hold a term with a space, so this returns how many were left out.
    pub fn write(&self, result: &ResultFolder, output: impl Into<Location>) -> Result<u64> {
        let (mut file, mut left_out) = (NewFile::begin(&output.into(), self.overwrite)?, 0);
        let (documents, mut number) = (result.manifest().documents as f64, zmij::Buffer::new());
        result.each_term(|row| {
            self.runner.progress.check()?;
            if row.term.contains(' ') {
                left_out += 1;
                return Ok(());
            }
            Ok(writeln!(
                file,
                "{} {}",
                row.term,
                number.format((documents / row.df() as f64).ln())
            )?)
        })?;
        file.publish().map(|()| left_out)
    }
}

/// Writes three folders of SequenceFiles, in classes that Hadoop and Spark have without an extra jar.
///
/// `tf/` maps a term (Text) to a MapWritable from doc (Long) to tf (Int); a long list goes on in further records.
/// `df/` maps a term to its df (Long). `documents/` maps a doc (Long) to its id (Text). With dates or kept columns, a fourth
/// folder, `columns/`, maps a doc to a MapWritable from their names to its values (both Text).
#[derive(Clone, Default)]
pub struct SeqExport {
    /// Of all the files.
    pub compression: Compression,
    /// Its `memory` is the budget of the whole process.
    pub runner: Runner,
}

impl SeqExport {
    /// `output` is a new folder.
    pub fn write(&self, result: &ResultFolder, output: impl Into<Location>) -> Result {
        let parts_then_documents = (0..result.parts()).map(Some).chain([None]).collect();
        let job = Job::read(Items(parts_then_documents)).map_only(|part, task| match *part {
            Some(part) => Ok(self.write_terms(result, part, task)?),
            None => Ok(self.write_documents(result, task)?),
        });
        Ok(job_runner(&self.runner, 0)?.run(job, output).map(drop)?)
    }

    fn write_terms(&self, result: &ResultFolder, part: usize, task: &mut Task) -> Result {
        let dfs = task.to(&Output::sequence_file("df", self.compression))?;
        let mut terms = TermCursor::open(result, part, None)?;
        while let Some(row) = terms.next()? {
            dfs.write(&Text::from(row.term), &(row.df() as i64))?;
        }
        let tfs = task.to(&Output::sequence_file("tf", self.compression))?;
        let mut vector = Map::default();
        each_postings_row(result, part, None, |row| {
            self.runner.progress.check()?;
            vector.0.clear();
            vector.0.extend(
                row.docs
                    .iter()
                    .zip(row.tfs)
                    .map(|(&doc, &tf)| (Value::Long(doc), Value::Int(tf))),
            );
            Ok(tfs.write(&Text::from(row.term), &vector)?)
        })
    }

    fn write_documents(&self, result: &ResultFolder, task: &mut Task) -> Result {
        let ids = task.to(&Output::sequence_file("documents", self.compression))?;
        result.each_document(|row| Ok(ids.write(&(row.doc as i64), &Text::from(row.id))?))?;
        let manifest = result.manifest();
        if manifest.kept.is_empty() && manifest.dated_documents == 0 {
            return Ok(());
        }
        let mut names: Vec<String> = ["label", "date"].map(String::from).into();
        manifest
            .kept
            .iter()
            .for_each(|name| names.push(cipin_corpus::unused_name(name, &names)));
        let columns = task.to(&Output::sequence_file("columns", self.compression))?;
        let text = |text: &str| Value::Text(RawText(text.into()));
        result.each_document(|row| {
            let values = [row.label.unwrap_or_default(), row.date.unwrap_or_default()]
                .into_iter()
                .chain(row.kept.iter().map(Text::as_str));
            let filled = names
                .iter()
                .zip(values)
                .filter(|(_, value)| !value.is_empty());
            Ok(columns.write(
                &(row.doc as i64),
                &Map(filled
                    .map(|(name, value)| (text(name), text(value)))
                    .collect()),
            )?)
        })
    }
}
