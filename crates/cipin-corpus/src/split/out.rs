//! Where the documents of a split go.

use super::read::Consumer;
use crate::list::origin::Origin;
use crate::record::completion::complete;
use crate::{
    Document, Error, FileRead, Findings, Format, Note, Notice, Problem, Reader, Rejected, Repairs,
    Result,
};

/// Passes documents on, applies `skip_bad`, and keeps one note for the file being read.
pub(super) struct Out<'a> {
    pub consumer: &'a mut dyn Consumer,
    reader: &'a Reader,
    file: Option<FileRead>,
    /// The names and values of the parts of that file's path.
    path: Vec<(String, String)>,
}

impl<'a> Out<'a> {
    pub fn new(consumer: &'a mut dyn Consumer, reader: &'a Reader) -> Self {
        Self {
            consumer,
            reader,
            file: None,
            path: Vec::new(),
        }
    }

    pub fn begin(
        &mut self,
        origin: &Origin,
        format: Option<Format>,
        encoding: Option<&str>,
        repairs: Repairs,
        findings: &Findings,
    ) -> Result {
        match &mut self.file {
            Some(read) if (read.input, &*read.file) == (origin.input, &*origin.name) => {
                read.repairs += repairs;
                read.findings.add(findings);
            }
            _ => {
                self.end_file()?;
                if let Some(pattern) = &self.reader.path {
                    self.path = pattern
                        .parts(&origin.name)
                        .map_err(|problem| origin.unsuitable(problem))?;
                }
                let (input, file, encoding) = (
                    origin.input,
                    origin.name.to_string(),
                    encoding.map(Into::into),
                );
                self.file = Some(FileRead {
                    input,
                    file,
                    format,
                    encoding,
                    documents: 0,
                    findings: findings.clone(),
                    repairs,
                });
            }
        }
        Ok(())
    }

    pub fn findings(&mut self) -> &mut Findings {
        &mut self.file.as_mut().expect("a file has begun").findings
    }

    pub fn end_file(&mut self) -> Result {
        self.file
            .take()
            .map_or(Ok(()), |file| self.note(Note::Read(file.into())))
    }

    pub fn note(&mut self, note: Note) -> Result {
        self.consumer.note(note).map_err(Error::Stopped)
    }

    pub fn record(&mut self, document: &mut Document, built: Result<(), Problem>) -> Result {
        if let (Ok(()), Some(file)) = (&built, &mut self.file) {
            complete(document, &self.path, self.reader, &mut file.findings);
        }
        let problem = match built.map(|()| self.consumer.document(document)) {
            Ok(Ok(())) => {
                self.file.iter_mut().for_each(|file| file.documents += 1);
                return Ok(());
            }
            Ok(Err(cause)) => cause.downcast::<Rejected>().map_err(Error::Stopped)?.0,
            Err(problem) => problem,
        };
        let (file, line) = (
            document.source.to_string(),
            document.line.map(|line| line.number),
        );
        if !self.reader.options.skip_bad {
            return Err(Error::Bad {
                file,
                line,
                problem,
            });
        }
        let notice = Notice::Skipped {
            file,
            line,
            cause: problem.to_string(),
        };
        self.note(Note::Notice(
            notice,
            document.line.unwrap_or_default().splits_before,
        ))
    }
}
