//! A client owns threads and sockets, so a process keeps one for each server.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io;
use std::sync::{Mutex, PoisonError};

/// A forked process has none of its parent's threads and must not use its clients, so the key has the process's id too.
pub(crate) struct Clients<C>(Mutex<BTreeMap<(u32, String), C>>);

impl<C: Clone> Clients<C> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn get_or_connect(
        &self,
        server: &str,
        connect: impl FnOnce() -> io::Result<C>,
    ) -> io::Result<C> {
        let mut clients = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let client = match clients.entry((std::process::id(), server.to_owned())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(connect()?),
        };
        Ok(client.clone())
    }
}
