use std::io::Write;
use std::path::Path;

use cipin_mapreduce::{Engine, Location, Runner};
use cipin_storage::{Kind, Staging};

use super::field_tables::write_field_tables;
use super::manifest::{self, Manifest};
use crate::{Error, Result, ResultFolder, parallel};

/// A result in the making. It takes its place only in [`publish`](Self::publish).
pub(crate) struct Draft {
    output: Location,
    overwrite: bool,
    staging: Staging,
}

impl Draft {
    pub fn begin(output: &Location, overwrite: bool) -> Result<Self> {
        must_replace(output, overwrite)?;
        Ok(Self { output: output.clone(), overwrite, staging: Staging::new(output)? })
    }

    pub fn folder(&self) -> Location {
        self.staging.draft()
    }

    /// Adds the field tables and the manifest to the three tables that are in the folder, and publishes it.
    pub fn publish(self, manifest: Manifest, runner: &Runner) -> Result<ResultFolder> {
        let mut result = ResultFolder::trusted(self.folder(), manifest, None)?;
        // This job reads only the terms, in less time than a cluster would take to start it.
        let local = Runner { engine: Engine::Local, ..runner.clone() };
        let (tables, synced) = std::thread::scope(|scope| {
            let syncing = scope.spawn(|| self.staging.sync());
            (write_field_tables(&result, &local), parallel::join(syncing))
        });
        synced?;
        result.manifest.files.extend(tables?);
        let mut file = self.folder().join(manifest::NAME).create()?;
        file.write_all(result.manifest.to_json().as_bytes())?;
        file.finish()?;
        runner.progress.check()?;
        let stamp = super::stamp(&self.folder());
        // Something else may have taken the name while the job ran.
        self.staging.publish(must_replace(&self.output, self.overwrite)?)?;
        ResultFolder::trusted(self.output, result.manifest, stamp)
    }
}

/// Whether there is a result at `output` that is to be replaced. Anything else in the way is an error.
fn must_replace(output: &Location, overwrite: bool) -> Result<bool> {
    if !output.exists()? || output.list().is_ok_and(|entries| entries.is_empty()) {
        return Ok(false);
    }
    let advice = match Manifest::files_in(output) {
        None => " and is not a cipin result, so not even --overwrite replaces it: choose another folder",
        Some(_) if !overwrite => ": add --overwrite to replace that result, or choose another folder",
        Some(files) => {
            return match users_file(output, Path::new(""), &files)? {
                Some(location) => {
                    let advice = ", and is not a part of the result, so --overwrite would lose it: move it out";
                    Err(Error::OutputExists { location, advice })
                }
                None => Ok(true),
            };
        }
    };
    Err(Error::OutputExists { location: output.clone(), advice })
}

/// Anything in the folder `within` of a result that is not among the result's `files`.
fn users_file(result: &Location, within: &Path, files: &[String]) -> Result<Option<Location>> {
    // Finder, Explorer and spreadsheets leave these beside what they show, and Hadoop's tools leave checksums.
    const LITTER: [&str; 6] = [".DS_Store", "._", "Thumbs.db", "desktop.ini", ".~lock.", "~$"];
    for (entry, kind) in result.join(within).list()? {
        let name = entry.path().file_name().unwrap_or_default().to_string_lossy().into_owned();
        let is_litter =
            LITTER.iter().any(|start| name.starts_with(start)) || name.starts_with('.') && name.ends_with(".crc");
        let path = within.join(name);
        let found = match kind {
            _ if is_litter || Staging::is_staging(&entry) => None,
            _ if !files.iter().any(|file| Path::new(file).starts_with(&path)) => Some(entry),
            Ok(Kind::Folder) => users_file(result, &path, files)?,
            _ => None,
        };
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}
