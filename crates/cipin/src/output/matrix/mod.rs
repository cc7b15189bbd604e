//! The file formats of a matrix.

mod libsvm;
mod npz;
mod parquet;
pub(crate) mod parts;

use std::io::Write;

use cipin_mapreduce::{Engine, Location, Runner};

use self::libsvm::LabelNumbers;
use self::parts::Parts;

use super::new_file::NewFile;
use crate::vectors::MatrixRows;
use crate::{Cell, Result, ResultFolder, Separated, Separator, Shape, Usage, Vectors};

#[derive(PartialEq)]
enum Format {
    Npz,
    Libsvm,
    Parquet,
}

enum Target {
    File(Box<NewFile>),
    Parts(Box<Parts>),
}

impl Vectors<'_> {
    /// Streams the matrix to a `.npz`, `.libsvm` or `.parquet` file, its columns' terms to the same name plus
    /// `.terms.txt`, and its rows' documents to that name plus `.rows.tsv`. On a cluster the matrix is a folder of parts.
    pub fn write(
        &self,
        result: &ResultFolder,
        output: impl Into<Location>,
        overwrite: bool,
    ) -> Result<Shape> {
        let output = output.into();
        let is_local = self.runner.engine == Engine::Local;
        let format = match &*crate::output::extension(&output) {
            "npz" if is_local => Format::Npz,
            "libsvm" | "svm" => Format::Libsvm,
            "parquet" => Format::Parquet,
            _ if is_local => {
                return Err(Usage::Extension(output, ".npz, .libsvm or .parquet").into());
            }
            _ => return Err(Usage::Extension(output, ".libsvm or .parquet on a cluster").into()),
        };
        let mut target = match is_local {
            true => Target::File(NewFile::begin(&output, overwrite)?.into()),
            false => Target::Parts(Parts::begin(&output, overwrite)?.into()),
        };
        let beside = |ending| NewFile::beside(&output, ending, overwrite);
        let (mut terms, mut documents) = (beside(".terms.txt")?, beside(".rows.tsv")?);
        let runner = Runner {
            temp_dir: self.runner.temp_dir.clone().or(terms.scratch()),
            ..self.runner.clone()
        };
        let vectors = Vectors {
            runner,
            ..self.clone()
        };

        let rows = MatrixRows::new(result, &vectors, |term| Ok(writeln!(terms, "{term}")?))?;
        let labels = (format == Format::Libsvm)
            .then(|| LabelNumbers::new(&rows))
            .transpose()?;
        let label_list = labels
            .as_ref()
            .map(|labels| labels.list(beside(".labels.txt")?))
            .transpose()?;
        match (&mut target, labels) {
            (Target::Parts(parts), labels) => parts.write(&rows, labels)?,
            (Target::File(file), Some(labels)) => libsvm::write(&rows, &labels, file)?,
            (Target::File(file), None) if format == Format::Npz => npz::write(&rows, file)?,
            (Target::File(file), None) => parquet::write(&rows, file)?,
        }
        write_documents(rows.text, &mut documents)?;
        vectors.runner.progress.check()?;

        // The matrix comes last. Its lock keeps other runs out until its terms and labels are in place.
        label_list
            .flatten()
            .into_iter()
            .chain([terms, documents])
            .try_for_each(NewFile::publish)?;
        match target {
            Target::File(file) => file.publish()?,
            Target::Parts(parts) => parts.publish()?,
        }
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
