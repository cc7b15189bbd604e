use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use serde::{Deserialize, Serialize};

use crate::{FileReader, FileWriter, hdfs};

/// A local path or an `hdfs://` URL.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Location {
    Local(PathBuf),
    Hdfs {
        /// `hdfs://host:port`, or `hdfs://` for the default file system.
        server: String,
        path: PathBuf,
    },
}

/// What is at a location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// A file of this many bytes.
    File(u64),
    Folder,
    /// A pipe or a device: it can be read once, from its start.
    Stream,
}

impl<P: AsRef<Path>> From<P> for Location {
    fn from(path: P) -> Self {
        let path = path.as_ref();
        let text = path.to_str().unwrap_or_default();
        // Hadoop itself prints a path without a host as `hdfs:/user` or `file:/tmp`.
        let after = |scheme| text.strip_prefix(scheme).filter(|rest: &&str| rest.starts_with('/'));
        if let Some(rest) = after("hdfs:") {
            let (host, path) =
                rest.strip_prefix("//").map_or(("", rest), |rest| rest.split_once('/').unwrap_or((rest, "")));
            Self::Hdfs { server: format!("hdfs://{host}"), path: Path::new("/").join(path).components().collect() }
        } else {
            let local = ["file://localhost", "file://", "file:"].into_iter().find_map(after);
            Self::Local(local.filter(|rest| !rest.starts_with("//")).map_or(path, Path::new).into())
        }
    }
}

/// Otherwise `s3a://bucket/out` would become a local folder named `s3a:`.
fn refuse_url(path: &Path) -> io::Result<&Path> {
    match path.to_str().and_then(|text| text.split_once("://")) {
        Some((scheme, _)) if scheme.bytes().all(|byte| byte.is_ascii_alphanumeric()) => {
            Err(io::Error::new(io::ErrorKind::Unsupported, "only local paths and hdfs:// URLs are supported"))
        }
        _ => Ok(path),
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Local(path) => path.display().fmt(f),
            Self::Hdfs { server, path } => write!(f, "{server}{}", path.display()),
        }
    }
}

impl Location {
    /// The path, without any server.
    pub fn path(&self) -> &Path {
        let (Self::Local(path) | Self::Hdfs { path, .. }) = self;
        path
    }

    /// The path, if it is on this machine.
    pub fn local(&self) -> Option<&Path> {
        matches!(self, Self::Local(_)).then(|| self.path())
    }

