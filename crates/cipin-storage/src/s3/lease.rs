//! A lock on a folder. S3 has none that ends with its process, so the holder writes an object again and again.

use std::io::{self, ErrorKind};
use std::time::Duration;

use object_store::path::Path as Key;
use object_store::{ObjectStoreExt, PutMode};
use tokio::task::JoinHandle;

use super::S3;

const RENEWAL: Duration = Duration::from_secs(15);

/// A lease that has not been renewed for so long was a dead process's.
const LAPSE_SECONDS: i64 = 120;

/// The task that renews it.
pub(super) struct Lease(JoinHandle<()>);

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// `None` means that another process has the folder.
pub(super) fn take(s3: &S3, folder: &Key) -> io::Result<Option<Lease>> {
    let lock = folder.clone().join("lock");
    match s3.wait(
        s3.store
            .put_opts(&lock, "held".into(), PutMode::Create.into()),
    ) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
        Err(_) if !has_lapsed(s3, folder, &lock)? => return Ok(None),
        Err(_) => drop(s3.wait(s3.store.put(&lock, "held".into()))?),
        Ok(_) => {}
    }
    let store = s3.store.clone();
    Ok(Some(Lease(s3.runtime.spawn(async move {
        loop {
            tokio::time::sleep(RENEWAL).await;
            let _ = store.put(&lock, "held".into()).await;
        }
    }))))
}

/// This machine's clock may be minutes off, so the server's is read from an object that has just been written.
fn has_lapsed(s3: &S3, folder: &Key, lock: &Key) -> io::Result<bool> {
    let clock = folder
        .clone()
        .join(format!("clock-{:016x}", fastrand::u64(..)));
    let age = s3.wait(async {
        s3.store.put(&clock, "now".into()).await?;
        let now = s3.store.head(&clock).await?.last_modified;
        s3.store.delete(&clock).await?;
        Ok(now - s3.store.head(lock).await?.last_modified)
    });
    match age {
        // The holder has just ended, and has removed the folder.
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        age => Ok(age?.num_seconds() > LAPSE_SECONDS),
    }
}
