//! Turning postings, which go by term, into rows, which go by document.
//!
//! This is a job whose key is a band of documents small enough for memory. Its mappers cut each term's postings at
//! the bands' edges, and each band is then sorted by itself.

mod band;
mod cut;

use std::sync::{Mutex, PoisonError};

use cipin_mapreduce::{Engine, Items, Job, Location, Runner, pool};

pub(crate) use self::band::{Band, BandTerm, Piece};
pub(crate) use self::cut::{Cutting, Wanted, edges};
use crate::budget::job_runner;
use crate::{Error, Result, ResultFolder};

/// The job on this machine, for a caller that wants the bands in order.
pub(crate) struct Transposition<'a> {
    pub text: &'a ResultFolder,
    pub wanted: Wanted<'a>,
    pub runner: &'a Runner,
}

impl Transposition<'_> {
    /// Makes something of each band on several threads, and gives those to `consume` in order.
    pub fn run<T>(
        &self,
        work: impl Fn(Band) -> Result<T> + Sync,
        consume: impl FnMut(T) -> Result + Send,
    ) -> Result {
        let columns = if let Wanted::Tfs { columns, .. } = self.wanted {
            columns.bytes()
        } else {
            0
        };
        let runner = job_runner(
            self.runner,
            columns + self.text.manifest().settings().bytes(),
        )?;
        let runner = Runner {
            engine: Engine::Local,
            ..runner
        };
        let edges = edges(self.text, &runner)?;
        pool::in_order(
            runner.workers(),
            |submit| self.shuffle(&runner, &edges, submit),
            |(): &mut (), (band, pieces)| work(Band::sort(self.text, &edges, band, pieces)?),
            consume,
        )
    }

    /// Submits each band's number and pieces, in order.
    fn shuffle(
        &self,
        runner: &Runner,
        edges: &[i64],
        submit: &mut pool::Submit<(u64, Vec<Piece>), Error>,
    ) -> Result {
        let cutting = Cutting {
            text: self.text,
            wanted: self.wanted,
            edges,
        };
        // A reducer's closure must be `Sync`, so this needs a mutex, though there is only one reducer.
        let submit = Mutex::new(submit);
        let job = Job::read(Items((0..self.text.parts()).collect()))
            .map(|&part, out| Ok(cutting.cut_part(part, out)?))
            .partitions(1)
            .reduce(|&band, pieces, _| {
                Ok(submit.lock().unwrap_or_else(PoisonError::into_inner)((
                    band,
                    pieces.collect(),
                ))?)
            });
        let folder = Location::from(runner.temp_dir.clone().unwrap_or_else(std::env::temp_dir));
        Ok(runner.run_into(job, &folder).map(drop)?)
    }
}
