//! The result folder: its manifest, and a writer and a reader for each of its tables.

mod analyzer_record;
mod checksum;
mod comparison;
mod documents;
mod draft;
mod existing;
mod field_tables;
mod list_column;
mod manifest;
mod notices;
mod part;
mod postings;
mod postings_writer;
mod terms;

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::sync::Mutex;

use cipin_corpus::Names;
use cipin_mapreduce::{Location, Report, Runner, pool};
use cipin_storage::{FileReader, Kind, Stamp};
use cipin_text::{Analyzer, ContentWords, Settings, TermFilter};

pub(crate) use self::analyzer_record::AnalyzerRecord;
pub(crate) use self::comparison::check_alike;
pub use self::documents::DocumentRow;
pub(crate) use self::documents::{DocumentCursor, DocumentsWriter};
pub(crate) use self::draft::Draft;
pub use self::manifest::{Field, InputSummary, Manifest};
pub(crate) use self::manifest::{Layout, Totals};
pub(crate) use self::notices::NoticeLog;
pub use self::notices::{NoticeGroup, Notices};
pub(crate) use self::part::properties;
pub use self::postings::PostingsRow;
pub(crate) use self::postings::{Lists, ROW_POSTINGS, each_counted_row, each_postings_row};
pub(crate) use self::postings_writer::{FieldCount, PostingsWriter};
pub(crate) use self::terms::{MergedTerms, TermCursor, TermsWriter, prefix};
pub use self::terms::{TermCounts, TermRow};
use crate::{Damage, Error, Mismatch, Notice, Result, Usage};

/// A local result up to this size is checked whole when it is opened. Beyond it, a file is checked when first read.
const CHECKED_AT_ONCE: u64 = 2 << 30;

/// A result, opened for reading.
pub struct ResultFolder {
    /// As the user named it.
    pub(crate) location: Location,
    /// The same, whatever becomes of the working folder.
    resolved: Location,
    manifest: Manifest,
    /// The manifest's, to notice that the result has been replaced. A draft has none.
    stamp: Option<Stamp>,
    pub(crate) cluster_report: Option<Report>,
    checked: Mutex<BTreeSet<String>>,
    /// It has the result's segmenter, if that is not a built-in one.
    pub(crate) own_analyzer: Analyzer,
}

impl ResultFolder {
    /// Opens a result, and refuses one with a file that is missing, cut or altered.
    pub fn open(location: impl Into<Location>) -> Result<Self> {
        let location = location.into();
        let (resolved, stamp) = (location.resolve()?, stamp(&location));
        let result = Self {
            stamp,
            ..Self::with_manifest(resolved, Manifest::read(&location)?)
        };
        let result = Self { location, ..result };
        let files: Vec<_> = result.manifest.files.iter().collect();
        for (name, digest) in &files {
            match result.location.join(name).kind() {
                Ok(Kind::File(size)) if size == digest.size => {}
                Ok(Kind::File(size)) => {
                    return Err(result.damaged(name, Damage::Size(size, digest.size)));
                }
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
                _ => return Err(result.damaged(name, Damage::Missing)),
            }
        }
        let size: u64 = files.iter().map(|(_, digest)| digest.size).sum();
        if result.location.local().is_some() && size <= CHECKED_AT_ONCE {
            pool::map(Runner::default().threads, files, |(name, _)| {
                result.file(name).map(drop)
            })?;
        }
        Ok(result)
    }

    /// A result whose manifest another process has read. A file is checked when it is first read.
    pub(crate) fn with_manifest(resolved: Location, manifest: Manifest) -> Self {
        Self {
            location: resolved.clone(),
            stamp: stamp(&resolved),
            resolved,
            manifest,
            cluster_report: None,
            checked: Mutex::default(),
            own_analyzer: Analyzer::default(),
        }
    }

    /// A result that this process has just written, and so need not check.
    fn trusted(
        location: Location,
        resolved: Location,
        manifest: Manifest,
        stamp: Option<Stamp>,
    ) -> Self {
        let checked = Mutex::new(manifest.files.keys().cloned().collect());
        Self {
            location,
            stamp,
            checked,
            ..Self::with_manifest(resolved, manifest)
        }
    }

    /// For a result that was counted with a segmenter of your own: lets it cut new text with that of `analyzer`.
    pub fn with_segmenter_of(self, analyzer: &Analyzer) -> Self {
        Self {
            own_analyzer: analyzer.clone(),
            ..self
        }
    }

    pub(crate) fn resolved(&self) -> &Location {
        &self.resolved
    }

    /// The error for a question that needs what a result of format 1 does not hold.
    pub(crate) fn lacks(&self, what: &'static str) -> Error {
        Mismatch::OldFormat(self.location.clone(), what).into()
    }

