//! Tagged text has an analyzer of its own, and one corpus may hold both kinds.

use cipin_corpus::{Document, Options, Problem, Rejected};
use cipin_text::{Analyzer, Kind};

use crate::{Error, Result};

/// Something for plain text, and the same for tagged text if the user's analyzer allows that.
#[derive(Clone)]
pub(crate) struct ByKind<T> {
    pub plain: T,
    pub tagged: Option<T>,
}

pub(crate) type Analyzers = ByKind<Analyzer>;

impl Analyzers {
    pub fn new(chosen: &Analyzer) -> Result<Self> {
        let tagged = chosen
            .settings()
            .for_tagged_text()
            .map(Analyzer::new)
            .transpose()?;
        Ok(Self {
            plain: chosen.clone(),
            tagged,
        })
    }

    pub fn map<T>(&self, make: impl Fn(&Analyzer) -> T) -> ByKind<T> {
        ByKind {
            plain: make(&self.plain),
            tagged: self.tagged.as_ref().map(make),
        }
    }
}

impl<T> ByKind<T> {
    #[inline]
    pub fn for_document(&mut self, document: &Document) -> Result<&mut T, cipin_corpus::Error> {
        let unsuitable = || cipin_corpus::Error::Unsuitable {
            file: document.source.to_string(),
            problem: Problem::Tagged,
        };
        if document.tagged {
            self.tagged.as_mut().ok_or_else(unsuitable)
        } else {
            Ok(&mut self.plain)
        }
    }
}

/// The options to read a corpus with for this analyzer. To some, spaces and line ends are cuts that someone has made.
pub(crate) fn options_for(analyzer: &Analyzer, options: &Options) -> Options {
    let is_cut = matches!(analyzer.settings().name, Kind::Whitespace | Kind::Tagged);
    Options {
        keep_lines: options.keep_lines || is_cut,
        ..options.clone()
    }
}

/// Makes a bad record of a document that cannot be cut.
pub(crate) fn reject(error: cipin_text::Error) -> Rejected {
    let error = Error::from(error);
    Rejected(Problem::Refused(
        error.to_string(),
        error.advice().pop().map(Box::new),
    ))
}
