//! How text is cut into terms.

use std::path::PathBuf;

use cipin::text::{Analyzer, Kind, ListKind, Match, Settings, TermFilter, TermKind};
use cipin::{ListSource, Result, ResultFolder, WordLists};
use clap::Args;

use super::named;

#[derive(Args)]
pub struct FilterArgs {
    /// Drop stop words: zh, en, or a file; may be repeated
    #[arg(long, value_name = "zh|en|FILE")]
    stop_words: Vec<PathBuf>,
    /// Drop words of fewer characters
    #[arg(long, value_name = "N", default_value_t = 1, hide_default_value = true)]
    min_length: usize,
    /// Drop words of these kinds
    #[arg(long, value_name = "KIND,KIND", value_delimiter = ',', value_parser = named::<TermKind>(TermKind::NAMES))]
    drop: Vec<TermKind>,
    /// The encoding of the word lists, if it is not found by itself
    #[arg(long, value_name = "NAME")]
    list_encoding: Option<String>,
}

impl FilterArgs {
    pub fn resolve(&self, result: &ResultFolder) -> Result<TermFilter> {
        let lists = self.word_lists([])?;
        Ok(result
            .filter(&lists.stop_words, self.min_length)?
            .dropping(&self.drop))
    }

    /// The stop lists, and some others.
    fn word_lists<const N: usize>(&self, others: [(ListKind, &[PathBuf]); N]) -> Result<WordLists> {
        let mut lists = WordLists::default();
        for (kind, paths) in others
            .into_iter()
            .chain([(ListKind::StopWords, &self.stop_words[..])])
        {
            lists.add(
                kind,
                &cipin::expand_wildcards(paths.to_vec()),
                self.list_encoding.as_deref(),
            )?;
        }
        lists.warnings.iter().for_each(crate::warn);
        Ok(lists)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Terms")]
pub struct AnalyzerArgs {
    /// How to find words
    #[arg(long, value_name = "NAME", default_value = "jieba")]
    #[arg(value_parser = named::<Kind>(&["jieba", "standard", "whitespace", "tagged"]))]
    analyzer: Kind,
    /// Words to count wherever they occur, perhaps with categories; may be repeated
    #[arg(long, value_name = "FILE")]
    lexicon: Vec<PathBuf>,
    /// Each line's words count as its first; may be repeated
    #[arg(long, value_name = "FILE")]
    synonyms: Vec<PathBuf>,
    /// Where those words match: anywhere if they have three characters, always anywhere, or only as whole words
    #[arg(long, value_name = "HOW", default_value = "auto", value_parser = named::<Match>(Match::NAMES))]
    r#match: Match,
    /// Words for jieba's dictionary, which lose to a better cut; may be repeated
    #[arg(long, value_name = "FILE")]
    dict: Vec<PathBuf>,
    /// Take the matches of a regular expression out of the text; may be repeated
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    remove: Vec<String>,
    /// Count each emoji as a term
    #[arg(long)]
    emoji: bool,
    /// Read HTML tags, [stickers] and @mentions as any other text
    #[arg(long)]
    keep_markup: bool,
    #[command(flatten)]
    filter: FilterArgs,
    /// Drop words of more characters
    #[arg(long, value_name = "N")]
    max_length: Option<usize>,
    /// Keep only these parts of speech; n includes nr and ns, and =n does not
    #[arg(long, value_name = "n,v", value_delimiter = ',')]
    tags: Vec<String>,
    /// Turn Traditional characters into Simplified ones
    #[arg(long)]
    simplify: bool,
    /// Reduce words to their stems, as in --stem english
    #[arg(long, value_name = "LANGUAGE")]
    stem: Option<String>,
    /// Count runs of so many adjacent words, as in 1-2
    #[arg(long, value_name = "MIN-MAX", value_parser = range, default_value = "1-1", hide_default_value = true)]
    ngram: (usize, usize),
    /// Do not fold letter case
    #[arg(long)]
    keep_case: bool,
    /// Do not guess words that are missing from jieba's dictionary
    #[arg(long)]
    no_hmm: bool,
}

impl AnalyzerArgs {
    /// The lexicons and synonyms. If one were counted as input, every word in it would seem to occur.
    pub fn list_files(&self) -> Vec<PathBuf> {
        cipin::expand_wildcards(self.lexicon.iter().chain(&self.synonyms).cloned())
    }

    /// The analyzer, and where the entries of its lists came from.
    pub fn resolve(self) -> Result<(Analyzer, Vec<ListSource>)> {
        let lists = [
            (ListKind::Lexicon, &self.lexicon[..]),
            (ListKind::Synonyms, &self.synonyms),
            (ListKind::Dict, &self.dict),
        ];
        let lists = self.filter.word_lists(lists)?;
        let sources = lists.sources.clone();
        let Self {
            analyzer: name,
            max_length,
            tags,
            simplify,
            stem,
            ngram,
            keep_case,
            keep_markup,
            emoji,
            remove,
            r#match,
            ..
        } = self;
        let (hmm, min_length, drop) = (!self.no_hmm, self.filter.min_length, self.filter.drop);
        let settings = Settings {
            name,
            hmm,
            keep_case,
            simplify,
            stem,
            min_length,
            max_length,
            tags,
            ngram,
            keep_markup,
            emoji,
            drop,
            remove,
            r#match,
            ..lists.into_settings()
        };
        Ok((Analyzer::new(settings)?, sources))
    }
}

fn range(text: &str) -> Result<(usize, usize), &'static str> {
    let (low, high) = text.split_once(['-', ',']).unwrap_or((text, text));
    low.parse()
        .ok()
        .zip(high.parse().ok())
        .ok_or("two numbers are needed, as in 1-2")
}
