//! Outputs that appear whole or not at all.

use std::ffi::OsStr;

use std::io::{self, ErrorKind};

use crate::claim::Claim;
use crate::local::system;
use crate::{Entry, Kind, Location, Walk, access};

/// A hidden folder where a target is built. Dropping it removes whatever was not published.
///
/// A target has only one at a time, across all processes.
pub struct Staging {
    target: Location,
    /// Whether the target is a folder that stays, so that only what it holds is replaced.
    is_in_place: bool,
    /// Its name is random, so that the tasks of a killed run on a cluster cannot write into the next run's folder.
    folder: Location,
    /// The new output gets the permissions of this, if it exists.
    model: Location,
    claim: Claim,
}

impl Staging {
    /// Begins work on `target`. If another run is at work on it, this fails with [`ErrorKind::ResourceBusy`].
    pub fn new(target: &Location) -> io::Result<Self> {
        target.context("write", Self::begin(target.resolve()?))
    }

    fn begin(target: Location) -> io::Result<Self> {
        let parent = target
            .parent()
            .ok_or_else(|| io::Error::other("the root cannot be an output"))?;
        parent.create_folder()?;
        [&parent, &target]
            .into_iter()
            .for_each(Claim::remove_abandoned);

        let is_in_place = must_stay(&target);
        let (home, other_home) = if is_in_place {
            (&target, &parent)
        } else {
            (&parent, &target)
        };
        let claim = Claim::take(&Claim::folder_for(&target, home))?;
        // Whether a run claims inside the target or beside it depends on its working folder, so none may hold the other.
        let other = Claim::folder_for(&target, other_home);
        if other.exists().unwrap_or(false) {
            Claim::take(&other)?;
        }
        access::hide_while_building(&target, &claim.folder);
        let folder = claim.folder.join(format!("{:016x}", fastrand::u64(..)));
        folder.create_folder()?;
        Ok(Self {
            model: target.clone(),
            target,
            is_in_place,
            folder,
            claim,
        })
    }

    /// If the target is new, it gets the permissions of `model`, such as a file that it accompanies.
    pub fn as_private_as(mut self, model: &Location) -> io::Result<Self> {
        if !self.target.exists()? {
            access::hide_while_building(model, &self.claim.folder);
            self.model = model.clone();
        }
        Ok(self)
    }

    /// Whether a folder of this name belongs to some `Staging`.
    pub fn is_staging(name: &OsStr) -> bool {
        Claim::is_named(name)
    }

    /// Whether an entry of this name is nothing that a user put there, and leaves a folder as good as empty.
    pub fn is_litter(name: &OsStr) -> bool {
        // Disks, file managers and spreadsheets leave these, and Hadoop's tools leave checksums.
        const STARTS: [&str; 7] = [
            "lost+found",
            ".DS_Store",
            "._",
            "Thumbs.db",
            "desktop.ini",
            ".~lock.",
            "~$",
        ];
        let text = name.to_string_lossy();
        let is_checksum = text.starts_with('.') && text.ends_with(".crc");
        Claim::is_named(name) || is_checksum || STARTS.iter().any(|start| text.starts_with(start))
    }

    /// Whether a folder can be published at `location` without replacing anything: it is missing, or an empty folder.
    pub fn is_vacant(location: &Location) -> io::Result<bool> {
        Ok(!location.exists()? || names_in(location).is_ok_and(|names| names.is_empty()))
    }

    /// Where to build the file or folder that will become the target.
    pub fn draft(&self) -> Location {
        self.folder.join("draft")
    }

    /// A folder for anything else, removed with the staging.
    pub fn scratch(&self) -> &Location {
        &self.folder
    }

    /// Writes the draft, or a finished part of it, through to the disk, so that a power cut cannot leave empty files in
    /// place of the old output. Publishing does so anyway, but is quicker if most of it has been done.
    pub fn sync(&self, part: &Location) -> io::Result<()> {
        if self.target.local().is_none() {
            return Ok(());
        }
        self.target.context("write", Walk::each_under(part, sync))
    }

    /// Gives the draft the target's name. Without `replace`, only an empty folder may be there already.
    pub fn publish(self, replace: bool) -> io::Result<()> {
        self.publish_with_marker(replace, "")
    }

