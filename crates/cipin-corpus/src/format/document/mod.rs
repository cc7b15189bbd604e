//! Files that are one document, with markup or a layout around its words.

pub(crate) mod html;
pub(crate) mod markdown;
#[cfg(feature = "word")]
mod office;
#[cfg(feature = "pdf")]
mod pdf;
pub(crate) mod subtitles;

use crate::{Findings, Format, Problem};

/// The most bytes that a PDF or Word file may have, or unpack to.
pub(crate) const LARGEST_FILE: usize = 512 << 20;

/// What a reader would see of a document.
#[derive(Default)]
pub(crate) struct Visible {
    pub title: String,
    pub body: String,
}

/// What a library makes of a file that is not text.
#[cfg_attr(not(feature = "pdf"), expect(dead_code))]
pub(crate) enum Extracted {
    Body(String, Findings),
    /// The file is sound but has nothing to count. This says what it is instead.
    Nothing(&'static str),
}

/// Extracts the text of a file. It is told whether to keep the lines as they are.
type Extractor = fn(Vec<u8>, bool) -> Result<Extracted, Problem>;

/// The extractor of a format, if the crate was built with its feature.
pub(crate) fn extractor(format: Format) -> Option<Extractor> {
    match format {
        #[cfg(feature = "pdf")]
        Format::Pdf => Some(pdf::read),
        #[cfg(feature = "word")]
        Format::Docx => Some(|bytes, _| office::read(bytes, office_oxide::DocumentFormat::Docx)),
        #[cfg(feature = "word")]
        Format::Doc => Some(|bytes, _| office::read(bytes, office_oxide::DocumentFormat::Doc)),
        #[cfg(feature = "word")]
        Format::Pptx => Some(|bytes, _| office::read(bytes, office_oxide::DocumentFormat::Pptx)),
        _ => None,
    }
}
