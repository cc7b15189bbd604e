use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Write};
use std::path::{Component, Path};

use super::AnalyzerRecord;
use super::checksum::{self, Object};
use cipin_corpus::Options;
use cipin_mapreduce::{Location, Report, Task};
use cipin_storage::Digest;
use cipin_text::{Kind, Settings};
use serde::{Deserialize, Serialize};

use crate::{Damage, Error, Mismatch, Notices, Result};

pub(super) const NAME: &str = "manifest.json";

const FORMAT: u64 = 2;

/// What a result's tables hold beyond those of format 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Layout {
    pub format: u64,
    pub has_counts: bool,
    pub kept: Vec<String>,
}

impl Layout {
    pub fn new(kept: Vec<String>) -> Self {
        Self {
            format: FORMAT,
            has_counts: true,
            kept,
        }
    }

    /// For some results together. Those of format 1 alone have nothing to gain from a later one.
    pub fn of_all<'a>(manifests: impl Iterator<Item = &'a Manifest> + Clone) -> Self {
        let mut kept = Vec::new();
        for name in manifests.clone().flat_map(|manifest| &manifest.kept) {
            if !kept.contains(name) {
                kept.push(name.clone());
            }
        }
        let format = manifests
            .clone()
            .map(|manifest| manifest.format)
            .max()
            .unwrap_or(FORMAT);
        Self {
            format,
            has_counts: format > 1 && manifests.into_iter().all(Manifest::knows_field_counts),
            kept,
        }
    }
}

/// What a result is: its `manifest.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    /// The version of the folder's layout.
    pub format: u64,
    /// The version that wrote it.
    pub cipin: String,
    /// N.
    pub documents: u64,
    /// The documents that have no term.
    pub empty_documents: u64,
    /// The distinct terms.
    pub terms: u64,
    /// The pairs of a term and a document that holds it.
    pub postings: u64,
    /// The title, the body, and any others.
    pub fields: Vec<Field>,
    /// Whether the postings have unweighted counts. Those of format 1 do not, and so neither may a merge with one.
    #[serde(default)]
    pub has_counts: bool,
    /// The names of the kept columns.
    #[serde(default)]
    pub kept: Vec<String>,
    /// The documents that have a date.
    #[serde(default)]
    pub dated_documents: u64,
    pub(crate) analyzer: AnalyzerRecord,
    /// How the input was to be read. A merge has those of its first result.
    #[serde(default)]
    pub input_options: Options,
    /// The conditions that chose these documents out of another result's.
    #[serde(skip)]
    pub subset: Vec<String>,
    /// One for each argument of the count.
    pub inputs: Vec<InputSummary>,
    /// What was repaired or left out.
    #[serde(flatten)]
    pub notices: Notices,
    /// Every other file of the result, by its path within the folder.
    pub files: BTreeMap<String, Digest>,
}

/// A part of every document, such as its title.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    /// It also names the field's table.
    pub name: String,
    /// What one occurrence in this field adds to a tf.
    pub weight: u32,
    /// All the occurrences of terms in this field.
    pub count: u64,
}

/// What was found in one argument of the count.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputSummary {
    /// The argument.
    pub path: String,
    /// The files that were read.
    pub files: u64,
    /// The documents in them.
    pub documents: u64,
    /// How many files had each format.
    pub formats: BTreeMap<String, u64>,
    /// How many files had each encoding.
    pub encodings: BTreeMap<String, u64>,
    /// For each role, such as `id` or `body`, how many files had it in each column.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub columns: BTreeMap<String, BTreeMap<String, u64>>,
    /// The files whose body is the column that holds their prose, since none has a usual name.
    #[serde(default)]
    pub bodies_by_content: u64,
    /// How many JSON and XML files had their records in each place.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub records: BTreeMap<String, u64>,
    /// The files whose wrapped lines were joined, or whose spaced characters were closed up.
    #[serde(default)]
    pub mended_files: u64,
    /// The page numbers, headers and footers that were dropped from PDF files.
    #[serde(default)]
    pub edge_lines: u64,
    /// The dates that could not be read.
    #[serde(default)]
    pub unread_dates: u64,
    /// The first of those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unread_date: Option<String>,
    /// The time zone, if it decided the day of any date.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timezone: Option<String>,
}

/// One reducer's share of the manifest's sums. They reach the driver as counters.
#[derive(Default)]
pub(crate) struct Totals {
    pub documents: u64,
    pub empty_documents: u64,
    pub dated_documents: u64,
    terms: u64,
    postings: u64,
    counts: Vec<u64>,
}

impl Totals {
    const NAMES: [&str; 5] = [
        "documents",
        "empty documents",
        "dated documents",
        "terms",
        "postings",
    ];

    pub fn new(fields: usize) -> Self {
        Self {
            counts: vec![0; fields],
            ..Self::default()
        }
    }

    pub fn add_term(&mut self, df: u64, counts: &[u64]) {
        self.terms += 1;
        self.postings += df;
        self.counts
            .iter_mut()
            .zip(counts)
            .for_each(|(sum, count)| *sum += count);
    }

