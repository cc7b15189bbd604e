//! A result's tables as the input of a job.

use cipin_mapreduce::{Feed, Input, Location, Plan, Result};

use crate::result::{DocumentCursor, TermCursor, each_postings_row};
use crate::{ResultFolder, TermCounts};

/// Some of a term's postings. A long list goes on in the next record.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Postings {
    /// The term.
    pub term: String,
    /// They ascend.
    pub docs: Vec<u64>,
    /// The term's tf in each of those.
    pub tfs: Vec<u32>,
}

/// A [`DocumentRow`](crate::DocumentRow) that owns its text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StoredDocument {
    /// Its number.
    pub doc: u64,
    /// The input's own, or else the file and line.
    pub id: String,
    /// Its class.
    pub label: Option<String>,
    /// Empty if it has none.
    pub title: String,
    /// The sum of its tfs.
    pub length: u64,
    /// Its file.
    pub source: String,
    /// `2020-01-02`, `2020-01` or `2020`.
    pub date: Option<String>,
    /// Its words, unweighted, before filters and n-grams. A result of format 1 may not know.
    pub words: Option<u64>,
    /// Its value in each kept column. Empty means none.
    pub kept: Vec<String>,
}

/// The rows of one of a result's tables, as an [`Input`]. Each part of the table is a split.
///
/// ```
/// # use cipin::{Count, Rows, Runner};
/// # use cipin_mapreduce::{Job, Output};
/// # let dir = tempfile::tempdir()?;
/// # let [corpus, result, output] = ["corpus.txt", "result", "lengths"].map(|name| dir.path().join(name));
/// # std::fs::write(&corpus, "熊猫喜欢吃竹子\n")?;
/// # Count::default().run([&corpus], &result)?;
/// let lengths = Output::text("");
/// let job = Job::read(Rows::terms(&result)?)
///     .map(|row, out| out.emit(row.term.chars().count() as u64, &row.count()))
///     .reduce(|length, counts, task| task.to(&lengths)?.write(length, &counts.sum::<u64>()));
/// Runner { threads: 1, ..Runner::default() }.run(job, &output)?;
/// assert_eq!(std::fs::read_to_string(output.join("part-r-00000"))?, "1\t1\n2\t3\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Rows<R> {
    result: ResultFolder,
    read_part: ReadPart<R>,
}

type ReadPart<R> = fn(&ResultFolder, usize, &mut dyn FnMut(&R) -> Result) -> crate::Result;

impl<R> Rows<R> {
    fn open(result: impl Into<Location>, read_part: ReadPart<R>) -> crate::Result<Self> {
        Ok(Self {
            result: ResultFolder::open(result)?,
            read_part,
        })
    }
}

impl Rows<TermCounts> {
    /// Each term of the result at a location, with its totals.
    pub fn terms(result: impl Into<Location>) -> crate::Result<Self> {
        Self::open(result, |result, part, each| {
            let mut terms = TermCursor::open(result, part, None)?;
            while let Some(row) = terms.next()? {
                each(&row.to_counts())?;
            }
            Ok(())
        })
    }
}

impl Rows<Postings> {
    /// The postings of the result at a location.
    pub fn postings(result: impl Into<Location>) -> crate::Result<Self> {
        Self::open(result, |result, part, each| {
            each_postings_row(result, part, None, |row| {
                let docs = row.docs.iter().map(|&doc| doc as u64).collect();
                let tfs = row.tfs.iter().map(|&tf| tf as u32).collect();
                Ok(each(&Postings {
                    term: row.term.into(),
                    docs,
                    tfs,
                })?)
            })
        })
    }
}

impl Rows<StoredDocument> {
    /// The documents of the result at a location.
    pub fn documents(result: impl Into<Location>) -> crate::Result<Self> {
        Self::open(result, |result, part, each| {
            let mut documents = DocumentCursor::open(result, part..part + 1, |_| true)?;
            while let Some(row) = documents.next()? {
                let (id, title, source) = (row.id.into(), row.title.into(), row.source.into());
                each(&StoredDocument {
                    doc: row.doc,
                    id,
                    label: row.label.map(Into::into),
                    title,
                    length: row.length,
                    source,
                    date: row.date.map(Into::into),
                    words: row.words,
                    kept: row.kept.iter().map(ToString::to_string).collect(),
                })?;
            }
            Ok(())
        })
    }
}

impl<R> Input for Rows<R> {
    type Split = usize;
    type Record = R;

    fn locations(&self) -> Vec<Location> {
        vec![self.result.location().clone()]
    }

    fn splits(&self, _: &Plan, each: &mut dyn FnMut(usize) -> Result) -> Result {
        (0..self.result.parts()).try_for_each(each)
    }

    fn read(&self, part: usize, feed: &mut impl Feed<R>) -> Result {
        Ok((self.read_part)(&self.result, part, &mut |row| {
            feed.record(row)
        })?)
    }
}
