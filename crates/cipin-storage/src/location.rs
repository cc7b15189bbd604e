use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use serde::{Deserialize, Serialize};

use crate::file_system::{FileSystem, Status};
use crate::local::Local;
use crate::{Entry, Failure, FileReader, FileWriter, Kind, Stamp};

/// A local path, or an `hdfs://` or `s3://` URL.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Location {
    /// A path on this machine.
    Local(PathBuf),
    /// A path on HDFS, which needs the `hdfs` feature.
    Hdfs {
        /// `hdfs://host:port`, or `hdfs://` for the default file system.
        server: String,
        /// It begins with `/`.
        path: PathBuf,
    },
    /// A key on S3, which needs the `s3` feature.
    S3 {
        /// `s3://bucket` or `s3a://bucket`.
        server: String,
        /// It begins with `/`.
        path: PathBuf,
    },
}

impl<P: AsRef<Path>> From<P> for Location {
    fn from(path: P) -> Self {
        let path = path.as_ref();
        let text = path.to_str().unwrap_or_default();
        // Hadoop itself prints a path without a host as `hdfs:/user` or `file:/tmp`.
        let after = |scheme| {
            text.strip_prefix(scheme)
                .filter(|rest: &&str| rest.starts_with('/'))
        };
        let on_server = |scheme| {
            let rest = after(scheme)?;
            let (host, path) = match rest.strip_prefix("//") {
                Some(rest) => rest.split_once('/').unwrap_or((rest, "")),
                None => ("", rest),
            };
            Some((
                format!("{scheme}//{host}"),
                Path::new("/").join(path).components().collect(),
            ))
        };
        if let Some((server, path)) = on_server("hdfs:") {
            return Self::Hdfs { server, path };
        }
        if let Some((server, path)) = on_server("s3:").or_else(|| on_server("s3a:")) {
            return Self::S3 { server, path };
        }
        match ["file://localhost", "file://", "file:"]
            .into_iter()
            .find_map(after)
        {
            Some(rest) if !rest.starts_with("//") => Self::Local(rest.into()),
            _ => Self::Local(path.into()),
        }
    }
}

/// A path's text with `/` between its parts, as results and servers have it on every system.
pub fn with_slashes(path: String) -> String {
    if cfg!(windows) {
        path.replace('\\', "/")
    } else {
        path
    }
}

fn is_url(path: &Path) -> bool {
    let scheme = path.to_str().and_then(|text| text.split_once("://"));
    scheme.is_some_and(|(scheme, _)| scheme.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Local(path) => path.display().fmt(f),
            Self::Hdfs { server, path } | Self::S3 { server, path } => {
                write!(f, "{server}{}", with_slashes(path.display().to_string()))
            }
        }
    }
}

impl Location {
    /// The path, without any server.
    pub fn path(&self) -> &Path {
        let (Self::Local(path) | Self::Hdfs { path, .. } | Self::S3 { path, .. }) = self;
        path
    }

    /// The path, if it is on this machine.
    pub fn local(&self) -> Option<&Path> {
        matches!(self, Self::Local(_)).then(|| self.path())
    }

    /// Whether it is on S3, where folders are only the starts of names, and moving a file copies it.
    pub fn is_on_s3(&self) -> bool {
        matches!(self, Self::S3 { .. })
    }

    /// Another path on the same file system.
    pub fn with_path(&self, path: impl Into<PathBuf>) -> Self {
        match self {
            Self::Local(_) => Self::Local(path.into()),
            Self::Hdfs { server, .. } => Self::Hdfs {
                server: server.clone(),
                path: path.into(),
            },
            Self::S3 { server, .. } => Self::S3 {
                server: server.clone(),
                path: path.into(),
            },
        }
    }