    /// Another path on the same file system.
    pub fn with_path(&self, path: impl Into<PathBuf>) -> Self {
        match self {
            Self::Local(_) => Self::Local(path.into()),
            Self::Hdfs { server, .. } => Self::Hdfs { server: server.clone(), path: path.into() },
        }
    }

    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        self.with_path(self.path().join(name))
    }

    /// The same place by a name that depends on neither the working folder nor links. It need not exist.
    pub fn resolve(&self) -> io::Result<Self> {
        let Self::Local(path) = self else { return Ok(self.clone()) };
        let path = self.context("find", refuse_url(path).and_then(std::path::absolute))?;
        let existing =
            path.ancestors().find_map(|above| Some((above.canonicalize().ok()?, path.strip_prefix(above).ok()?)));
        Ok(Self::Local(existing.map_or(path.clone(), |(above, rest)| above.join(rest).components().collect())))
    }

    /// Puts the location in an error's message, and keeps the error's kind.
    pub(crate) fn context<T>(&self, action: &str, result: io::Result<T>) -> io::Result<T> {
        result.map_err(|error| io::Error::new(error.kind(), format!("cannot {action} {self}: {error}")))
    }

    /// What is here, following links.
    pub fn kind(&self) -> io::Result<Kind> {
        let kind = match self {
            Self::Local(path) => refuse_url(path).and_then(fs::metadata).map(|meta| match meta {
                _ if meta.is_dir() => Kind::Folder,
                _ if meta.is_file() => Kind::File(meta.len()),
                _ => Kind::Stream,
            }),
            Self::Hdfs { server, path } => {
                hdfs::call(server, path, |c, path| c.get_file_info(path).map(|s| hdfs::kind(&s)))
            }
        };
        self.context("read", kind)
    }

    /// Numbers that change when a file is replaced by another: its time of writing, and its inode if it has one.
    pub fn stamp(&self) -> io::Result<[u64; 3]> {
        let stamp = match self {
            Self::Local(path) => {
                fs::metadata(path).map(|meta| [meta.mtime() as u64, meta.mtime_nsec() as u64, meta.ino()])
            }
            Self::Hdfs { server, path } => {
                hdfs::call(server, path, |c, path| c.get_file_info(path).map(|s| [s.modification_time, 0, 0]))
            }
        };
        self.context("read", stamp)
    }

    pub fn exists(&self) -> io::Result<bool> {
        match self.kind() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            other => other.map(|_| true),
        }
    }

    /// A folder's entries, sorted by name. An entry that cannot be examined, such as a dead link, has its own error.
    pub fn list(&self) -> io::Result<Vec<(Self, io::Result<Kind>)>> {
        let entries: io::Result<Vec<_>> = match self {
            Self::Local(path) => fs::read_dir(path).and_then(|entries| {
                let examine = |entry: fs::DirEntry| {
                    let location = Self::Local(entry.path());
                    let kind = location.kind();
                    (location, kind)
                };
                entries.map(|entry| entry.map(examine)).collect()
            }),
            Self::Hdfs { server, path } => hdfs::call(server, path, |client, path| client.list_status(path, false))
                .map(|all| all.iter().map(|status| (self.with_path(&status.path), Ok(hdfs::kind(status)))).collect()),
        };
        let mut entries = self.context("list", entries)?;
        entries.sort_by(|a, b| a.0.path().as_os_str().cmp(b.0.path().as_os_str()));
        Ok(entries)
    }

    pub fn open(&self) -> io::Result<FileReader> {
        self.context("read", FileReader::open(self))
    }

    /// Opens a file or a pipe, to be read once from its start.
    pub fn stream(&self) -> io::Result<Box<dyn io::Read + Send>> {
        Ok(match self.kind()? {
            Kind::Stream => Box::new(self.context("read", fs::File::open(self.path()))?),
            Kind::Folder => return self.context("read", Err(io::ErrorKind::IsADirectory.into())),
            Kind::File(_) => Box::new(self.open()?),
        })
    }

    /// The whole of a small file.
    pub fn read(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.stream()?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Creates a new file, and the folders above it.
    pub fn create(&self) -> io::Result<FileWriter> {
        self.create_parent()?;
        self.context("write", FileWriter::create(self))
    }

    pub fn create_folder(&self) -> io::Result<()> {
        let done = match self {
            Self::Local(path) => fs::create_dir_all(path),
            Self::Hdfs { server, path } => hdfs::call(server, path, |client, path| client.mkdirs(path, 0o755, true)),
        };
        self.context("create", done)
    }

    fn create_parent(&self) -> io::Result<()> {
        self.path().parent().map_or(Ok(()), |parent| self.with_path(parent).create_folder())
    }

    /// Moves this to `target` on the same file system, creating the folders above it.
    pub fn rename(&self, target: &Self) -> io::Result<()> {
        target.create_parent()?;
        let done = match self {
            Self::Local(path) => fs::rename(path, target.path()),
            Self::Hdfs { server, path } => {
                hdfs::call(server, path, |client, path| client.rename(path, &target.path().to_string_lossy(), true))
            }
        };
        target.context("write", done)
    }

    /// Removes a folder and all that it holds. A missing one is no error.
    pub fn remove_folder(&self) -> io::Result<()> {
        let done = match self {
            Self::Local(path) => fs::remove_dir_all(path),
            Self::Hdfs { server, path } => hdfs::call(server, path, |client, path| client.delete(path, true).map(drop)),
        };
        match done {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            other => self.context("remove", other),
        }
    }
}
