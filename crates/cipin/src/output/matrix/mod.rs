//! The file formats of a matrix.

mod libsvm;
mod npz;
mod parquet;

use std::io::Write;

use cipin_mapreduce::{Location, Runner};

use super::new_file::NewFile;
use crate::vectors::MatrixRows;
use crate::{Result, ResultFolder, Shape, Usage, Vectors};

impl Vectors<'_> {
    /// Streams the matrix to a `.npz`, `.libsvm` or `.parquet` file, and its terms to the same name plus `.terms.txt`.
    pub fn write(
        &self,
        result: &ResultFolder,
        output: impl Into<Location>,
        overwrite: bool,
    ) -> Result<Shape> {
        let output = output.into();
        let write = match &*output
            .path()
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase()
        {
            "npz" => npz::write,
            "libsvm" | "svm" => libsvm::write,
            "parquet" => parquet::write,
            _ => return Err(Usage::Extension(output, ".npz, .libsvm or .parquet").into()),
        };
        let mut file = NewFile::begin(&output, overwrite)?;
        let mut terms = file.beside(".terms.txt")?;
        let runner = Runner {
            temp_dir: self.runner.temp_dir.clone().or(file.scratch()),
            ..self.runner.clone()
        };
        let vectors = Vectors {
            runner,
            ..self.clone()
        };
        let rows = MatrixRows::new(result, &vectors, |term| Ok(writeln!(terms, "{term}")?))?;
        let others = write(&rows, &mut file)?;
        vectors.runner.progress.check()?;
        // The matrix comes last. Its lock keeps other runs out until its terms and labels are in place.
        others
            .into_iter()
            .chain([terms, file])
            .try_for_each(NewFile::publish)?;
        Ok(rows.shape())
    }
}
