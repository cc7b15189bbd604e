//! The files of a folder.

use std::sync::Arc;

use cipin_storage::{Kind, Location, Staging};

use crate::list::names::{display, file_name, folder_name, is_hidden};
use crate::split::unpack::unreadable;
use crate::split::{Origin, SplitItem};
use crate::{Note, Reader, Result};

pub(crate) struct Walk<'a> {
    pub reader: &'a Reader,
    pub input: usize,
    /// The job's own output, resolved.
    pub output: Option<&'a Location>,
    /// The folders that lead here, resolved, so that a link back to one of them is noticed.
    pub above: Vec<Location>,
    pub items: Vec<SplitItem>,
}

impl Walk<'_> {
    /// Adds the files under `folder`, sorted by path. `within` is its path in the input.
    pub fn folder(&mut self, folder: &Location, within: &str) -> Result {
        let resolved = folder.resolve()?;
        let mut entries = match folder.list() {
            Ok(entries) => entries,
            Err(error) => return self.unreadable(folder, error),
        };
        let is_folder = |kind: &std::io::Result<Kind>| matches!(kind, Ok(Kind::Folder));
        let is_ours = |entry: &Location| {
            Staging::is_staging(entry) || entry.resolve().is_ok_and(|entry| Some(&entry) == self.output)
        };
        entries.retain(|(entry, kind)| !(is_folder(kind) && is_ours(entry)));
        let has = |name: &str| entries.iter().any(|(entry, _)| entry.path().ends_with(name));
        let reason = match () {
            () if self.above.contains(&resolved) => Some("a link to a folder above it"),
            () if has("manifest.json") && has("postings") && has("terms") => Some("a cipin result"),
            () => None,
        };
        match reason {
            Some(reason) if within.is_empty() => {
                return Err(self.origin(folder).unsuitable(format!("it is {reason}, not a corpus")));
            }
            Some(reason) => {
                self.pass_over(folder, reason);
                return Ok(());
            }
            None => {}
        }

        let holds_classes = entries.iter().any(|(entry, kind)| is_folder(kind) && !is_hidden(&file_name(entry)));
        let label: Arc<str> = if holds_classes { "".into() } else { folder_name(folder).into() };
        entries.sort_by_cached_key(|(entry, kind)| file_name(entry) + if is_folder(kind) { "/" } else { "" });
        self.above.push(resolved);
        for (location, kind) in entries {
            let name = file_name(&location);
            let within = format!("{within}{name}");
            match kind {
                _ if is_hidden(&name) => self.pass_over(&location, "hidden"),
                Ok(Kind::Folder) if self.reader.globs.excludes(&within) => {}
                Ok(Kind::Folder) => self.folder(&location, &(within + "/"))?,
                _ if !self.reader.globs.admit(&within) => {}
                Ok(Kind::File(size)) => {
                    let origin = Origin { within: within.len(), label: label.clone(), ..self.origin(&location) };
                    self.items.push(SplitItem::File { origin, location, size })
                }
                Ok(Kind::Stream) => self.pass_over(&location, "a pipe or a device"),
                Err(error) => self.unreadable(&location, error)?,
            }
        }
        self.above.pop();
        Ok(())
    }

    fn origin(&self, location: &Location) -> Origin {
        Origin {
            input: self.input,
            name: display(location).into(),
            within: 0,
            label: "".into(),
            is_named: false,
            depth: 0,
        }
    }

    fn pass_over(&mut self, location: &Location, reason: &str) {
        self.items.push(SplitItem::Note(Note::PassedOver { file: display(location), reason: reason.into() }));
    }

    fn unreadable(&mut self, location: &Location, error: std::io::Error) -> Result {
        let origin = self.origin(location);
        self.reader.skip_file(&origin, Err(unreadable(&origin, error)), &mut |note| {
            self.items.push(note);
            Ok(())
        })
    }
}
