//! Paths such as `reports/*.pdf`. The shells of Windows leave them for the program to expand, and Python has no shell.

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
    let is_hidden = |path: &PathBuf| {
        path.file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    let found: Vec<_> = found.filter(|path| !is_hidden(path)).collect();
    (!found.is_empty()).then_some(found)
}
