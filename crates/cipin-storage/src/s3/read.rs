//! Reading an object. A request takes long however little it asks for, so reads are served from larger windows.

use std::io::{self, ErrorKind};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;
use object_store::{GetOptions, ObjectMeta};
use tokio::task::JoinHandle;

use super::{S3, error, stamp};
use crate::Stamp;
use crate::file_system::OpenFile;

/// A window doubles for as long as the reading goes straight on. Once it is the largest, the next is fetched ahead.
const SMALLEST_WINDOW: u64 = 256 << 10;
const LARGEST_WINDOW: u64 = 4 << 20;

pub(super) struct Download {
    s3: S3,
    object: ObjectMeta,
    window: Mutex<Window>,
}

#[derive(Default)]
struct Window {
    start: u64,
    /// The pieces as they came from the network. Joining them would copy every byte once more.
    pieces: Vec<Bytes>,
    end: u64,
    /// The request for what follows.
    ahead: Option<Request>,
}

type Request = JoinHandle<object_store::Result<Vec<Bytes>>>;

impl Download {
    pub fn new(s3: S3, object: ObjectMeta) -> Self {
        Self {
            s3,
            object,
            window: Mutex::default(),
        }
    }

    /// The request fails if the object has been replaced, so all the bytes are of one version.
    fn request(&self, range: Range<u64>) -> Request {
        let options = GetOptions::new()
            .with_range(Some(range))
            .with_if_match(self.object.e_tag.clone());
        let (store, key) = (self.s3.store.clone(), self.object.location.clone());
        self.s3.runtime.spawn(async move {
            futures::TryStreamExt::try_collect(store.get_opts(&key, options).await?.into_stream())
                .await
        })
    }

    /// Makes `window` begin at `start`. It holds about `wanted` bytes or more, but none from `limit` on.
    fn slide(&self, window: &mut Window, start: u64, wanted: u64, limit: u64) -> io::Result<()> {
        let goes_on = start == window.end;
        let doubled = if goes_on {
            2 * (window.end - window.start)
        } else {
            0
        };
        let len = doubled.max(wanted).clamp(SMALLEST_WINDOW, LARGEST_WINDOW);
        let ahead = window.ahead.take().filter(|_| goes_on);
        let request = ahead.unwrap_or_else(|| self.request(start..limit.min(start + len)));
        let pieces = self.s3.runtime.block_on(request)?.map_err(error)?;
        let end = start + pieces.iter().map(|piece| piece.len() as u64).sum::<u64>();
        if end == start {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        let ahead =
            (len == LARGEST_WINDOW && end < limit).then(|| self.request(end..limit.min(end + len)));
        *window = Window {
            start,
            pieces,
            end,
            ahead,
        };
        Ok(())
    }
}

impl OpenFile for Download {
    fn read_exact_at(
        &self,
        mut buffer: &mut [u8],
        mut position: u64,
        limit: u64,
    ) -> io::Result<()> {
        let mut window = self.window.lock().unwrap_or_else(PoisonError::into_inner);
        while !buffer.is_empty() {
            if !(window.start..window.end).contains(&position) {
                self.slide(&mut window, position, buffer.len() as u64, limit)?;
            }
            let mut skipped = (position - window.start) as usize;
            for piece in &window.pieces {
                let rest = piece.get(skipped..).unwrap_or_default();
                skipped = skipped.saturating_sub(piece.len());
                position += io::Write::write(&mut buffer, rest)? as u64;
            }
        }
        Ok(())
    }

    fn stamp(&self) -> io::Result<Stamp> {
        Ok(stamp(&self.object))
    }
}
