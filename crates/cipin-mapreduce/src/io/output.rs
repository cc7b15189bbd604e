use std::fmt::Display;
use std::io::Write;
use std::marker::PhantomData;
use std::path::{Component, Path};
use std::sync::Arc;

use cipin_writable::{Writable, seq};

use crate::{FileWriter, Result};

/// Hadoop's RecordWriter. A sink wraps a task's file, and has whatever methods suit its records.
pub trait Sink: 'static {
    /// Writes what is pending, and gives the file back.
    fn close(self) -> Result<FileWriter>;
}

/// Plain bytes.
impl Sink for FileWriter {
    fn close(self) -> Result<FileWriter> {
        Ok(self)
    }
}

/// A named output: the folder `name`, with a `part-r-00000` file for each task that writes to it.
/// The empty name is the job's output folder itself. Tasks reach it with [`Task::to`](crate::Task::to).
pub struct Output<S> {
    pub(crate) name: Arc<str>,
    extension: &'static str,
    pub(crate) open: Arc<dyn Fn(FileWriter) -> Result<S> + Send + Sync>,
}

impl<S> Clone for Output<S> {
    fn clone(&self) -> Self {
        Self {
            name: self.name.clone(),
            extension: self.extension,
            open: self.open.clone(),
        }
    }
}

impl<S: Sink> Output<S> {
    /// An output with a sink of your own.
    pub fn new(name: &str, open: impl Fn(FileWriter) -> Result<S> + Send + Sync + 'static) -> Self {
        Self {
            name: name.into(),
            extension: "",
            open: Arc::new(open),
        }
    }

    /// Ends the files' names with `extension`, such as `".parquet"`.
    pub fn extension(self, extension: &'static str) -> Self {
        Self { extension, ..self }
    }

    pub(crate) fn file(&self, kind: char, index: usize) -> Result<String> {
        let file = Path::new(&*self.name).join(format!("part-{kind}-{index:05}{}", self.extension));
        if !file
            .components()
            .all(|part| matches!(part, Component::Normal(_)))
        {
            return Err(
                format!("the output {:?} is not inside the output folder", self.name).into(),
            );
        }
        Ok(cipin_storage::with_slashes(file.to_string_lossy().into()))
    }
}

/// Hadoop's TextOutputFormat: a key, a tab and a value on each line.
pub struct TextFile<K, V> {
    file: FileWriter,
    types: PhantomData<fn(K, V)>,
}

impl<K: Display + 'static, V: Display + 'static> Output<TextFile<K, V>> {
    /// An output of lines of text.
    pub fn text(name: &str) -> Self {
        Self::new(name, |file| {
            Ok(TextFile {
                file,
                types: PhantomData,
            })
        })
    }
}

impl<K: Display, V: Display> TextFile<K, V> {
    /// Writes one line.
    pub fn write(&mut self, key: &K, value: &V) -> Result {
        Ok(writeln!(self.file, "{key}\t{value}")?)
    }
}

impl<K: 'static, V: 'static> Sink for TextFile<K, V> {
    fn close(self) -> Result<FileWriter> {
        Ok(self.file)
    }
}

/// Hadoop's SequenceFileOutputFormat.
pub type SequenceFile<K, V> = seq::Writer<FileWriter, K, V>;

impl<K: Writable + 'static, V: Writable + 'static> Output<SequenceFile<K, V>> {
    /// An output of SequenceFiles.
    pub fn sequence_file(name: &str, compression: seq::Compression) -> Self {
        Self::new(name, move |file| {
            Ok(seq::Writer::new(
                file,
                seq::Header::new::<K, V>(compression),
            )?)
        })
    }
}

impl<K: Writable + 'static, V: Writable + 'static> Sink for SequenceFile<K, V> {
    fn close(self) -> Result<FileWriter> {
        Ok(self.finish()?)
    }
}
