//! The file formats of a matrix.

mod libsvm;
mod npz;
mod parquet;

use std::io::Write;

use cipin_mapreduce::{Location, Runner};

use super::new_file::NewFile;
use crate::vectors::MatrixRows;
use crate::{Cell, Result, ResultFolder, Separated, Separator, Shape, Usage, Vectors};

impl Vectors<'_> {
    /// Streams the matrix to a `.npz`, `.libsvm` or `.parquet` file, its columns' terms to the same name plus
    /// `.terms.txt`, and its rows' documents to that name plus `.rows.tsv`.
    pub fn write(
        &self,
        result: &ResultFolder,
        output: impl Into<Location>,
        overwrite: bool,
    ) -> Result<Shape> {
        let output = output.into();
        let write = match &*crate::output::extension(&output) {
            "npz" => npz::write,
            "libsvm" | "svm" => libsvm::write,
            "parquet" => parquet::write,
            _ => return Err(Usage::Extension(output, ".npz, .libsvm or .parquet").into()),
        };
        let mut file = NewFile::begin(&output, overwrite)?;
        let mut terms = file.beside(".terms.txt")?;
        let mut documents = file.beside(".rows.tsv")?;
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
        write_documents(rows.text, &mut documents)?;
        vectors.runner.progress.check()?;
        // The matrix comes last. Its lock keeps other runs out until its terms and labels are in place.
        others
            .into_iter()
            .chain([terms, documents, file])
            .try_for_each(NewFile::publish)?;
        Ok(rows.shape())
    }
}

fn write_documents(result: &ResultFolder, file: &mut NewFile) -> Result {
    let mut header: Vec<String> = ["id", "label", "date"].map(String::from).into();
    for name in &result.manifest().kept {
        header.push(cipin_corpus::unused_name(name, &header));
    }
    let mut lines = Separated::new(file, Separator::Tab);
    lines.row(header.iter().map(|name| Cell::Text(name)))?;
    result.each_document(|row| {
        let own = [
            row.id,
            row.label.unwrap_or_default(),
            row.date.unwrap_or_default(),
        ];
        Ok(lines.row(
            own.into_iter()
                .chain(row.kept.iter().map(|value| value.as_str()))
                .map(Cell::Text),
        )?)
    })
}
