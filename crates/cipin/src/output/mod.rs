//! Files for other programs and for people.

pub(crate) mod chart;
pub(crate) mod cloud;
pub(crate) mod export;
pub(crate) mod matrix;
pub(crate) mod new_file;
pub(crate) mod report;
pub(crate) mod separated;
pub(crate) mod sheet;
pub(crate) mod summary;
mod table;
pub(crate) mod wording;

/// An output's extension, which chooses its format, in lower case.
fn extension(output: &crate::Location) -> String {
    let extension = output.path().extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}
