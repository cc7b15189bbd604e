use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Component, Path};

use cipin_mapreduce::{Location, Report, Task};
use cipin_storage::Digest;
use cipin_text::{Kind, Settings};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Damage, Error, Mismatch, Notices, Result};

pub(super) const NAME: &str = "manifest.json";

const FORMAT: u64 = 1;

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
    pub(crate) analyzer: AnalyzerRecord,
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Map<String, Value>", into = "Map<String, Value>")]
pub(crate) struct AnalyzerRecord {
    pub version: String,
    pub settings: Settings,
    /// What a later cipin wrote and this one does not understand. It is kept and compared all the same.
    pub unknown: Map<String, Value>,
}

impl AnalyzerRecord {
    pub fn all_settings(&self) -> Map<String, Value> {
        let Ok(Value::Object(mut settings)) = serde_json::to_value(&self.settings) else {
            unreachable!("settings are a plain struct")
        };
        settings.extend(self.unknown.clone());
        settings
    }
}

impl From<Settings> for AnalyzerRecord {
    fn from(settings: Settings) -> Self {
        Self {
            version: settings.version().into(),
            settings,
            unknown: Map::new(),
        }
    }
}

impl TryFrom<Map<String, Value>> for AnalyzerRecord {
    type Error = serde_json::Error;

    fn try_from(mut stored: Map<String, Value>) -> Result<Self, Self::Error> {
        let version = String::deserialize(stored.shift_remove("version").unwrap_or_default())?;
        let mut record = Self {
            version,
            settings: Settings::deserialize(&stored)?,
            unknown: Map::new(),
        };
        // Whatever does not come out as it went in was not understood, at whatever depth it lies.
        let understood = record.all_settings();
        stored.retain(|name, value| understood.get(name) != Some(value));
        record.unknown = stored;
        Ok(record)
    }
}

impl From<AnalyzerRecord> for Map<String, Value> {
    fn from(record: AnalyzerRecord) -> Self {
        let settings = record.all_settings();
        [("version".into(), record.version.into())]
            .into_iter()
            .chain(settings)
            .collect()
    }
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
    pub(crate) fn new(mut fields: Vec<Field>, analyzer: AnalyzerRecord, report: &Report) -> Self {
        let [documents, empty_documents, terms, postings] =
            Totals::NAMES.map(|name| report.counters.get(name));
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
            analyzer,
            inputs: Vec::new(),
            notices: Notices::default(),
            files: report.files.clone(),
        }
    }

    /// The analyzer's settings.
    pub fn settings(&self) -> &Settings {
        &self.analyzer.settings
    }

    pub(crate) fn is_tagged(&self) -> bool {
        self.settings().name == Kind::Tagged
    }

    /// All the occurrences of terms, unweighted.
    pub fn count(&self) -> u64 {
        self.fields.iter().map(|field| field.count).sum()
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
        let json: Value = serde_json::from_slice(&folder.join(NAME).read().ok()?).ok()?;
        // Many programs write a `manifest.json`.
        let is_ours = json["format"].is_u64() && json["cipin"].is_string();
        let files = json["files"].as_object().filter(|_| is_ours)?;
        Some(files.keys().cloned().collect())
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
        let json: Value = serde_json::from_slice(&bytes).map_err(malformed)?;
        if let Some(format) = json["format"].as_u64().filter(|&format| format > FORMAT) {
            return Err(Mismatch::NewerFormat(file, format, FORMAT).into());
        }
        let manifest = Self::deserialize(&json).map_err(malformed)?;
        let is_inside = |name: &String| {
            Path::new(name)
                .components()
                .all(|part| matches!(part, Component::Normal(_)))
        };
        if json["crc32"] != checksum(&json)
            || !manifest.files.keys().all(is_inside)
            || manifest.fields.len() < 2
        {
            return Err(Error::Damaged(file, Damage::Checksum));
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
