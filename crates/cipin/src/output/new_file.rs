use std::io::{self, Write};
use std::path::PathBuf;

use cipin_mapreduce::{FileWriter, Location};
use cipin_storage::{Kind, Staging};

use crate::{Error, Result};

/// An output file that appears whole or not at all.
pub(crate) struct NewFile {
    output: Location,
    overwrite: bool,
    /// Whether a file is there. An empty one, as `mktemp` makes, holds nothing to lose, and needs no `overwrite`.
    replaces: bool,
    writer: FileWriter,
    staging: Staging,
}

impl NewFile {
    pub fn begin(output: &Location, overwrite: bool) -> Result<Self> {
        let advice = match output.kind() {
            Ok(Kind::Folder | Kind::Stream) => " and is not a file: choose another name",
            Ok(Kind::File(1..)) if !overwrite => ": add --overwrite to replace it, or choose another name",
            kind => {
                let staging = Staging::new(output)?;
                return Ok(Self {
                    output: output.clone(),
                    overwrite,
                    replaces: kind.is_ok(),
                    writer: staging.draft().create()?,
                    staging,
                });
            }
        };
        Err(Error::OutputExists { location: output.clone(), advice })
    }

    /// Another file, whose name is this one's and then `ending`.
    pub fn beside(&self, ending: &str) -> Result<Self> {
        let mut name = self.output.path().as_os_str().to_owned();
        name.push(ending);
        Self::begin(&self.output.with_path(name), self.overwrite)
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
        Ok(self.staging.publish(self.overwrite || self.replaces)?)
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
