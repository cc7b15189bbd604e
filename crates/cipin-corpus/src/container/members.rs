//! An archive's members, as the files that it would unpack to.

use std::collections::HashSet;
use std::io::Read;

use crate::decode::encoding;
use crate::list::names::{Globs, is_hidden};
use crate::list::origin::Origin;
use crate::{Error, Notice, Problem, Result};

/// A member up to this size is passed on whole, so that another thread does the work of looking into it.
const SMALL: u64 = 256 << 10;

/// No file system takes a longer path, and the work on one grows with the square of its length.
const LONGEST_NAME: usize = 4096;

/// How many bytes of members may wait to learn their label.
const LOOKAHEAD: usize = 4 << 20;

/// What an archive holds.
pub(crate) enum Member<'a> {
    Small(Origin, Vec<u8>),
    Large(Origin, Box<dyn Read + 'a>),
    Failed(Origin, Error),
    PassedOver(Notice),
}

/// Gives members their labels. A file beside class folders has none, but a stream may show those folders only later.
/// So the files of one folder are held back until something else comes.
pub(crate) struct Members<'a> {
    pub archive: &'a Origin,
    globs: &'a Globs,
    each: &'a mut dyn FnMut(Member) -> Result,
    /// The folders that are known to hold folders.
    parents: HashSet<String>,
    held: Vec<(String, Vec<u8>)>,
    held_bytes: usize,
    last_hidden: String,
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

impl<'a> Members<'a> {
    /// Runs `read`. The members that it added reach `each` even if it then fails.
    pub fn gather(
        archive: &'a Origin,
        globs: &'a Globs,
        each: &'a mut dyn FnMut(Member) -> Result,
        read: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        let (parents, held, last_hidden) = Default::default();
        let mut members = Self {
            archive,
            globs,
            each,
            parents,
            held,
            held_bytes: 0,
            last_hidden,
        };
        let done = read(&mut members);
        members.release().and(done)
    }

    /// Takes note of the paths that will come, for an archive that lists them ahead.
    pub fn expect<'p>(&mut self, paths: impl Iterator<Item = &'p str>) {
        for path in
            paths.filter(|path| path.len() <= LONGEST_NAME && !path.split('/').any(is_hidden))
        {
            self.note_parents(path);
        }
    }

    fn origin(&self, path: &str) -> Origin {
        let folder = folder(path);
        let label = if self.parents.contains(folder) {
            ""
        } else {
            folder.rsplit('/').next().unwrap_or_default()
        };
        let name = format!("{}/{path}", self.archive.name).into();
        let &Origin {
            input,
            within,
            depth,
            ..
        } = self.archive;
        let within = path.len() + if within == 0 { 0 } else { within + 1 };
        Origin {
            input,
            name,
            within,
            label: label.into(),
            is_named: false,
            depth: depth + 1,
            usual_encoding: None,
        }
    }

    fn note_parents(&mut self, path: &str) {
        let above = std::iter::successors(Some(folder(folder(path))), |&above| Some(folder(above)));
        self.parents.extend(
            above
                .take_while(|above| !above.is_empty())
                .map(String::from),
        );
    }

    pub fn pass_over(&mut self, path: &str, reason: &str) -> Result {
        let notice = self.origin(path).passed_over(reason);
        (self.each)(Member::PassedOver(notice))
    }

    /// Adds a file. That it cannot be opened, as when it is encrypted, matters only if it is wanted.
    pub fn add(&mut self, path: &str, size: u64, stream: Result<impl Read, Problem>) -> Result {
        if path.len() > LONGEST_NAME {
            return Err(self.archive.bad(Problem::LongMemberName(LONGEST_NAME)));
        }
        let parts: Vec<_> = path
            .split('/')
            .filter(|part| !matches!(*part, "" | "." | ".."))
            .collect();
        if let Some(at) = parts.iter().position(|part| is_hidden(part)) {
            // A hidden folder gets one notice, however many files it holds.
            let hidden = parts[..=at].join("/");
            let is_new = std::mem::replace(&mut self.last_hidden, hidden.clone()) != hidden;
            return if is_new {
                self.pass_over(&hidden, "hidden")
            } else {
                Ok(())
            };
        }
        let path = parts.join("/");
        self.note_parents(&path);
        let origin = self.origin(&path);
        if !self.globs.admit(origin.path_within()) {
            return Ok(());
        }
        let leaves_folder = self
            .held
            .last()
            .is_some_and(|(last, _)| folder(last) != folder(&path));
        if size > SMALL || self.held_bytes > LOOKAHEAD || leaves_folder {
            self.release()?;
        }
        let mut bytes = Vec::with_capacity(size.min(SMALL) as usize);
        let read = match stream {
            Ok(stream) if size > SMALL => {
                return (self.each)(Member::Large(origin, Box::new(stream)));
            }
            Ok(stream) => stream
                .take(SMALL + 1)
                .read_to_end(&mut bytes)
                .map_err(|error| origin.unreadable(error)),
            Err(problem) => Err(origin.bad(problem)),
        };
        if let Err(error) = read {
            return (self.each)(Member::Failed(origin, error));
        }
        self.held_bytes += bytes.len() + path.len() + 128;
        self.held.push((path, bytes));
        Ok(())
    }

    fn release(&mut self) -> Result {
        self.held_bytes = 0;
        let is_short = |(_, bytes): &(_, Vec<u8>)| bytes.len() < encoding::SAMPLE;
        let from_first_short = self
            .held
            .iter()
            .skip_while(|member| !is_short(member))
            .chain(&self.held);
        let usual_encoding = self
            .held
            .iter()
            .any(is_short)
            .then(|| encoding::of_neighbours(from_first_short.map(|(_, bytes)| bytes)))
            .flatten();
        for (path, bytes) in std::mem::take(&mut self.held) {
            let origin = Origin {
                usual_encoding,
                ..self.origin(&path)
            };
            (self.each)(Member::Small(origin, bytes))?;
        }
        Ok(())
    }
}
