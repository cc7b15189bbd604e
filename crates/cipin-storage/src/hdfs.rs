//! HDFS. `hdfs-native` reads `HADOOP_CONF_DIR`, tokens and Kerberos tickets itself.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::Path;

use hadoop_native::config::Configuration;
use hdfs_native::HdfsError;
use hdfs_native::client::FileStatus;
use hdfs_native::sync::{Client, ClientBuilder, FileReader, FileWriter};

use crate::clients::Clients;
use crate::file_system::{CreatedFile, FileSystem, Lock, OpenFile, Status};
use crate::{Entry, Kind, Stamp};

static CLIENTS: Clients<Client> = Clients::new();

const DEFAULT_PORT: u16 = 8020;

pub(crate) struct Hdfs(Client);

impl Hdfs {
    pub fn connect(server: &str) -> io::Result<Self> {
        let client = CLIENTS.get_or_connect(server, || {
            let settings = settings()?;
            let builder = ClientBuilder::new()
                .with_url(url(server, &settings)?)
                .with_config(settings);
            builder.build().map_err(error)
        })?;
        Ok(Self(client))
    }
}

/// Hadoop's settings, with each `${name}` or `${env.NAME}` filled in as Hadoop does. The library leaves them.
fn settings() -> io::Result<BTreeMap<String, String>> {
    const MOST_SUBSTITUTIONS: usize = 20;
    let written = Configuration::new(None, None).map_err(|cause| error(cause.into()))?;
    let substitute = |value: &String| {
        let (before, rest) = value.split_once("${")?;
        let (name, after) = rest.split_once('}')?;
        let filled = match name.strip_prefix("env.") {
            Some(variable) => std::env::var(variable).ok()?,
            None => written.get(name)?.trim().into(),
        };
        Some(format!("{before}{filled}{after}"))
    };
    let expand = |(name, value): (&str, &str)| {
        let steps = std::iter::successors(Some(value.trim().to_owned()), substitute);
        (
            name.into(),
            steps
                .take(MOST_SUBSTITUTIONS + 1)
                .last()
                .unwrap_or_default(),
        )
    };
    Ok(written.iter().map(expand).collect())
}

/// The library takes every host without a port for a group of name nodes. Hadoop does so only if the settings have one.
fn url(server: &str, settings: &BTreeMap<String, String>) -> io::Result<String> {
    let no_default = || {
        io::Error::other(
            "no fs.defaultFS is set in the files of HADOOP_CONF_DIR, in which cipin does not follow xi:include: \
             name the name node, as in hdfs://host:8020/path",
        )
    };
    let url = match server {
        "hdfs://" => settings
            .get("fs.defaultFS")
            .ok_or_else(no_default)?
            .trim_end_matches('/'),
        named => named,
    };
    let is_name_node = |host: &str| {
        !host.contains(':') && !settings.contains_key(&format!("dfs.ha.namenodes.{host}"))
    };
    Ok(match url.strip_prefix("hdfs://") {
        Some(host) if is_name_node(host) => format!("{url}:{DEFAULT_PORT}"),
        _ => url.into(),
    })
}

fn name(path: &Path) -> String {
    crate::with_slashes(path.to_string_lossy().into())
}

fn status(file: &FileStatus) -> Status {
    let size = file.length as u64;
    Status {
        kind: if file.isdir {
            Kind::Folder
        } else {
            Kind::File(size)
        },
        stamp: Stamp {
            size,
            written: file.modification_time,
            inode: None,
        },
        mode: file.permission.into(),
    }
}

impl FileSystem for Hdfs {
    fn status(&self, path: &Path) -> io::Result<Status> {
        Ok(status(&self.0.get_file_info(&name(path)).map_err(error)?))
    }