    /// Where it is, as it was named.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// What it holds, and how it was counted.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// What the job did, if this is what [`Count::run`](crate::Count::run) returned from a cluster.
    pub fn cluster_report(&self) -> Option<&Report> {
        self.cluster_report.as_ref()
    }

    /// Gives every term, in the order of their bytes.
    pub fn each_term(&self, mut each: impl FnMut(TermRow) -> Result) -> Result {
        let mut terms = MergedTerms::open(self)?;
        while let Some(row) = terms.next()? {
            each(row)?;
        }
        Ok(())
    }

    /// Gives every row of postings, a part at a time. Within a part they are in the order of their terms.
    pub fn each_postings_row(&self, mut each: impl FnMut(PostingsRow) -> Result) -> Result {
        (0..self.parts()).try_for_each(|part| each_postings_row(self, part, None, &mut each))
    }

    /// Gives every document, by doc.
    pub fn each_document(&self, mut each: impl FnMut(DocumentRow) -> Result) -> Result {
        let mut documents = DocumentCursor::open(self, 0..self.parts(), |_| true)?;
        while let Some(row) = documents.next()? {
            each(row)?;
        }
        Ok(())
    }

    /// Gives every notice, however many there are.
    pub fn each_notice(&self, each: impl FnMut(Notice) -> Result) -> Result {
        notices::read(self, each)
    }

    /// The analyzer that the corpus was counted with, to treat new text the same way.
    pub fn analyzer(&self) -> Result<Analyzer> {
        let (stored, location) = (&self.manifest.analyzer, self.location.clone());
        let version = stored.settings().version();
        if stored.version != version {
            return Err(
                Mismatch::AnalyzerVersion(location, stored.version.clone(), version).into(),
            );
        }
        if let Some(name) = stored.unknown.keys().next() {
            return Err(Mismatch::UnknownSetting(location, name.clone()).into());
        }
        Ok(self.own_analyzer.with_settings(stored.settings())?)
    }

    /// An analyzer that spells words as this result does. That needs no segmenter, so every result has one.
    pub(crate) fn speller(&self) -> Result<Analyzer> {
        let Settings {
            keep_case,
            simplify,
            ngram,
            ref stem,
            ref synonyms,
            ..
        } = *self.manifest.settings();
        Ok(Analyzer::new(Settings {
            keep_case,
            simplify,
            ngram,
            stem: stem.clone(),
            synonyms: synonyms.clone(),
            ..Settings::default()
        })?)
    }

    /// A filter for this result's terms. The stop words are normalized as its text was.
    pub fn filter(&self, stop_words: &[String], min_length: usize) -> Result<TermFilter> {
        Ok(self.speller()?.filter(stop_words, min_length))
    }

    pub(crate) fn content_words(&self) -> Result<ContentWords> {
        Ok(self.speller()?.content_words())
    }

    pub(crate) fn field(&self, name: &str) -> Result<usize> {
        let names: Vec<_> = self
            .manifest
            .fields
            .iter()
            .map(|field| field.name.as_str())
            .collect();
        let missing = || Usage::NoSuchField(name.into(), Names::of(&names)).into();
        names
            .iter()
            .position(|known| *known == name)
            .ok_or_else(missing)
    }

    /// How many parts each table has. Parts of the same number hold the same terms.
    pub(crate) fn parts(&self) -> usize {
        self.manifest
            .files
            .keys()
            .filter(|name| name.starts_with("terms/"))
            .count()
    }

    /// Opens one of the files that the manifest lists, and checks it if that has not been done.
    pub fn file(&self, name: &str) -> Result<FileReader> {
        let file = self.resolved.join(name).open();
        if stamp(&self.resolved) != self.stamp {
            return Err(Mismatch::Replaced(self.location.clone()).into());
        }
        let file = file?;
        let is_same = self
            .manifest
            .files
            .get(name)
            .is_some_and(|digest| digest.size == file.size());
        if !is_same
            || !self
                .checked
                .lock()
                .is_ok_and(|checked| checked.contains(name))
        {
            if Some(&file.clone().digest()?) != self.manifest.files.get(name) {
                return Err(self.damaged(name, Damage::Checksum));
            }
            self.checked
                .lock()
                .iter_mut()
                .for_each(|checked| _ = checked.insert(name.into()));
        }
        Ok(file)
    }

    fn damaged(&self, name: &str, damage: Damage) -> Error {
        Error::Damaged(self.location.join(name), damage)
    }
}

fn stamp(folder: &Location) -> Option<Stamp> {
    folder.join(manifest::NAME).stamp().ok()
}
