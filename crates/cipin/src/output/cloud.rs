//! A result's word cloud.

use std::io::Write;

use cipin_mapreduce::Location;
use cipin_text::{ContentWords, is_emoji};

use super::chart::cloud;
use super::new_file::NewFile;
use crate::{Mismatch, Result, ResultFolder, Top, Usage};

/// More could not be read on a slide.
const MOST_WORDS: usize = 1000;

/// A cloud of the highest content words and emoji, each as large as what it is ranked by. It is the same each time.
#[derive(Clone, Debug)]
pub struct Cloud(pub Top);

impl Default for Cloud {
    fn default() -> Self {
        Self(Top {
            n: 150,
            ..Top::default()
        })
    }
}

impl Cloud {
    pub(crate) const TITLE: &str = "词云 Word cloud";

    pub(crate) fn shows(content_words: &ContentWords, term: &str) -> bool {
        content_words.contains(term) || is_emoji(term)
    }

    /// The picture, as SVG that needs no font of its own.
    pub fn svg(&self, result: &ResultFolder) -> Result<String> {
        if self.0.n > MOST_WORDS {
            return Err(Usage::LargeCloud(MOST_WORDS).into());
        }
        let content_words = result.content_words()?;
        let ranked = self
            .0
            .among(result, &|term| Self::shows(&content_words, term))?;
        if ranked.is_empty() {
            return Err(Mismatch::NoContentWords.into());
        }
        let words: Vec<_> = ranked
            .iter()
            .map(|(score, row)| (row.term.as_str(), *score))
            .collect();
        Ok(cloud(&words, Self::TITLE))
    }

    /// Writes the picture to an `.svg` file, and returns it.
    pub fn write(
        &self,
        result: &ResultFolder,
        output: impl Into<Location>,
        overwrite: bool,
    ) -> Result<String> {
        let output = output.into();
        if super::extension(&output) != "svg" {
            return Err(Usage::NotSvg(output).into());
        }
        let mut file = NewFile::begin(&output, overwrite)?;
        let svg = self.svg(result)?;
        file.write_all(svg.as_bytes())?;
        file.publish()?;
        Ok(svg)
    }
}
