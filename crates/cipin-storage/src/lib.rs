//! Files on a local disk, HDFS or S3, and outputs that appear whole or not at all.
//!
//! A [`Location`] names a file or folder. It opens as a [`FileReader`] and is created as a [`FileWriter`].
//! A [`Staging`] is the hidden place where an output is built before it takes its name.
//! Every error is an [`std::io::Error`] that holds a [`Failure`], and so names the location.
//!
//! ```
//! use std::io::Write;
//! use cipin_storage::{Location, Staging};
//!
//! # let dir = tempfile::tempdir()?;
//! let target = Location::from(dir.path().join("greeting"));
//! let staging = Staging::new(&target)?;
//! let mut file = staging.draft().join("a.txt").create()?;
//! file.write_all(b"hello")?;
//! file.finish()?;
//! staging.publish(false)?;
//! assert_eq!(target.join("a.txt").read()?, b"hello");
//! # Ok::<(), std::io::Error>(())
//! ```

mod access;
mod claim;
#[cfg(any(feature = "hdfs", feature = "s3"))]
mod clients;
mod failure;
mod file;
mod file_system;
#[cfg(feature = "hdfs")]
mod hdfs;
mod local;
mod location;
#[cfg(feature = "s3")]
mod s3;
mod staging;
mod walk;
mod wildcards;

pub use failure::Failure;
pub use file::{Digest, FileReader, FileWriter};
pub use file_system::{Kind, Stamp};
pub use local::system::read_exact_at;
pub use location::{Location, with_slashes};
pub use staging::Staging;
pub use walk::{Entry, Found, Walk};
pub use wildcards::expand_wildcards;
