//! One page that says what a corpus is about, and whether its count can be trusted.

mod charts;
mod survey;

use std::io::Write;

use cipin_mapreduce::{Location, Runner};
use cipin_text::{Kind, Settings, TermFilter};
use minijinja::Environment;
use minijinja::value::Serde;
use serde_json::{Value, json};

use self::survey::{Ranked, Survey};
use crate::output::new_file::NewFile;
use crate::output::wording::clip;
use crate::query::column::Column;
use crate::query::keywords::best_by_label;
use crate::query::labels::Labels;
use crate::{Error, Mismatch, Notice, NoticeGroup, Result, ResultFolder, grouped};

// With these limits, and with every text clipped, no corpus makes the page larger than 5 MB.
const LISTED_WORDS: usize = 20;
const TABLE_TERMS: usize = 3000;
const LABELS: usize = 60;
const LABEL_WORDS: usize = 12;
/// Of inputs, of fields, and of each kind of notice.
const LISTED_ITEMS: usize = 30;

/// Writes a self-contained HTML page about a result.
#[derive(Clone, Default)]
pub struct HtmlReport {
    /// It applies to the page's lists of terms, and not to its totals.
    pub filter: TermFilter,
    /// Replace an earlier file.
    pub overwrite: bool,
    /// Its threads and its `progress` are used.
    pub runner: Runner,
}

impl HtmlReport {
    /// Writes the page.
    pub fn write(&self, result: &ResultFolder, output: impl Into<Location>) -> Result {
        let mut file = NewFile::begin(&output.into(), self.overwrite)?;
        let page = self.page(result)?;
        let mut templates = Environment::new();
        templates.add_filter("grouped", grouped);
        // The name's ending turns escaping on.
        let html =
            templates.render_named_str("report.html", include_str!("report.html"), Serde(&page));
        file.write_all(html.map_err(Error::other)?.as_bytes())?;
        file.publish()
    }

    fn page(&self, result: &ResultFolder) -> Result<Value> {
        let Self { filter, runner, .. } = self;
        let (manifest, content_words) = (result.manifest(), result.content_words()?);
        let is_listed = |term: &str| filter.keeps(term) && content_words.contains(term);
        let survey = Survey::take(result, filter, is_listed, runner)?;
        let notices = &manifest.notices;
        let group = |NoticeGroup {
                         verb,
                         noun,
                         total,
                         listed,
                     }| {
            let listed: Vec<_> = listed
                .iter()
                .take(LISTED_ITEMS)
                .map(|notice| clip(&shortened(notice), 300))
                .collect();
            json!({"what": verb, "noun": noun, "total": total, "listed": listed})
        };
        let input = |input: &crate::InputSummary| {
            let found: Vec<_> = input
                .formats
                .keys()
                .chain(input.encodings.keys())
                .cloned()
                .collect();
            json!({"path": clip(short_path(&input.path), 200), "files": input.files, "documents": input.documents, "found": found.join(", ")})
        };
        let name = manifest
            .inputs
            .first()
            .map_or("", |input| input.path.trim_end_matches('/'));
        let rows: Vec<_> = survey
            .table
            .iter()
            .map(|row| {
                let samples: Vec<_> = row
                    .samples
                    .iter()
                    .map(|sample| &survey.titles[sample])
                    .collect();
                json!([
                    clip(&row.term, 60),
                    row.counts.iter().sum::<u64>(),
                    row.df,
                    row.counts[0],
                    row.counts[1],
                    content_words.contains(&row.term),
                    samples
                ])
            })
            .collect();
        Ok(json!({
            "name": clip(name.rsplit('/').next().unwrap_or(name), 80),
            "version": env!("CARGO_PKG_VERSION"),
            "subset": clip(&manifest.subset.join(" and "), 300),
        "documents": manifest.documents,
            "empty": manifest.empty_documents,
            "count": manifest.count(),
            "distinct": manifest.terms,
            "inputs": manifest.inputs.iter().take(LISTED_ITEMS).map(input).collect::<Vec<_>>(),
            "input_count": manifest.inputs.len(),
            "invalid": notices.invalid_sequences,
            "notices": notices.groups().map(group),
            "analyzer": describe(manifest.settings(), &manifest.analyzer.version),
            "fields": manifest.fields.iter().take(LISTED_ITEMS).collect::<Vec<_>>(),
            "title_words": bars(&survey.title_words),
            "body_words": bars(&survey.body_words),
            "typical_words": bars(&survey.typical_words),
            "labels": self.labels(result, is_listed)?,
            "ranks": charts::ranks(&survey.terms_by_count),
            "lengths": charts::lengths(&survey.documents_by_length),
            "survivors": charts::survivors(&survey.terms_by_df),
            // In a script element, only `<` can begin markup.
            "rows": Value::from(rows).to_string().replace('<', "\\u003c"),
            "row_count": survey.table.len(),
            "style": include_str!("report.css"),
            "script": include_str!("report.js"),
        }))
    }

