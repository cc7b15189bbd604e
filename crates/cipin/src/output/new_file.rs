use std::io::{self, Write};
use std::path::PathBuf;

use cipin_mapreduce::{FileWriter, Location};
use cipin_storage::{Kind, Staging};

use crate::{Error, Obstacle, Result};

/// An output file that appears whole or not at all.
pub(crate) struct NewFile {
    output: Location,
    overwrite: bool,
    /// Whether a file is there.
    replaces: bool,
    writer: FileWriter,
    staging: Staging,
}

impl NewFile {
    pub fn begin(output: &Location, overwrite: bool) -> Result<Self> {
        Self::begin_like(output, overwrite, output)
    }

    fn begin_like(output: &Location, overwrite: bool, model: &Location) -> Result<Self> {
        let replaces = must_replace(output, overwrite)?;
        let staging = Staging::new(output)?.as_private_as(model)?;
        Ok(Self {
            output: output.clone(),
            overwrite,
            replaces,
            writer: staging.draft().create()?,
            staging,
        })
    }

    /// A file that goes with `main`, and whose name is that one's and then `ending`.
    pub fn beside(main: &Location, ending: &str, overwrite: bool) -> Result<Self> {
        Self::begin_like(&main.with_ending(ending), overwrite, main)
    }

    pub fn replaces(&self) -> bool {
        self.replaces
    }

    /// A folder for temporary files on the same disk, if that is local.
    pub fn scratch(&self) -> Option<PathBuf> {
        self.staging.scratch().local().map(Into::into)
    }

    pub fn publish(self) -> Result {
        self.writer.finish()?;
        // Something else may have taken the name in the meantime.
        Ok(self
            .staging
            .publish(must_replace(&self.output, self.overwrite)?)?)
    }
}

/// Whether there is a file at `output` that is to be replaced. An empty one, as `mktemp` makes, holds nothing to lose,
/// and needs no `overwrite`.
fn must_replace(output: &Location, overwrite: bool) -> Result<bool> {
    match output.kind() {
        Ok(Kind::Folder | Kind::Stream) => {
            Err(Error::OutputExists(output.clone(), Obstacle::NotAFile))
        }
        Ok(Kind::File(1..)) if !overwrite => {
            Err(Error::OutputExists(output.clone(), Obstacle::Replaceable))
        }
        kind => Ok(kind.is_ok()),
    }
}

impl Write for NewFile {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
