//! Paths such as `reports/*.pdf`. The shells of Windows leave them for the program to expand, and Python has no shell.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use glob::MatchOptions;

/// Replaces each local path that has `*` or `?` by the paths that fit it, in order, as a Unix shell would.
///
/// A path that exists stays as it is. So does one that nothing fits, so that opening it gives the usual error.
pub fn expand_wildcards(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let expand = |path: PathBuf| matches(&path).unwrap_or_else(|| vec![path]);
    paths.into_iter().flat_map(expand).collect()
}

fn matches(path: &Path) -> Option<Vec<PathBuf>> {
    let pattern = path
        .to_str()
        .filter(|text| text.contains(['*', '?']) && !path.exists())?;
    let options = MatchOptions {
        case_sensitive: !cfg!(windows),
        ..MatchOptions::new()
    };
    // Brackets are far more often in a name, as in `[2020]年报`, than a class of characters.
    let found = glob::glob_with(&pattern.replace('[', "[[]"), options).ok()?;
    // A folder that cannot be listed is kept, so that reading it fails and no file is lost in silence.
    let found = found.map(|entry| entry.unwrap_or_else(|error| error.path().into()));
    // A wildcard fits no name that begins with a dot, such as Jupyter's folder of copies.
    let is_hidden = |name: &OsStr| {
        name.as_encoded_bytes().starts_with(b".") && !path.iter().any(|own| own == name)
    };
    let mut found: Vec<_> = found.filter(|found| !found.iter().any(is_hidden)).collect();
    // `**` gives a folder and then what it holds, which would be read twice.
    found.sort();
    found.dedup_by(|later, folder| later.starts_with(folder));
    (!found.is_empty()).then_some(found)
}