    fn list(&self, path: &Path) -> io::Result<Vec<Entry>> {
        let files = self.0.list_status(&name(path), false).map_err(error)?;
        // HDFS lists a file as if it were a folder that holds itself.
        if matches!(&files[..], [only] if !only.isdir)
            && !matches!(self.status(path)?.kind, Kind::Folder)
        {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        let entry = |file: &FileStatus| {
            Entry::new(
                Path::new(&file.path).file_name().unwrap_or_default().into(),
                Ok(status(file)),
            )
        };
        Ok(files.iter().map(entry).collect())
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn OpenFile>> {
        let reader = self.0.read(&name(path)).map_err(error)?;
        // The stamp is taken second, so that a file that is replaced in between shows as a newer one.
        let stamp = Stamp {
            size: reader.file_length() as u64,
            ..self.status(path)?.stamp
        };
        Ok(Box::new(HdfsFile { reader, stamp }))
    }

    fn create(&self, path: &Path) -> io::Result<Box<dyn CreatedFile>> {
        let options = hdfs_native::WriteOptions::default();
        Ok(Box::new(
            self.0.create(&name(path), options).map_err(error)?,
        ))
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        self.0.mkdirs(&name(path), 0o755, true).map_err(error)
    }

    fn rename(&self, path: &Path, target: &Path) -> io::Result<()> {
        self.0
            .rename(&name(path), &name(target), true)
            .map_err(error)
    }

    fn remove_folder(&self, path: &Path) -> io::Result<()> {
        self.0.delete(&name(path), true).map(drop).map_err(error)
    }

    fn set_mode(&self, path: &Path, mode: u32) -> io::Result<()> {
        self.0.set_permission(&name(path), mode).map_err(error)
    }

    /// A file that is open for writing has a lease, which lapses a minute after its writer dies.
    fn lock_folder(&self, path: &Path) -> io::Result<Option<Lock>> {
        let lock = path.join("lock");
        match self.create(&lock) {
            Ok(file) => Ok(Some(Box::new(file))),
            Err(_) if self.status(&lock).is_ok() => Ok(self
                .0
                .append(&name(&lock))
                .ok()
                .map(|file| Box::new(file) as Lock)),
            Err(error) => Err(error),
        }
    }
}

/// A reader keeps to the blocks that the file had when it was opened, so its stamp never changes.
struct HdfsFile {
    reader: FileReader,
    stamp: Stamp,
}

impl OpenFile for HdfsFile {
    fn read_exact_at(&self, buffer: &mut [u8], position: u64, _: u64) -> io::Result<()> {
        if position + buffer.len() as u64 > self.stamp.size {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        self.reader
            .read_range_buf(buffer, position as usize)
            .map_err(error)
    }

    fn stamp(&self) -> io::Result<Stamp> {
        Ok(self.stamp)
    }
}

impl CreatedFile for FileWriter {
    fn close(&mut self) -> io::Result<()> {
        FileWriter::close(self).map_err(error)
    }
}

fn error(error: HdfsError) -> io::Error {
    match error {
        HdfsError::IOError(error) => error,
        HdfsError::FileNotFound(_) => io::Error::new(ErrorKind::NotFound, "no such file or folder"),
        HdfsError::AlreadyExists(_) => {
            io::Error::new(ErrorKind::AlreadyExists, "it already exists")
        }
        // The lines after the first are the name node's stack trace.
        HdfsError::PermissionDenied(message) => {
            io::Error::new(ErrorKind::PermissionDenied, first_line(&message))
        }
        HdfsError::RPCError(_, message) | HdfsError::FatalRPCError(_, message) => {
            io::Error::other(first_line(&message))
        }
        other => io::Error::other(other.to_string()),
    }
}

fn first_line(message: &str) -> &str {
    message.lines().next().unwrap_or_default()
}

#[test]
fn only_a_lone_name_node_gets_the_default_port() {
    let settings = [
        ("fs.defaultFS", "hdfs://main/"),
        ("dfs.ha.namenodes.group", "a,b"),
    ];
    let settings = settings
        .map(|(name, value)| (name.into(), value.into()))
        .into();
    let urls = ["hdfs://", "hdfs://host", "hdfs://host:9000", "hdfs://group"]
        .map(|server| url(server, &settings).unwrap());
    assert_eq!(
        urls,
        [
            "hdfs://main:8020",
            "hdfs://host:8020",
            "hdfs://host:9000",
            "hdfs://group"
        ]
    );
}