    fn labels(
        &self,
        result: &ResultFolder,
        is_listed: impl Fn(&str) -> bool + Sync,
    ) -> Result<Value> {
        let labels = match Labels::read(result, Column::Label) {
            Err(Error::Incompatible(Mismatch::ManyLabels(_))) => {
                return Ok(json!({"too_many": true}));
            }
            labels => labels?,
        };
        let mut largest: Vec<_> = (0..labels.names.len()).collect();
        largest.sort_by_key(|&label| std::cmp::Reverse(labels.sizes[label].df));
        if labels.names.is_empty() {
            return Ok(Value::Null);
        }
        let best = best_by_label(result, &labels, LABEL_WORDS, &self.runner, |_| &is_listed)?;
        let label = |&label: &usize| {
            let words: Vec<_> = best[label]
                .iter()
                .map(|contrast| clip(&contrast.keyword.term, 30))
                .collect();
            json!({"name": clip(&labels.names[label], 60), "documents": labels.sizes[label].df, "words": words})
        };
        Ok(
            json!({"total": labels.names.len(), "listed": largest.iter().take(LABELS).map(label).collect::<Vec<_>>()}),
        )
    }
}

/// The last two parts of a path, which are the ones that tell files apart.
fn short_path(path: &str) -> &str {
    path.rmatch_indices('/')
        .nth(1)
        .map_or(path, |(slash, _)| &path[slash + 1..])
}

/// The page is for sending on, so it does not show where on the disk the files are.
fn shortened(notice: &Notice) -> String {
    notice
        .to_string()
        .replace(notice.file(), short_path(notice.file()))
}

/// Each word with its count, and its score as a percentage of the first's.
fn bars(words: &[Ranked]) -> Vec<Value> {
    words.iter().map(|word| json!({"term": clip(&word.term, 30), "count": word.count, "width": (100.0 * word.score / words[0].score).round()})).collect()
}

fn describe(settings: &Settings, version: &str) -> Vec<String> {
    let Settings {
        name,
        hmm,
        keep_case,
        simplify,
        stem,
        min_length,
        max_length,
        tags,
        ngram,
        dict,
        stop_words,
        keep_markup,
        emoji,
        drop,
        remove,
        lexicon,
        synonyms,
        r#match,
    } = settings;
    let kinds: Vec<_> = drop.iter().map(ToString::to_string).collect();
    let parts = [
        Some(format!("{name}, version {version}")),
        (*name == Kind::Jieba && !hmm).then(|| "no HMM".into()),
        Some(
            if *keep_case {
                "width folded, case kept"
            } else {
                "width and case folded"
            }
            .into(),
        ),
        simplify.then(|| "simplified".into()),
        stem.as_ref().map(|language| format!("{language} stems")),
        (!dict.is_empty()).then(|| format!("{} user words", dict.len())),
        Some(if stop_words.is_empty() {
            "no stop word dropped".into()
        } else {
            format!("{} stop words dropped", stop_words.len())
        }),
        Some(
            if *keep_markup {
                "markup read as text"
            } else {
                "HTML tags dropped, stickers and mentions kept whole"
            }
            .into(),
        ),
        emoji.then(|| "emoji counted".into()),
        (!kinds.is_empty()).then(|| format!("{} dropped", kinds.join(", "))),
        (!remove.is_empty()).then(|| format!("matches of {} removed", remove.join(" and "))),
        (!lexicon.is_empty())
            .then(|| format!("{} lexicon entries, matched {match}", lexicon.len())),
        (!synonyms.is_empty()).then(|| format!("{} groups of synonyms", synonyms.len())),
        (*min_length > 1).then(|| format!("words of at least {min_length} characters")),
        max_length.map(|most| format!("words of at most {most} characters")),
        (!tags.is_empty()).then(|| format!("tags {}", tags.join(", "))),
        (ngram.1 > 1).then(|| format!("n-grams of {} to {} words", ngram.0, ngram.1)),
    ];
    parts
        .into_iter()
        .flatten()
        .map(|part| clip(&part, 200))
        .collect()
}