    pub fn count(&self, task: &mut Task) {
        let sums = [
            self.documents,
            self.empty_documents,
            self.dated_documents,
            self.terms,
            self.postings,
        ];
        Self::NAMES
            .into_iter()
            .zip(sums)
            .for_each(|(name, sum)| task.count(name, sum));
        self.counts
            .iter()
            .enumerate()
            .for_each(|(field, &sum)| task.count(&field_counter(field), sum));
    }
}

fn field_counter(field: usize) -> String {
    format!("occurrences in field {field}")
}

impl Manifest {
    /// The manifest of the tables that a job has written with [`Totals`].
    pub(crate) fn new(
        mut fields: Vec<Field>,
        Layout {
            format,
            has_counts,
            kept,
        }: Layout,
        analyzer: AnalyzerRecord,
        report: &Report,
    ) -> Self {
        let [documents, empty_documents, dated_documents, terms, postings] =
            Totals::NAMES.map(|name| report.counters.get(name));
        fields
            .iter_mut()
            .enumerate()
            .for_each(|(index, field)| field.count = report.counters.get(&field_counter(index)));
        Self {
            format,
            has_counts,
            kept,
            dated_documents,
            input_options: Options::default(),
            subset: Vec::new(),
            cipin: env!("CARGO_PKG_VERSION").into(),
            documents,
            empty_documents,
            terms,
            postings,
            fields,
            analyzer,
            inputs: Vec::new(),
            notices: Notices::default(),
            files: report.files.clone(),
        }
    }

    /// The analyzer's settings.
    pub fn settings(&self) -> &Settings {
        self.analyzer.settings()
    }

    pub(crate) fn is_tagged(&self) -> bool {
        self.settings().name == Kind::Tagged
    }

    /// All the occurrences of terms, unweighted.
    pub fn count(&self) -> u64 {
        self.fields.iter().map(|field| field.count).sum()
    }

    /// The weight of every field that has terms, if they all have the same. A tf then tells the count.
    pub(crate) fn common_weight(&self) -> Option<u32> {
        let mut weights = self
            .fields
            .iter()
            .filter(|field| field.count > 0)
            .map(|field| field.weight);
        let first = weights.next().unwrap_or(1);
        weights.all(|weight| weight == first).then_some(first)
    }

    /// Whether each posting's unweighted count is stored, or follows from its tf.
    pub(crate) fn knows_counts(&self) -> bool {
        self.has_counts || self.common_weight().is_some()
    }

    /// Whether each posting's count in each field is.
    pub(crate) fn knows_field_counts(&self) -> bool {
        self.has_counts || self.fields.iter().filter(|field| field.count > 0).count() <= 1
    }

    /// The sum of all tfs.
    pub(crate) fn length(&self) -> u64 {
        self.fields
            .iter()
            .map(|field| field.count * u64::from(field.weight))
            .sum()
    }

    /// The files of the result in a folder, of any format, if its manifest is whole.
    pub(super) fn files_in(folder: &Location) -> Option<Vec<String>> {
        let bytes = folder.join(NAME).read().ok()?;
        let json: Object = serde_json::from_slice(&bytes).ok()?;
        // Many programs write a `manifest.json`.
        let is_ours =
            value::<u64>(&json, "format").is_some() && value::<String>(&json, "cipin").is_some();
        let files: Object = value(&json, "files").filter(|_| is_ours)?;
        Some(files.into_keys().collect())
    }

    pub(super) fn read(folder: &Location) -> Result<Self> {
        let file = folder.join(NAME);
        let bytes = match file.read() {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                folder.kind()?;
                return Err(Error::NotAResult(folder.clone()));
            }
            bytes => bytes?,
        };
        let malformed = |error: serde_json::Error| {
            Error::Damaged(file.clone(), Damage::Malformed(error.into()))
        };
        let json: Object = serde_json::from_slice(&bytes).map_err(malformed)?;
        if let Some(format) = value(&json, "format").filter(|&format| format > FORMAT) {
            return Err(Mismatch::NewerFormat(file, format, FORMAT).into());
        }
        let manifest = serde_json::from_slice::<Self>(&bytes).map_err(malformed)?;
        let is_unaltered =
            value(&json, "crc32") == Some(checksum::of_manifest(json.clone()).map_err(malformed)?);
        let is_inside = |name: &String| {
            Path::new(name)
                .components()
                .all(|part| matches!(part, Component::Normal(_)))
        };
        if !is_unaltered || !manifest.files.keys().all(is_inside) || manifest.fields.len() < 2 {
            return Err(Error::Damaged(file, Damage::Checksum));
        }
        Ok(manifest)
    }

    pub(super) fn write(&self, file: &mut impl Write) -> io::Result<()> {
        let json = serde_json::to_string_pretty(self)?;
        let crc32 = checksum::of_manifest(serde_json::from_str(&json)?)?;
        let open_object = json.trim_end_matches('}').trim_end();
        writeln!(file, "{open_object},\n  \"crc32\": {crc32}\n}}")
    }
}

fn value<'a, T: Deserialize<'a>>(json: &Object<'a>, name: &str) -> Option<T> {
    serde_json::from_str(json.get(name)?.get()).ok()
}
