//! The page's two languages.

use serde::{Deserialize, Serialize};

/// A language of the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    /// English.
    En,
    /// Chinese.
    Zh,
}

/// A text in English and in Chinese.
pub(super) type Both = [String; 2];

pub(super) fn both(english: impl Into<String>, chinese: impl Into<String>) -> Both {
    [english.into(), chinese.into()]
}
