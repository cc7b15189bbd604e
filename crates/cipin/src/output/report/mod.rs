//! One page that says what a corpus is about, and whether its count can be trusted.
//!
//! Every list on it is bounded and every text clipped. The vocabulary then gets whatever room is left.

mod figure;
mod groups;
mod language;
mod methods;
mod samples;
mod shape;
mod survey;
mod time;
mod vocabulary;

use std::io::Write;

use cipin_corpus::Options;
use cipin_mapreduce::{Location, Runner};
use cipin_text::TermFilter;
use minijinja::Environment;
use minijinja::value::Serde;
use serde_json::{Value, json};

pub use self::language::Language;
use self::language::{Both, both};
use self::survey::{Survey, WordList};
use self::time::Timeline;
use self::vocabulary::Vocabulary;
use crate::output::chart::cloud;
use crate::output::new_file::NewFile;
use crate::output::wording::clip;
use crate::{
    Cloud, Error, InputSummary, Manifest, Notice, NoticeGroup, Result, ResultFolder, grouped,
};

/// Mail takes a file of this size.
const MOST_BYTES: usize = 4_950_000;

/// Of inputs, and of each kind of notice.
const LISTED_ITEMS: usize = 30;

const SHOWN_FIELDS: usize = 8;

/// Writes a self-contained HTML page about a result.
#[derive(Clone, Default)]
pub struct HtmlReport {
    /// It applies to the page's lists of terms, and not to its totals.
    pub filter: TermFilter,
    /// The column whose values are compared, in place of the label.
    pub by: Option<String>,
    /// Without one, the page follows the browser's language, and has a switch.
    pub lang: Option<Language>,
    /// Replace an earlier file.
    pub overwrite: bool,
    /// Its threads and its `progress` are used.
    pub runner: Runner,
}

impl HtmlReport {
    /// Writes the page.
    pub fn write(&self, result: &ResultFolder, output: impl Into<Location>) -> Result {
        let mut file = NewFile::begin(&output.into(), self.overwrite)?;
        let (mut page, mut vocabulary) = self.page(result)?;
        vocabulary.shrink_to(MOST_BYTES.saturating_sub(render(&page)?.len()));
        page["groups_of_terms"] = for_script(&vocabulary.to_json()).into();
        page["least"] = vocabulary.least().into();
        file.write_all(render(&page)?.as_bytes())?;
        file.publish()
    }

