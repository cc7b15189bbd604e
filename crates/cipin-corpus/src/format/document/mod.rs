//! Files that are one document, with markup around its words.

pub(crate) mod html;
pub(crate) mod markdown;
pub(crate) mod subtitles;

/// What a reader would see of a document.
#[derive(Default)]
pub(crate) struct Visible {
    pub title: String,
    pub body: String,
}
