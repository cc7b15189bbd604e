//! WikiExtractor's records, which repeat the title as the first line of the text.

use crate::decode::lines;
use crate::format::{Cell, Value};
use crate::{Document, Options};

pub(crate) fn count_title_once(cells: &[Cell], document: &mut Document) {
    let names = cells
        .iter()
        .map(|cell| &*cell.name)
        .filter(|&name| name != "revid");
    if names.clone().count() != 4
        || !["id", "url", "title", "text"]
            .iter()
            .all(|own| names.clone().any(|name| name == *own))
    {
        return;
    }
    // Any crawler's JSON may have these four names, so there the URL must be a wiki's too.
    let is_wiki = |cell: &Cell| match cell.value {
        Value::Json(url) => url.get().contains("curid=") || url.get().contains("wiki"),
        _ => true,
    };
    if !cells.iter().filter(|cell| cell.name == "url").all(is_wiki) {
        return;
    }
    let [title, body] = [Options::TITLE, Options::BODY].map(|field| &document.fields[field]);
    let first_line = body.split(['\n', '\r']).next().unwrap_or_default();
    if first_line.trim_matches(lines::is_space) == title {
        let len = first_line.len();
        document.fields[Options::BODY].drain(..len);
    }
}