    fn page(&self, result: &ResultFolder) -> Result<(Value, Vocabulary)> {
        let Self { filter, runner, .. } = self;
        let (manifest, content_words) = (result.manifest(), result.content_words()?);
        let is_listed = &|term: &str| filter.keeps(term) && content_words.contains(term);
        let groups = groups::section(result, self.by.as_deref(), is_listed, runner)?;
        let fields: Vec<_> = (0..manifest.fields.len())
            .filter(|&field| manifest.fields[field].count > 0)
            .take(SHOWN_FIELDS)
            .collect();
        let survey = Survey::take(result, &fields, filter, &content_words, runner)?;
        let timeline = Timeline::of(result)?;

        let names: Vec<_> = fields
            .iter()
            .map(|&field| field_name(&manifest.fields[field].name))
            .collect();
        let sampled: Vec<_> = survey
            .sampled
            .into_sorted()
            .map(|(_, term, ())| term)
            .collect();
        let titles = fields
            .contains(&Options::TITLE)
            .then(|| samples::titles(result, &sampled, runner))
            .transpose()?;
        let cloud_words: Vec<_> = survey.cloud.into_sorted().collect();
        let cloud_words: Vec<_> = cloud_words
            .iter()
            .map(|(count, term, ())| (term.as_str(), *count))
            .collect();
        let name = manifest
            .inputs
            .first()
            .map_or("", |input| input.path.trim_end_matches(SEPARATORS));
        let page = json!({
            "lang": self.lang,
            "name": clip(name.rsplit(SEPARATORS).next().unwrap_or(name), 80),
            "version": env!("CARGO_PKG_VERSION"),
            "documents": manifest.documents,
            "empty": manifest.empty_documents,
            "count": manifest.count(),
            "distinct": manifest.terms,
            "subset": methods::subset(manifest),
            "filtering": methods::filtering(filter),
            "verdict": methods::reading(manifest),
            "methods": methods::paragraph(manifest, filter),
            "reading": reading(manifest),
            "cloud": (!cloud_words.is_empty()).then(|| cloud(&cloud_words, Cloud::TITLE)),
            "fields": Vec::from_iter(names.iter().zip(survey.by_field).map(|(name, words)| json!({"name": name, "words": bars(words)}))),
            "typical_of_titles": bars(survey.typical_of_titles),
            "time": timeline.as_ref().map(|timeline| timeline.section(result, is_listed, runner)).transpose()?,
            "categories": time::categories(result, timeline.as_ref(), runner)?,
            "groups": groups,
            "ranks": shape::ranks(&survey.terms_by_count)?,
            "lengths": shape::lengths(&survey.documents_by_length)?,
            "survivors": shape::survivors(&survey.terms_by_df)?,
            "has_titles": titles.is_some(),
            "lookup": for_script(&json!({"spelling": vocabulary::spelling(result)?, "titles": titles})),
            "groups_of_terms": "",
            "least": u64::MAX,
            "style": include_str!("report.css"),
            "script": concat!(include_str!("page.js"), include_str!("terms.js")),
        });
        Ok((page, survey.vocabulary))
    }
}

fn render(page: &Value) -> Result<String> {
    let mut templates = Environment::new();
    templates.add_filter("grouped", grouped);
    // The name's ending turns escaping on.
    templates
        .render_named_str("report.html", include_str!("report.html"), Serde(page))
        .map_err(Error::other)
}

/// In a script element, only `<` can begin markup.
fn for_script(value: &Value) -> String {
    value.to_string().replace('<', "\\u003c")
}

fn field_name(name: &str) -> Both {
    match name {
        "title" => both("Title", "标题"),
        "body" => both("Body", "正文"),
        _ => both(name, name),
    }
}

/// Each word with its count, and its score as a percentage of the first's.
fn bars(words: WordList) -> Vec<Value> {
    let words: Vec<_> = words.into_sorted().collect();
    words.iter().map(|(score, term, count)| json!({"term": clip(term, 30), "count": count, "width": (100.0 * score.0 / words[0].0.0).round()})).collect()
}

fn reading(manifest: &Manifest) -> Value {
    let input = |input: &InputSummary| {
        let found: Vec<_> = input
            .formats
            .keys()
            .chain(input.encodings.keys())
            .cloned()
            .collect();
        json!({"path": clip(short_path(&input.path), 200), "files": input.files, "documents": input.documents, "found": found.join(", ")})
    };
    // The page is for sending on, so it does not show where on the disk the files are.
    let shortened = |notice: &Notice| {
        clip(
            &notice
                .to_string()
                .replace(notice.file(), short_path(notice.file())),
            300,
        )
    };
    let group = |group: &NoticeGroup| json!({"what": methods::notices(group), "total": group.total, "listed": Vec::from_iter(group.listed.iter().take(LISTED_ITEMS).map(shortened))});
    json!({
        "inputs": Vec::from_iter(manifest.inputs.iter().take(LISTED_ITEMS).map(input)),
        "input_count": manifest.inputs.len(),
        "notices": Vec::from_iter(manifest.notices.groups().iter().filter(|group| group.total > 0).map(group)),
    })
}

/// A result may have been counted on another system.
const SEPARATORS: [char; 2] = ['/', '\\'];

/// The last two parts of a path, which are the ones that tell files apart.
fn short_path(path: &str) -> &str {
    path.rmatch_indices(SEPARATORS)
        .nth(1)
        .map_or(path, |(slash, _)| &path[slash + 1..])
}
