//! Jobs whose outputs are only steps on the way to an answer.

use std::io;

use cipin_storage::Staging;
use cipin_writable::{Writable, seq};

use crate::{Engine, Error, Job, Location, Report, Result, Runner};

/// A hidden folder for the outputs of several jobs. It is removed when this is dropped, or else by the next chain there.
///
/// ```
/// # use cipin_mapreduce::{Chain, Items, Job, Output, Runner};
/// # use cipin_writable::seq::Compression;
/// let (runner, sums) = (Runner::default(), Output::sequence_file("sums", Compression::None));
/// let job = Job::read(Items(vec![3u64, 4, 5]))
///     .map(|n, out| out.emit(n % 2, n))
///     .reduce(|parity, numbers, task| Ok(task.to(&sums)?.write(parity, &numbers.sum::<u64>())?));
/// let chain = Chain::new(&std::env::temp_dir().into(), &runner)?;
/// let mut largest = 0;
/// chain.run(&runner, job)?.each_record("sums", |_: u64, sum: u64| largest = largest.max(sum))?;
/// assert_eq!(largest, 8);
/// # Ok::<(), cipin_mapreduce::Cause>(())
/// ```
pub struct Chain(Staging);

/// A finished job of a [`Chain`].
pub struct Step {
    folder: Location,
    /// What it did.
    pub report: Report,
}

impl Chain {
    /// A chain inside `folder`, which the workers of `runner` must be able to see.
    pub fn new(folder: &Location, runner: &Runner) -> io::Result<Self> {
        let staging = Staging::new(&folder.join(format!("chain-{:016x}", fastrand::u64(..))))?;
        // On a disk that a cluster shares, the workers may be other users.
        if runner.engine == Engine::Local || folder.local().is_none() {
            staging.scratch().make_private()?;
        }
        Ok(Self(staging))
    }

    /// Where the steps' outputs go.
    pub fn folder(&self) -> &Location {
        self.0.scratch()
    }

    /// Runs one more job.
    pub fn run(&self, runner: &Runner, job: Job) -> Result<Step, Error> {
        let folder = self.folder().join(format!("{:016x}", fastrand::u64(..)));
        Ok(Step {
            report: runner.run_into(job, &folder)?,
            folder,
        })
    }
}

impl Step {
    /// The job's output folder.
    pub fn folder(&self) -> &Location {
        &self.folder
    }

    /// The files of a named output in order, with their sizes. A later job can read them.
    pub fn files<'a>(&'a self, output: &'a str) -> impl Iterator<Item = (Location, u64)> + 'a {
        let own =
            self.report.files.iter().filter(move |(name, _)| {
                std::path::Path::new(name).parent() == Some(output.as_ref())
            });
        own.map(|(name, digest)| (self.folder.join(name), digest.size))
    }

    /// Gives the records of an output of SequenceFiles.
    pub fn each_record<K: Writable, V: Writable>(
        &self,
        output: &str,
        mut each: impl FnMut(K, V),
    ) -> Result {
        for (file, _) in self.files(output) {
            let mut records = seq::Reader::new(file.open()?)?;
            while let Some((key, value)) = records.read()? {
                each(key, value);
            }
        }
        Ok(())
    }
}
