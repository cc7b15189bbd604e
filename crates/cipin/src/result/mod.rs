//! The result folder: its manifest, and a writer and a reader for each of its tables.

mod documents;
mod draft;
mod field_tables;
mod manifest;
mod notices;
mod part;
mod postings;
mod terms;

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::sync::Mutex;

use cipin_mapreduce::{Location, Report};
use cipin_storage::{FileReader, Kind};
use cipin_text::{Analyzer, ContentWords, Settings, TermFilter};

pub use self::documents::DocumentRow;
pub(crate) use self::documents::DocumentsWriter;
pub(crate) use self::draft::Draft;
pub(crate) use self::manifest::Totals;
pub use self::manifest::{Field, InputSummary, Manifest};
pub(crate) use self::notices::NoticeLog;
pub use self::notices::{Notice, Notices};
pub(crate) use self::part::properties;
pub(crate) use self::postings::{PostingsWriter, ROW_POSTINGS};
pub use self::terms::TermCounts;
pub(crate) use self::terms::{TermRow, TermsWriter, prefix};
use crate::{Error, Result, parallel};

/// A local result up to this size is checked whole when it is opened. Beyond it, a file is checked when first read.
const CHECKED_AT_ONCE: u64 = 2 << 30;

/// A result, opened for reading.
pub struct ResultFolder {
    /// As the user named it.
    location: Location,
    /// The same, whatever becomes of the working folder.
    resolved: Location,
    manifest: Manifest,
    /// The manifest's, to notice that the result has been replaced. A draft has none.
    stamp: Option<[u64; 3]>,
    pub(crate) cluster_report: Option<Report>,
    checked: Mutex<BTreeSet<String>>,
}

impl ResultFolder {
    /// Opens a result, and refuses one with a file that is missing, cut or altered.
    pub fn open(location: impl Into<Location>) -> Result<Self> {
        let location = location.into();
        let (resolved, stamp) = (location.resolve()?, stamp(&location));
        let (manifest, checked) = (Manifest::read(&location)?, Mutex::default());
        let result = Self { location, resolved, manifest, stamp, cluster_report: None, checked };
        let files: Vec<_> = result.manifest.files.iter().collect();
        for (name, digest) in &files {
            match result.location.join(name).kind() {
                Ok(Kind::File(size)) if size == digest.size => {}
                Ok(Kind::File(size)) => {
                    return Err(result.damaged(name, format!("has {size} bytes, not {}", digest.size)));
                }
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
                _ => return Err(result.damaged(name, "is missing")),
            }
        }
        if result.location.local().is_some()
            && files.iter().map(|(_, digest)| digest.size).sum::<u64>() <= CHECKED_AT_ONCE
        {
            parallel::map(cipin_mapreduce::Runner::default().threads, files.len(), |file| {
                result.file(files[file].0).map(drop)
            })?;
        }
        Ok(result)
    }

    /// A result that this process has just written, and so need not check.
    fn trusted(location: Location, manifest: Manifest, stamp: Option<[u64; 3]>) -> Result<Self> {
        let (resolved, checked) = (location.resolve()?, Mutex::new(manifest.files.keys().cloned().collect()));
        Ok(Self { location, resolved, manifest, stamp, cluster_report: None, checked })
    }

    pub fn location(&self) -> &Location {
        &self.location
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// What the job did, if this is what [`Count::run`](crate::Count::run) returned from a cluster.
    pub fn cluster_report(&self) -> Option<&Report> {
        self.cluster_report.as_ref()
    }

    /// The analyzer that the corpus was counted with, to treat new text the same way.
    pub fn analyzer(&self) -> Result<Analyzer> {
        let version = self.manifest.settings().version();
        if self.manifest.analyzer_version() != version {
            return Err(Error::Incompatible(format!(
                "{} was counted with analyzer version {}, and this cipin has {version}, which may cut text differently: count it again",
                self.location,
                self.manifest.analyzer_version()
            )));
        }
        Ok(Analyzer::new(self.manifest.settings().clone())?)
    }

    /// An analyzer that spells words as this result does. That needs no segmenter, so every result has one.
    pub(crate) fn speller(&self) -> Result<Analyzer> {
        let Settings { keep_case, simplify, ngram, ref stem, .. } = *self.manifest.settings();
        Ok(Analyzer::new(Settings { keep_case, simplify, ngram, stem: stem.clone(), ..Settings::default() })?)
    }

    /// A filter for this result's terms. The stop words are normalized as its text was.
    pub fn filter(&self, stop_words: &[String], min_length: usize) -> Result<TermFilter> {
        Ok(self.speller()?.filter(stop_words, min_length))
    }

    pub(crate) fn content_words(&self) -> Result<ContentWords> {
        Ok(self.speller()?.content_words())
    }

    pub(crate) fn field(&self, name: &str) -> Result<usize> {
        let names: Vec<_> = self.manifest.fields.iter().map(|field| field.name.as_str()).collect();
        let missing = || Error::Usage(format!("the result has no field {name:?}: its fields are {}", names.join(", ")));
        names.iter().position(|known| *known == name).ok_or_else(missing)
    }

    /// How many parts each table has. Parts of the same number hold the same terms.
    pub(crate) fn parts(&self) -> usize {
        self.manifest.files.keys().filter(|name| name.starts_with("terms/")).count()
    }

    /// Opens one of the files that the manifest lists, and checks it if that has not been done.
    pub fn file(&self, name: &str) -> Result<FileReader> {
        let file = self.resolved.join(name).open();
        if stamp(&self.resolved) != self.stamp {
            let location = &self.location;
            return Err(Error::Incompatible(format!(
                "{location} was replaced or removed after it was opened: open it again"
            )));
        }
        let file = file?;
        let is_same = self.manifest.files.get(name).is_some_and(|digest| digest.size == file.size());
        if !is_same || !self.checked.lock().is_ok_and(|checked| checked.contains(name)) {
            if Some(&file.clone().digest()?) != self.manifest.files.get(name) {
                return Err(self.damaged(name, "has been altered: its checksum is not the manifest's"));
            }
            self.checked.lock().iter_mut().for_each(|checked| _ = checked.insert(name.into()));
        }
        Ok(file)
    }

    fn damaged(&self, name: &str, problem: impl ToString) -> Error {
        Error::Damaged { file: self.location.join(name), problem: problem.to_string() }
    }
}

fn stamp(folder: &Location) -> Option<[u64; 3]> {
    folder.join(manifest::NAME).stamp().ok()
}