    /// Publishes a folder that counts as whole once it has the file `marker`. Where the target cannot be replaced
    /// in one step, that file is the first to go and the last to come.
    pub fn publish_with_marker(self, replace: bool, marker: &str) -> io::Result<()> {
        let (draft, target) = (self.draft(), &self.target);
        if !replace && !Self::is_vacant(target)? {
            return target.context("write", Err(ErrorKind::AlreadyExists.into()));
        }
        self.sync(&draft)?;
        let old_kind = target.kind().ok();
        if !target.is_on_s3() && self.model.exists()? {
            access::copy(&self.model, &draft)?;
        }
        let is_folder = draft.kind()? == Kind::Folder;
        if is_folder && target.is_on_s3() {
            self.replace_contents(marker, &target.with_ending(&aside_ending()))?;
        } else if old_kind != Some(Kind::Folder) || !is_folder {
            draft.rename(target)?;
        } else if self.is_in_place {
            self.replace_contents(marker, &target.join(format!("old{}", aside_ending())))?;
        } else {
            self.replace_folder()?;
        }
        let changed = if self.is_in_place {
            Some(target.clone())
        } else {
            target.parent()
        };
        changed.map_or(Ok(()), |folder| target.context("write", sync(&folder)))
    }

    fn replace_folder(&self) -> io::Result<()> {
        let (draft, target) = (self.draft(), &self.target);
        if let Some(path) = draft.local()
            && target.context("replace", system::exchange(path, target.path()))?
        {
            return Ok(());
        }
        let aside = target.with_ending(&aside_ending());
        target.rename(&aside)?;
        match draft.rename(target) {
            Ok(()) => aside.remove_folder(),
            Err(error) => aside.rename(target).and(Err(error)),
        }
    }

    fn replace_contents(&self, marker: &str, aside: &Location) -> io::Result<()> {
        let (draft, target) = (self.draft(), &self.target);
        let mut old = names_in(target)?;
        old.sort_by_key(|name| **name != *marker);
        let mut new = names_in(&draft)?;
        new.sort_by_key(|name| **name == *marker);
        let out = old
            .iter()
            .map(|name| (target.join(&**name), aside.join(&**name)));
        let moves: Vec<_> = out
            .chain(
                new.iter()
                    .map(|name| (draft.join(&**name), target.join(&**name))),
            )
            .collect();
        for (done, (from, to)) in moves.iter().enumerate() {
            if let Err(error) = from.rename(to) {
                moves[..done]
                    .iter()
                    .rev()
                    .try_for_each(|(from, to)| to.rename(from))?;
                return aside.remove_folder().and(Err(error));
            }
        }
        aside.remove_folder()
    }
}

/// An old output waits under a name with this ending while the new one moves in. That is outside the staging, so no
/// clean-up removes it if the process dies at that moment.
fn aside_ending() -> String {
    format!(".replaced-{:08x}", fastrand::u32(..))
}

/// Whether `target` is a folder that another one cannot replace: a shell may be in it, or a disk is mounted there.
/// An empty folder was made for the output, perhaps in a place where the user may not write, so it stays too.
fn must_stay(target: &Location) -> bool {
    let Some(path) = target.local().filter(|path| path.is_dir()) else {
        return false;
    };
    let is_working_folder = std::env::current_dir().is_ok_and(|working| working.starts_with(path));
    is_working_folder || system::is_mount_point(path) || Staging::is_vacant(target).unwrap_or(false)
}

/// The names in a folder, without litter.
fn names_in(folder: &Location) -> io::Result<Vec<Box<OsStr>>> {
    // Some stores go on listing a folder for a while after its last file has gone.
    let is_there = |entry: &Entry| {
        !folder.is_on_s3()
            || !entry.is_folder()
            || folder.join(&*entry.name).exists().unwrap_or(true)
    };
    let names = folder
        .list()?
        .into_iter()
        .filter(is_there)
        .map(|entry| entry.name);
    Ok(names.filter(|name| !Staging::is_litter(name)).collect())
}

fn sync(location: &Location) -> io::Result<()> {
    location.local().map_or(Ok(()), system::sync)
}
