use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Component, Path};

use cipin_mapreduce::{Location, Report, Task};
use cipin_storage::Digest;
use cipin_text::Settings;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, Notices, Result};

pub(super) const NAME: &str = "manifest.json";

const FORMAT: u64 = 1;

/// What a result is: its `manifest.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    pub format: u64,
    /// The version that wrote it.
    pub cipin: String,
    pub documents: u64,
    /// The documents that have no term.
    pub empty_documents: u64,
    /// The distinct terms.
    pub terms: u64,
    pub postings: u64,
    pub fields: Vec<Field>,
    pub(crate) analyzer: AnalyzerRecord,
    pub inputs: Vec<InputSummary>,
    #[serde(flatten)]
    pub notices: Notices,
    pub files: BTreeMap<String, Digest>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub weight: u32,
    /// All the occurrences of terms in this field.
    pub count: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct AnalyzerRecord {
    version: String,
    #[serde(flatten)]
    settings: Settings,
}

/// What was found in one argument of the count.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputSummary {
    pub path: String,
    pub files: u64,
    pub documents: u64,
    /// How many files had each format.
    pub formats: BTreeMap<String, u64>,
    pub encodings: BTreeMap<String, u64>,
}

/// One reducer's share of the manifest's sums. They reach the driver as counters.
#[derive(Default)]
pub(crate) struct Totals {
    pub documents: u64,
    pub empty_documents: u64,
    terms: u64,
    postings: u64,
    counts: Vec<u64>,
}

impl Totals {
    const NAMES: [&str; 4] = ["documents", "empty documents", "terms", "postings"];

    pub fn new(fields: usize) -> Self {
        Self { counts: vec![0; fields], ..Self::default() }
    }

    pub fn add_term(&mut self, df: u64, counts: &[u64]) {
        self.terms += 1;
        self.postings += df;
        self.counts.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
    }

    pub fn count(&self, task: &mut Task) {
        let sums = [self.documents, self.empty_documents, self.terms, self.postings];
        Self::NAMES.into_iter().zip(sums).for_each(|(name, sum)| task.count(name, sum));
        self.counts.iter().enumerate().for_each(|(field, &sum)| task.count(&field_counter(field), sum));
    }
}

fn field_counter(field: usize) -> String {
    format!("occurrences in field {field}")
}

impl Manifest {
    /// The manifest of the tables that a job has written with [`Totals`].
    pub(crate) fn new(mut fields: Vec<Field>, settings: Settings, report: &Report) -> Self {
        let [documents, empty_documents, terms, postings] = Totals::NAMES.map(|name| report.counters.get(name));
        fields
            .iter_mut()
            .enumerate()
            .for_each(|(index, field)| field.count = report.counters.get(&field_counter(index)));
        Self {
            format: FORMAT,
            cipin: env!("CARGO_PKG_VERSION").into(),
            documents,
            empty_documents,
            terms,
            postings,
            fields,
            analyzer: AnalyzerRecord { version: settings.version().into(), settings },
            inputs: Vec::new(),
            notices: Notices::default(),
            files: report.files.clone(),
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.analyzer.settings
    }

    pub(crate) fn analyzer_version(&self) -> &str {
        &self.analyzer.version
    }

    /// All the occurrences of terms, unweighted.
    pub fn count(&self) -> u64 {
        self.fields.iter().map(|field| field.count).sum()
    }

    /// The sum of all tfs.
    pub(crate) fn length(&self) -> u64 {
        self.fields.iter().map(|field| field.count * u64::from(field.weight)).sum()
    }

    /// The files of the result in a folder, of any format, if it holds one. Many programs write a `manifest.json`.
    pub(super) fn files_in(folder: &Location) -> Option<Vec<String>> {
        let json: Value = serde_json::from_slice(&folder.join(NAME).read().ok()?).ok()?;
        let files = json["files"].as_object().into_iter().flat_map(|files| files.keys().cloned());
        (json["format"].is_u64() && json["cipin"].is_string()).then(|| files.chain([NAME.into()]).collect())
    }

    pub(super) fn read(folder: &Location) -> Result<Self> {
        let file = folder.join(NAME);
        let bytes = match file.read() {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                folder.kind()?;
                return Err(Error::NotAResult(folder.clone()));
            }
            bytes => bytes?,
        };
        let damaged = |problem| Error::Damaged { file: file.clone(), problem };
        let json: Value = serde_json::from_slice(&bytes).map_err(|error| damaged(format!("is not JSON ({error})")))?;
        if let Some(format) = json["format"].as_u64().filter(|&format| format > FORMAT) {
            return Err(Error::Incompatible(format!(
                "{file} has format {format}, and this cipin reads up to format {FORMAT}: upgrade cipin"
            )));
        }
        let manifest =
            Self::deserialize(&json).map_err(|error| damaged(format!("is not a manifest of cipin's ({error})")))?;
        let is_inside = |name: &String| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        if json["crc32"] != checksum(&json) || !manifest.files.keys().all(is_inside) || manifest.fields.len() < 2 {
            return Err(damaged("has been altered: its checksum does not fit it".into()));
        }
        Ok(manifest)
    }

    pub(super) fn to_json(&self) -> String {
        let mut json = serde_json::to_value(self).expect("a manifest is plain data");
        json["crc32"] = checksum(&json).into();
        format!("{json:#}\n")
    }
}

/// The CRC-32 of the manifest as compact JSON with sorted keys. It leaves out itself, and the analyzer's version,
/// which has a check and a message of its own.
fn checksum(json: &Value) -> u32 {
    let mut json = json.clone();
    json["crc32"] = Value::Null;
    json["analyzer"]["version"] = Value::Null;
    json.sort_all_objects();
    crc32fast::hash(json.to_string().as_bytes())
}
