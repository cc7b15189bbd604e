use cipin_mapreduce::{Engine, Location, Runner};
use cipin_storage::Staging;

use super::existing::must_replace;

use super::field_tables::write_field_tables;
use super::manifest::{self, Manifest};
use crate::{Result, ResultFolder};

/// A result in the making. It takes its place only in [`publish`](Self::publish).
pub(crate) struct Draft {
    output: Location,
    /// Publishing may replace the working folder, and a relative name with it.
    resolved: Location,
    overwrite: bool,
    staging: Staging,
}

impl Draft {
    pub fn begin(output: &Location, overwrite: bool) -> Result<Self> {
        must_replace(output, overwrite)?;
        Ok(Self {
            output: output.clone(),
            resolved: output.resolve()?,
            overwrite,
            staging: Staging::new(output)?,
        })
    }

    pub fn folder(&self) -> Location {
        self.staging.draft()
    }

    /// The three tables as a result that is never published. It lasts as long as the folder that comes with it.
    pub fn into_temporary(self, manifest: Manifest) -> (ResultFolder, Staging) {
        (
            ResultFolder::trusted(self.folder(), self.folder(), manifest, None),
            self.staging,
        )
    }

    /// Adds the field tables and the manifest to the three tables that are in the folder, and publishes it.
    pub fn publish(self, manifest: Manifest, runner: &Runner) -> Result<ResultFolder> {
        let mut result = ResultFolder::trusted(self.folder(), self.folder(), manifest, None);
        // This job reads only the terms, in less time than a cluster would take to start it.
        let local = Runner {
            engine: Engine::Local,
            ..runner.clone()
        };
        // The job's own files come and go beside these, so the folder cannot be synced as a whole yet.
        let mut finished = result
            .manifest
            .files
            .keys()
            .map(|name| self.folder().join(name));
        let (tables, synced) = std::thread::scope(|scope| {
            let syncing = scope.spawn(|| finished.try_for_each(|file| self.staging.sync(&file)));
            (
                write_field_tables(&result, &local),
                syncing.join().expect("syncing does not panic"),
            )
        });
        synced?;
        result.manifest.files.extend(tables?);
        let mut file = self.folder().join(manifest::NAME).create()?;
        result.manifest.write(&mut file)?;
        file.finish()?;
        runner.progress.check()?;

        // Something else may have taken the name while the job ran.
        self.staging
            .publish_with_marker(must_replace(&self.output, self.overwrite)?, manifest::NAME)?;
        let stamp = super::stamp(&self.resolved);
        Ok(ResultFolder::trusted(
            self.output,
            self.resolved,
            result.manifest,
            stamp,
        ))
    }
}
