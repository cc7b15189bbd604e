use std::path::Path;

use cipin_corpus::read_text;
use cipin_text::{Dictionary, UserWord, built_in_stop_words, parse_stop_words};

use crate::{Error, Location, Result};

/// User words and stop words, read from files.
#[derive(Clone, Debug, Default)]
pub struct WordLists {
    /// The entries of all dictionaries.
    pub dict: Vec<UserWord>,
    /// The words of all stop lists.
    pub stop_words: Vec<String>,
    /// The lines that can have no effect, and the files that needed repairs.
    pub warnings: Vec<String>,
}

impl WordLists {
    /// A stop list is a file, or `zh`, `en` or `zh,en` for the built-in ones.
    pub fn read(
        dicts: &[impl AsRef<Path>],
        stop_lists: &[impl AsRef<Path>],
        encoding: Option<&str>,
    ) -> Result<Self> {
        let mut lists = Self::default();
        for path in dicts.iter().map(AsRef::as_ref) {
            let text = lists.text(path, encoding)?;
            lists.add_dictionary(&path.to_string_lossy(), &text);
        }
        for path in stop_lists.iter().map(AsRef::as_ref) {
            let words = match path
                .to_string_lossy()
                .split(',')
                .map(built_in_stop_words)
                .collect::<Option<Vec<_>>>()
            {
                Some(built_in) => built_in.concat(),
                None => parse_stop_words(&lists.text(path, encoding)?),
            };
            lists.stop_words.extend(words);
        }
        Ok(lists)
    }

    /// Adds the lines of a dictionary. `name` is for warnings.
    pub fn add_dictionary(&mut self, name: &str, text: &str) {
        let Dictionary { words, unusable } = Dictionary::parse(text);
        self.dict.extend(words);
        self.warnings.extend(
            unusable
                .iter()
                .map(|(line, why)| format!("{name}:{line}: {why}")),
        );
    }

    fn text(&mut self, path: &Path, encoding: Option<&str>) -> Result<String> {
        let (text, repairs) =
            read_text(&Location::from(path), encoding).map_err(|error| match error {
                error @ cipin_corpus::Error::Unsuitable { .. } => Error::WordList(error),
                error => error.into(),
            })?;
        if repairs.invalid > 0 {
            self.warnings.push(format!(
                "{}: {} invalid byte sequences were replaced",
                path.display(),
                repairs.invalid
            ));
        }
        Ok(text)
    }
}
