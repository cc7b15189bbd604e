//! The connection to HDFS. `hdfs-native` reads `HADOOP_CONF_DIR`, tokens and Kerberos tickets itself.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use hdfs_native::HdfsError;
use hdfs_native::client::FileStatus;
use hdfs_native::sync::{Client, ClientBuilder};

use crate::Kind;

/// Each client owns threads and sockets, so a process keeps one for each server.
static CLIENTS: Mutex<BTreeMap<String, Client>> = Mutex::new(BTreeMap::new());

fn client(server: &str) -> hdfs_native::Result<Client> {
    let mut clients = CLIENTS.lock().unwrap_or_else(PoisonError::into_inner);
    if !clients.contains_key(server) {
        let builder = if server == "hdfs://" { ClientBuilder::new() } else { ClientBuilder::new().with_url(server) };
        clients.insert(server.into(), builder.build()?);
    }
    Ok(clients[server].clone())
}

pub(crate) fn call<T>(
    server: &str,
    path: &Path,
    action: impl FnOnce(&Client, &str) -> hdfs_native::Result<T>,
) -> io::Result<T> {
    client(server).and_then(|client| action(&client, &path.to_string_lossy())).map_err(error)
}

pub(crate) fn kind(status: &FileStatus) -> Kind {
    if status.isdir { Kind::Folder } else { Kind::File(status.length as u64) }
}

pub(crate) fn error(error: HdfsError) -> io::Error {
    match error {
        HdfsError::IOError(error) => error,
        HdfsError::FileNotFound(_) => io::Error::new(ErrorKind::NotFound, "no such file or folder"),
        HdfsError::AlreadyExists(_) => io::Error::new(ErrorKind::AlreadyExists, "it already exists"),
        // The lines after the first are the name node's stack trace.
        HdfsError::RPCError(_, message) => io::Error::other(message.lines().next().unwrap_or_default()),
        other => io::Error::other(format!("{other:?}")),
    }
}
