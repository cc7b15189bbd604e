//! What every document gets once its format has filled it: the parts of its file's path, and its date in one form.

use std::fmt::Write;

use super::date::Date;
use crate::{Document, Findings, Reader};

/// `path` are the names and values of the path's parts.
pub(crate) fn complete(
    document: &mut Document,
    path: &[(String, String)],
    reader: &Reader,
    findings: &mut Findings,
) {
    for (name, value) in path {
        let kept = reader.kept.iter().position(|kept| kept == name);
        let cell = match (&**name, kept) {
            ("id", _) => &mut document.id,
            ("label", _) => &mut document.label,
            (_, Some(place)) if name != "date" => &mut document.kept[place],
            _ => &mut document.date,
        };
        cell.clone_from(value);
        if reader.options.date.as_ref() == Some(name) {
            document.date.clone_from(value);
        }
    }
    if document.date.is_empty() {
        return;
    }
    let date = Date::read(&document.date, reader.timezone);
    if date.is_none() {
        findings.unread_dates += 1;
        findings
            .unread_date
            .get_or_insert_with(|| document.date.chars().take(40).collect());
    }
    document.date.clear();
    if let Some(date) = date {
        findings.has_instants |= date.is_instant;
        let _ = write!(document.date, "{date}");
    }
}
