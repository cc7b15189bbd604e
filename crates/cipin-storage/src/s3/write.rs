//! Writing an object. It appears only once it is whole.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use futures::TryStreamExt;
use futures::stream::BoxStream;
use object_store::buffered::BufWriter;
use object_store::path::Path as Key;
use object_store::{ObjectStore, ObjectStoreExt, WriteMultipart};
use tokio::io::AsyncWriteExt;

use super::{S3, error};
use crate::file_system::CreatedFile;

/// S3 takes 10,000 parts, so this allows an object of 80 GiB.
const PART: usize = 8 << 20;

const PARTS_AT_ONCE: usize = 2;

pub(super) struct Upload {
    s3: S3,
    /// It is gone once the upload has been closed. The mutex only makes it `Sync`.
    writer: Mutex<Option<BufWriter>>,
}

impl Upload {
    pub fn new(s3: S3, key: Key) -> Self {
        let writer = BufWriter::with_capacity(s3.store.clone(), key, PART)
            .with_max_concurrency(PARTS_AT_ONCE);
        Self {
            s3,
            writer: Some(writer).into(),
        }
    }

    fn parts(&mut self) -> (&S3, &mut Option<BufWriter>) {
        (
            &self.s3,
            self.writer
                .get_mut()
                .unwrap_or_else(PoisonError::into_inner),
        )
    }
}

impl Write for Upload {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (s3, writer) = self.parts();
        let writer = writer.as_mut().ok_or(io::ErrorKind::NotConnected)?;
        s3.wait(writer.put(Bytes::copy_from_slice(bytes)))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl CreatedFile for Upload {
    fn close(&mut self) -> io::Result<()> {
        let (s3, writer) = self.parts();
        let Some(mut writer) = writer.take() else {
            return Ok(());
        };
        let closed = s3.runtime.block_on(writer.shutdown());
        closed.map_err(|cause| cause.downcast().map_or_else(|other| other, error))
    }
}

/// The parts of an unfinished upload are billed until it is aborted.
impl Drop for Upload {
    fn drop(&mut self) {
        if let (s3, Some(writer)) = self.parts() {
            let _ = s3.wait(writer.abort());
        }
    }
}

/// Writes a stream of any length as the object `key`.
pub(super) async fn upload(
    mut bytes: BoxStream<'static, object_store::Result<Bytes>>,
    store: Arc<dyn ObjectStore>,
    key: Key,
) -> object_store::Result<()> {
    let mut parts = WriteMultipart::new_with_chunk_size(store.put_multipart(&key).await?, PART);
    while let Some(piece) = bytes.try_next().await? {
        parts.wait_for_capacity(PARTS_AT_ONCE).await?;
        parts.put(piece);
    }
    parts.finish().await.map(drop)
}