    /// A path within this folder.
    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        self.with_path(self.path().join(name))
    }

    /// The location whose name is this one's and then `ending`.
    pub fn with_ending(&self, ending: &str) -> Self {
        let mut name = self.path().as_os_str().to_owned();
        name.push(ending);
        self.with_path(name)
    }

    /// The same place by a name that depends on neither the working folder nor links. It need not exist.
    pub fn resolve(&self) -> io::Result<Self> {
        let Self::Local(_) = self else {
            return Ok(self.clone());
        };
        let path = self.call("find", |_, path| std::path::absolute(path))?;
        for above in path.ancestors() {
            // The standard library would give `\\?\C:\…` on Windows, which equals no path that a user or the system gives.
            if let (Ok(existing), Ok(rest)) = (dunce::canonicalize(above), path.strip_prefix(above))
            {
                return Ok(Self::Local(existing.join(rest).components().collect()));
            }
        }
        Ok(Self::Local(path))
    }

    /// Names this location in an error, and keeps the error's kind.
    pub(crate) fn context<T>(&self, action: &'static str, result: io::Result<T>) -> io::Result<T> {
        result.map_err(|cause| {
            io::Error::new(
                cause.kind(),
                Failure {
                    action,
                    location: self.clone(),
                    cause,
                },
            )
        })
    }

    /// Does something on this location's file system.
    pub(crate) fn call<T>(
        &self,
        action: &'static str,
        work: impl FnOnce(&dyn FileSystem, &Path) -> io::Result<T>,
    ) -> io::Result<T> {
        let unsupported = |why| Err(io::Error::new(ErrorKind::Unsupported, why));
        let done = match self {
            // Otherwise `gs://bucket/out` would become a local folder named `gs:`.
            Self::Local(path) if is_url(path) => {
                unsupported("only local paths, hdfs:// and s3:// URLs are supported")
            }
            Self::Local(path) => work(&Local, path),
            #[cfg(feature = "hdfs")]
            Self::Hdfs { server, path } => {
                crate::hdfs::Hdfs::connect(server).and_then(|hdfs| work(&hdfs, path))
            }
            #[cfg(not(feature = "hdfs"))]
            Self::Hdfs { .. } => {
                unsupported("this program was built without cipin's `hdfs` feature")
            }
            #[cfg(feature = "s3")]
            Self::S3 { server, path } => {
                crate::s3::S3::connect(server).and_then(|s3| work(&s3, path))
            }
            #[cfg(not(feature = "s3"))]
            Self::S3 { .. } => unsupported("this program was built without cipin's `s3` feature"),
        };
        self.context(action, done)
    }

    pub(crate) fn status(&self) -> io::Result<Status> {
        self.call("read", |files, path| files.status(path))
    }

    /// What is here, following links.
    pub fn kind(&self) -> io::Result<Kind> {
        Ok(self.status()?.kind)
    }

    /// It changes when the file is written or replaced.
    pub fn stamp(&self) -> io::Result<Stamp> {
        Ok(self.status()?.stamp)
    }

    /// Whether there is anything here.
    pub fn exists(&self) -> io::Result<bool> {
        match self.kind() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            other => other.map(|_| true),
        }
    }

    /// A folder's entries, sorted by name.
    pub fn list(&self) -> io::Result<Vec<Entry>> {
        let mut entries = self.call("list", |files, path| files.list(path))?;
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    /// Opens a file.
    pub fn open(&self) -> io::Result<FileReader> {
        FileReader::new(self, self.call("read", |files, path| files.open(path))?)
    }

    /// Opens a file or a pipe, to be read once from its start.
    pub fn stream(&self) -> io::Result<Box<dyn io::Read + Send>> {
        Ok(match self.kind()? {
            Kind::Stream => Box::new(self.context("read", fs::File::open(self.path()))?),
            Kind::Folder => return self.context("read", Err(ErrorKind::IsADirectory.into())),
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
        Ok(FileWriter::new(
            self,
            self.call("write", |files, path| files.create(path))?,
        ))
    }

    /// Creates a folder and those above it, unless they exist.
    pub fn create_folder(&self) -> io::Result<()> {
        self.call("create", |files, path| files.create_folder(path))
    }

    /// Closes a folder to all but its owner.
    pub fn make_private(&self) -> io::Result<()> {
        self.call("write", |files, path| files.set_mode(path, 0o700))
    }

    pub(crate) fn parent(&self) -> Option<Self> {
        self.path().parent().map(|parent| self.with_path(parent))
    }

    fn create_parent(&self) -> io::Result<()> {
        self.parent()
            .map_or(Ok(()), |parent| parent.create_folder())
    }

    /// Moves this to `target` on the same file system, creating the folders above it.
    pub fn rename(&self, target: &Self) -> io::Result<()> {
        target.create_parent()?;
        target.call("write", |files, target| files.rename(self.path(), target))
    }

    /// Removes a folder and all that it holds. A missing one is no error.
    pub fn remove_folder(&self) -> io::Result<()> {
        match self.call("remove", |files, path| files.remove_folder(path)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            other => other,
        }
    }
}
