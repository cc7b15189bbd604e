use std::io::Write;

use cipin_mapreduce::{Engine, Location, Runner};
use cipin_storage::Staging;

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
        let mut result = ResultFolder::trusted(self.folder(), manifest);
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
        // Something else may have taken the name while the job ran.
        self.staging.publish(must_replace(&self.output, self.overwrite)?)?;
        Ok(ResultFolder::trusted(self.output, result.manifest))
    }
}

/// Whether there is a result at `output` that is to be replaced. Anything else in the way is an error.
fn must_replace(output: &Location, overwrite: bool) -> Result<bool> {
    if !output.exists()? || output.list().is_ok_and(|entries| entries.is_empty()) {
        return Ok(false);
    }
    let advice = match (Manifest::is_in(output), overwrite) {
        (true, true) => return Ok(true),
        (true, false) => ": add --overwrite to replace that result, or choose another folder",
        (false, _) => " and is not a cipin result, so not even --overwrite replaces it: choose another folder",
    };
    Err(Error::OutputExists { location: output.clone(), advice })
}
