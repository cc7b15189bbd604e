//! A table's columns of words or categories, and the terms that each adds up.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Table;
use crate::{Absence, Lookup, Mismatch, Result, ResultFolder, Usage};

/// The column of the words that have no category, in a lexicon where others do.
const NO_CATEGORY: &str = "(no category)";

pub(super) struct Measures {
    pub names: Vec<String>,
    /// Sorted, each with the columns that it adds to.
    pub terms: Vec<(String, Vec<usize>)>,
    pub dropped: Vec<String>,
}

/// Each column's name beside one of its terms. A column without terms is there once, with none.
type Pairs = Vec<(String, Option<String>)>;

impl Measures {
    pub fn new(table: &Table, result: &ResultFolder) -> Result<Self> {
        let mut dropped = Vec::new();
        let pairs = match &table.words[..] {
            [] => of_lexicon(result, table.each_word, &mut dropped)?,
            words => of_words(result, words)?,
        };
        let (mut names, mut places, mut terms) =
            (Vec::new(), HashMap::default(), BTreeMap::<_, Vec<_>>::new());
        for (name, term) in pairs {
            let place = *places.entry(name).or_insert_with_key(|name| {
                names.push(name.clone());
                names.len() - 1
            });
            if let Some(columns) = term
                .map(|term| terms.entry(term).or_default())
                .filter(|columns| !columns.contains(&place))
            {
                columns.push(place);
            }
        }
        Ok(Self {
            names,
            terms: terms.into_iter().collect(),
            dropped,
        })
    }
}

fn of_lexicon(result: &ResultFolder, each_word: bool, dropped: &mut Vec<String>) -> Result<Pairs> {
    let settings = result.manifest().settings();
    if settings.lexicon.is_empty() {
        return Err(Usage::NoWords.into());
    }
    let by_word = each_word
        || settings
            .lexicon
            .iter()
            .all(|entry| entry.category.is_none());
    let words: Vec<_> = settings
        .lexicon
        .iter()
        .map(|entry| entry.word.as_str())
        .collect();
    let (speller, mut pairs) = (result.speller()?, Pairs::new());
    let absences = if settings.keeps_every_word() {
        vec![Absence::Unseen; words.len()]
    } else {
        Lookup(result).absences(&words)?
    };
    for (entry, absence) in settings.lexicon.iter().zip(absences) {
        let name = if by_word {
            &entry.word
        } else {
            entry.category.as_deref().unwrap_or(NO_CATEGORY)
        };
        match absence {
            Absence::Dropped => dropped.push(entry.word.clone()),
            _ => pairs.push((name.into(), Some(speller.counts_as(&entry.word)))),
        }
    }
    Ok(pairs)
}

fn of_words(result: &ResultFolder, words: &[String]) -> Result<Pairs> {
    let (lookup, mut pairs, mut unseen) = (Lookup(result), Pairs::new(), Vec::new());
    for (word, terms) in words.iter().zip(lookup.terms(words)?) {
        if terms.is_empty() {
            let parts = word.split('*').filter(|part| !part.is_empty());
            unseen.extend(parts.map(|part| (part, part == word)));
        }
        pairs.push((word.clone(), None));
        pairs.extend(
            terms
                .into_iter()
                .map(|found| (word.clone(), Some(found.term))),
        );
    }
    // A column of zeros would say that the word is not in the text.
    let absences = lookup.absences(&Vec::from_iter(unseen.iter().map(|&(word, _)| word)))?;
    for ((word, is_whole), absence) in unseen.into_iter().zip(absences) {
        match absence {
            Absence::CutApart(terms) => {
                return Err(Mismatch::CutApart(word.to_string(), terms.join(" / ")).into());
            }
            Absence::Dropped if is_whole => return Err(Mismatch::Dropped(word.to_string()).into()),
            Absence::Dropped | Absence::Unseen => {}
        }
    }
    Ok(pairs)
}
