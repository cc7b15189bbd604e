//! The analyzer, as a manifest records it.

use std::sync::Arc;

use cipin_text::{Analyzer, Settings};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};

use super::checksum::{self, Object};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct AnalyzerRecord {
    pub version: String,
    /// They are shared, since a dictionary may be large.
    settings: Arc<Settings>,
    /// What a later cipin wrote and this one does not understand. It is kept and compared all the same.
    pub unknown: Map<String, Value>,
    /// The settings that an earlier cipin did not have. They are compared, but the record is written as it was read.
    absent: Vec<String>,
}

impl AnalyzerRecord {
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn with_settings(&self, settings: Settings) -> Self {
        Self {
            settings: settings.into(),
            ..self.clone()
        }
    }

    /// Each setting's name and JSON, in their usual order.
    pub fn all_settings(&self) -> serde_json::Result<Vec<(String, Box<RawValue>)>> {
        let known = to_raw_value(self.settings())?;
        let mut known: Vec<_> = serde_json::from_str::<Object>(known.get())?
            .into_iter()
            .collect();
        known.sort_by_key(|(_, value)| value.get().as_ptr());
        known.retain(|(name, _)| !self.unknown.contains_key(name));
        let unknown = self
            .unknown
            .iter()
            .map(|(name, value)| Ok((name.clone(), to_raw_value(value)?)));
        known
            .into_iter()
            .map(|(name, value)| Ok((name, value.to_owned())))
            .chain(unknown)
            .collect()
    }

    fn parse(json: &str) -> serde_json::Result<Self> {
        let mut stored: Object = serde_json::from_str(json)?;
        let version =
            serde_json::from_str(stored.remove("version").unwrap_or(RawValue::NULL).get())?;
        let mut record = Self {
            version,
            settings: serde_json::from_str(json)?,
            unknown: Map::new(),
            absent: Vec::new(),
        };
        // Whatever does not come out as it went in was not understood, at whatever depth it lies.
        for (name, understood) in record.all_settings()? {
            if !stored.contains_key(&name) {
                record.absent.push(name);
            } else if let Some(value) = stored.get(&name)
                && (value.get() == understood.get()
                    || checksum::of(value)? == checksum::of(&understood)?)
            {
                stored.remove(&name);
            }
        }
        for (name, value) in stored {
            record
                .unknown
                .insert(name, serde_json::from_str(value.get())?);
        }
        Ok(record)
    }
}

impl From<&Analyzer> for AnalyzerRecord {
    fn from(analyzer: &Analyzer) -> Self {
        Self {
            version: analyzer.settings().version().into(),
            settings: analyzer.shared_settings(),
            unknown: Map::new(),
            absent: Vec::new(),
        }
    }
}

impl Serialize for AnalyzerRecord {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("version", &self.version)?;
        for (name, value) in self.all_settings().map_err(serde::ser::Error::custom)? {
            if !self.absent.contains(&name) {
                map.serialize_entry(&name, &value)?;
            }
        }
        map.end()
    }
}

impl<'de> Deserialize<'de> for AnalyzerRecord {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(Box::<RawValue>::deserialize(deserializer)?.get())
            .map_err(serde::de::Error::custom)
    }
}
