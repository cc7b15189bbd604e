//! Reading a pipe so that a job can still be cancelled while the pipe is silent.

use std::io::{self, Cursor, Read};
use std::time::Duration;

use cipin_storage::Location;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};

use crate::{Cause, Error};

const CHUNK: u64 = 128 << 10;
const TICK: Duration = Duration::from_millis(50);

/// A pipe that another thread opens and reads, since nothing can interrupt either call.
pub(crate) struct Pipe<'a> {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
    /// Fails once the job is cancelled.
    check: &'a dyn Fn() -> Result<(), Cause>,
}

impl<'a> Pipe<'a> {
    /// `-` is standard input.
    pub fn open(location: Location, check: &'a dyn Fn() -> Result<(), Cause>) -> io::Result<Self> {
        let (sender, chunks) = bounded(2);
        std::thread::Builder::new().spawn(move || {
            if let Err(error) = send_chunks(&location, &sender) {
                let _ = sender.send(Err(error));
            }
        })?;
        Ok(Self {
            chunks,
            chunk: Cursor::default(),
            check,
        })
    }
}

fn send_chunks(location: &Location, sender: &Sender<io::Result<Vec<u8>>>) -> io::Result<()> {
    let mut stream = if location.path() == "-" {
        Box::new(io::stdin())
    } else {
        location.stream()?
    };
    loop {
        let mut chunk = Vec::with_capacity(CHUNK as usize);
        if stream.by_ref().take(CHUNK).read_to_end(&mut chunk)? == 0
            || sender.send(Ok(chunk)).is_err()
        {
            return Ok(());
        }
    }
}

impl Read for Pipe<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.chunk.position() == self.chunk.get_ref().len() as u64 {
            (self.check)().map_err(|cause| io::Error::other(Error::Stopped(cause)))?;
            match self.chunks.recv_timeout(TICK) {
                Ok(chunk) => self.chunk = Cursor::new(chunk?),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
            }
        }
        self.chunk.read(buffer)
    }
}
