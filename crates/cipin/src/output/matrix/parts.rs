//! A matrix as a folder of parts, which a cluster's reducers write. In the order of their names, row i is doc i.

use std::io::Write;
use std::sync::Arc;

use cipin_mapreduce::{FileWriter, Items, Job, Location, Output, Recipe, Runner, Task};
use cipin_storage::Staging;
use serde::{Deserialize, Serialize};

use super::libsvm::{self, LabelNumbers};
use super::parquet::MatrixWriter;
use crate::budget::job_runner;
use crate::cluster::stop_if_dry;
use crate::vectors::columns::Columns;
use crate::vectors::transpose::{Band, Cutting, Wanted, edges};
use crate::vectors::weighting::Weigher;
use crate::vectors::{MatrixRows, weigh};
use crate::{Error, Manifest, Matrix, Obstacle, Result, ResultFolder};

const SUCCESS: &str = "_SUCCESS";

/// The folder in the making.
pub(super) struct Parts {
    output: Location,
    overwrite: bool,
    staging: Staging,
}

impl Parts {
    pub fn begin(output: &Location, overwrite: bool) -> Result<Self> {
        must_replace(output, overwrite)?;
        Ok(Self {
            output: output.clone(),
            overwrite,
            staging: Staging::new(output)?,
        })
    }

    /// With `labels` the parts are LIBSVM, and otherwise Parquet.
    pub fn write(&self, rows: &MatrixRows, labels: Option<LabelNumbers>) -> Result {
        let lists = self.staging.scratch().join("columns");
        for (part, list) in rows.columns.lists().iter().enumerate() {
            let mut file = lists.join(part.to_string()).create()?;
            file.write_all(list)?;
            file.finish()?;
        }
        let runner = job_runner(rows.runner, rows.text.manifest().settings().bytes())?;
        let runner = Runner {
            threads: 1,
            partitions: runner.partitions.or(Some(rows.text.parts())),
            ..runner
        };
        let side_data = SideData {
            text: self.where_workers_see(rows)?,
            manifest: rows.text.manifest().clone(),
            lists,
            width: rows.columns.len,
            edges: edges(rows.text, &runner)?,
            weigher: rows.weigher,
            labels,
        };
        stop_if_dry(&runner.run_into(RECIPE.job(side_data)?, &self.staging.draft())?)
    }

    /// A subset or new text lies in this machine's temporary folder, so its tables are copied beside the output.
    fn where_workers_see(&self, MatrixRows { corpus, text, .. }: &MatrixRows) -> Result<Location> {
        let is_temporary = !std::ptr::eq(*corpus, *text) || !text.manifest().subset.is_empty();
        if !is_temporary || text.resolved().local().is_none() {
            return Ok(text.resolved().clone());
        }
        let copy = self.staging.scratch().join("text");
        for name in text
            .manifest()
            .files
            .keys()
            .filter(|name| name.ends_with(".parquet"))
        {
            let mut file = copy.join(name).create()?;
            std::io::copy(&mut text.file(name)?, &mut file)?;
            file.finish()?;
        }
        Ok(copy)
    }

    pub fn publish(self) -> Result {
        self.staging.draft().join(SUCCESS).create()?.finish()?;
        Ok(self
            .staging
            .publish_with_marker(must_replace(&self.output, self.overwrite)?, SUCCESS)?)
    }
}

/// Whether an earlier matrix's parts are to be replaced. Anything else in the way is an error.
fn must_replace(output: &Location, overwrite: bool) -> Result<bool> {
    if Staging::is_vacant(output)? {
        return Ok(false);
    }
    let is_own = |entry: &cipin_storage::Entry| {
        *entry.name == *SUCCESS
            || entry.name.as_encoded_bytes().starts_with(b"part-r-")
            || Staging::is_litter(&entry.name)
    };
    match output
        .list()
        .is_ok_and(|entries| entries.iter().all(is_own))
    {
        true if overwrite => Ok(true),
        true => Err(Error::OutputExists(output.clone(), Obstacle::Replaceable)),
        false => Err(Error::OutputExists(output.clone(), Obstacle::NotParts)),
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SideData {
    text: Location,
    manifest: Manifest,
    /// The folder with each part's list of columns.
    lists: Location,
    width: u32,
    edges: Vec<i64>,
    weigher: Weigher,
    labels: Option<LabelNumbers>,
}

pub(crate) const RECIPE: Recipe<SideData> = Recipe::new("cipin vectors", |data| Ok(job(data)));

fn job(
    SideData {
        text,
        manifest,
        lists,
        width,
        edges,
        weigher,
        labels,
    }: SideData,
) -> Job<'static> {
    let (text, edges) = (
        Arc::new(ResultFolder::with_manifest(text, manifest)),
        Arc::new(edges),
    );
    let (mappers_text, mappers_edges, bands) = (text.clone(), edges.clone(), edges.len() - 1);
    let outputs = Arc::new(Outputs {
        labels,
        libsvm: Output::new("", Ok).extension(".libsvm"),
        parquet: Output::new("", |file| Ok(MatrixWriter::new(file)?)).extension(".parquet"),
    });
    Job::read(Items((0..text.parts()).collect()))
        .map(move |&part, out| {
            let columns = &Columns::of_one_part(part, lists.join(part.to_string()).read()?);
            let wanted = Wanted::Tfs {
                columns,
                with_terms: false,
            };
            Ok(Cutting {
                text: &mappers_text,
                wanted,
                edges: &mappers_edges,
            }
            .cut_part(part, out)?)
        })
        .partition_by(move |&band, partitions| band as usize * partitions / bands)
        .reduce(move |&band, pieces, task| {
            let band = Band::sort(&text, &edges, band, pieces.collect())?;
            Ok(outputs.write(&band, weigh(&band, &weigher, width), task)?)
        })
}

struct Outputs {
    labels: Option<LabelNumbers>,
    libsvm: Output<FileWriter>,
    parquet: Output<MatrixWriter<FileWriter>>,
}

impl Outputs {
    fn write(&self, band: &Band, matrix: Matrix, task: &mut Task) -> Result {
        match &self.labels {
            Some(labels) => Ok(task
                .to(&self.libsvm)?
                .write_all(&libsvm::render(band, &matrix, labels))?),
            None => task.to(&self.parquet)?.write(band, matrix),
        }
    }
}
