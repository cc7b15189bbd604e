//! Running Rust work without the GIL, so that other threads go on and Ctrl-C stops it.

use std::time::Duration;

use cipin::corpus::Cause;
use cipin::{Error, Progress, Runner};
use crossbeam_channel::{RecvTimeoutError, SendTimeoutError, Sender, bounded};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyIterator;

use crate::errors::OrRaise;
use crate::string::Text;

const TICK: Duration = Duration::from_millis(50);

type Record = Vec<(String, String)>;

/// `threads` and `memory`, as a user gives them.
#[derive(FromPyObject)]
pub struct Limits(Option<usize>, String);

impl Limits {
    pub fn runner(&self) -> PyResult<Runner> {
        let (default, memory) = (
            Runner::default(),
            cipin_mapreduce::parse_size(&self.1).map_err(PyValueError::new_err)?,
        );
        Ok(Runner {
            threads: self.0.unwrap_or(default.threads).max(1),
            memory,
            ..default
        })
    }
}

/// Passes a Python iterator's batches of records to a job. It is the calling thread that iterates, since a database
/// cursor will work on no other.
pub struct Feed {
    batches: Py<PyIterator>,
    /// `None` is the end. Without it the iterator failed, and the job must not take what it got for all there is.
    sender: Sender<Option<Vec<Record>>>,
}

impl Feed {
    pub fn new(batches: Py<PyIterator>) -> (Self, cipin::corpus::Source) {
        let (sender, receiver) = bounded::<Option<Vec<Record>>>(2);
        let batches_received = std::iter::from_fn(move || {
            receiver
                .recv()
                .map_err(|_| Cause::from(Error::Cancelled))
                .transpose()
        });
        let records = batches_received.flat_map(|batch| match batch {
            Ok(records) => records.into_iter().map(Ok).collect(),
            Err(cause) => vec![Err(cause)],
        });
        (
            Self { batches, sender },
            cipin::corpus::Source::Records(Box::new(records)),
        )
    }

    fn run(self, py: Python) -> PyResult<()> {
        let batches = self
            .batches
            .bind(py)
            .clone()
            .map(|batch| records(&batch?).map(Some));
        for batch in batches.chain([Ok(None)]) {
            let mut batch = batch?;
            loop {
                py.check_signals()?;
                match py.detach(|| self.sender.send_timeout(batch, TICK)) {
                    Ok(()) => break,
                    Err(SendTimeoutError::Timeout(unsent)) => batch = unsent,
                    // The job has failed, and will say why.
                    Err(SendTimeoutError::Disconnected(_)) => return Ok(()),
                }
            }
        }
        Ok(())
    }
}

fn records(batch: &Bound<PyAny>) -> PyResult<Vec<Record>> {
    let records: Vec<Vec<(Text, Text)>> = batch.extract()?;
    let owned = |(name, text): (Text, Text)| (name.as_ref().into(), text.as_ref().into());
    Ok(records
        .into_iter()
        .map(|record| record.into_iter().map(owned).collect())
        .collect())
}

/// Runs `job` on another thread, while this one feeds it and watches for signals.
pub fn run<T: Send>(
    py: Python,
    progress: &Progress,
    feed: Option<Feed>,
    job: impl FnOnce() -> cipin::Result<T> + Send,
) -> PyResult<T> {
    std::thread::scope(|scope| {
        let (running, ended) = bounded::<()>(0);
        let worker = scope.spawn(move || {
            let _running = running;
            job()
        });
        let mut watched = feed.map_or(Ok(()), |feed| feed.run(py));
        while watched.is_ok()
            && py.detach(|| ended.recv_timeout(TICK)) == Err(RecvTimeoutError::Timeout)
        {
            watched = py.check_signals();
        }
        if watched.is_err() {
            progress.cancel();
        }
        let outcome = py
            .detach(|| worker.join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        watched.and(outcome.or_raise())
    })
}
