//! Trying new words in the dictionary. One may always lose to its neighbours in the list, and would never be counted.
//!
//! The job cuts only the phrases that hold a word which its task has not yet seen win.

use std::sync::Arc;

use cipin_mapreduce::{Emitter, Job, Output, Recipe};
use cipin_text::{Analyzer, Kind, Settings, UserWord};
use cipin_writable::Text;
use cipin_writable::seq::Compression;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::NewWord;
use crate::Result;
use crate::neighbours::CutCorpus;
use crate::neighbours::passage::{Passages, UNRANKED};

const WINNERS: &str = "winners";

/// Each round fills the places of the last one's losers. After so many, the list stays a little short.
const ROUNDS: usize = 3;

/// The first `n` of `words` that are all counted when they are given as a user dictionary together.
pub(super) fn first_that_win(
    mut words: Vec<NewWord>,
    n: usize,
    corpus: &CutCorpus,
    ranked: &[(Text, u64)],
) -> Result<Vec<NewWord>> {
    // No other segmenter takes a dictionary.
    let rounds = if corpus.analyzer.settings().name == Kind::Jieba {
        ROUNDS
    } else {
        0
    };
    let mut len = n.min(words.len());
    for _ in 0..rounds {
        let tried = n.min(words.len());
        let mut has_won = try_words(&words[..tried], corpus, ranked)?.into_iter();
        len = has_won.clone().filter(|&won| won).count();
        words.retain(|_| has_won.next().unwrap_or(true));
        if len == n.min(words.len()) {
            break;
        }
    }
    words.truncate(len);
    Ok(words)
}

fn try_words(words: &[NewWord], corpus: &CutCorpus, ranked: &[(Text, u64)]) -> Result<Vec<bool>> {
    let Settings {
        hmm,
        keep_case,
        dict,
        lexicon,
        synonyms,
        r#match,
        ..
    } = corpus.analyzer.settings().clone();
    let new = words.iter().map(|new| UserWord {
        word: new.word.clone(),
        ..UserWord::default()
    });
    let settings = Settings {
        hmm,
        keep_case,
        dict: dict.into_iter().chain(new).collect(),
        lexicon,
        synonyms,
        r#match,
        ..Settings::default()
    };
    let ranks: HashMap<&str, u32> = ranked
        .iter()
        .map(|(word, _)| word.as_str())
        .zip(0..)
        .collect();
    let runs = words
        .iter()
        .map(|new| new.cut.iter().map(|term| ranks[term.as_str()]).collect())
        .collect();

    let runner = corpus.runner_for(ranked.len(), Analyzer::new(settings.clone())?.bytes())?;
    let step = corpus.run(
        &runner,
        RECIPE.job_for(&runner, (corpus.passages(ranked), Trial { settings, runs }))?,
    )?;
    let mut has_won = vec![false; words.len()];
    step.each_record(WINNERS, |place: u32, (): ()| has_won[place as usize] = true)?;
    Ok(has_won)
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Trial {
    /// Their dictionary has the new words.
    settings: Settings,
    /// The ranks of each new word's terms.
    runs: Vec<Vec<u32>>,
}

pub(crate) const RECIPE: Recipe<(Passages, Trial)> =
    Recipe::new("cipin try words", |(passages, Trial { settings, runs })| {
        let (mut cutter, words, runs) = (
            Analyzer::new(settings)?.cutter(),
            Arc::<[Text]>::from(passages.words()),
            Arc::new(runs),
        );
        // By the rank of their first term, the places of the words that have not won yet.
        let mut waiting = vec![Vec::new(); words.len()];
        runs.iter()
            .zip(0u32..)
            .for_each(|(run, place)| waiting[run[0] as usize].push(place));
        let winners = Output::sequence_file(WINNERS, Compression::None);

        let try_passage = move |passage: &[u32], out: &mut Emitter<u32, ()>| {
            let spell = |ranks: &[u32]| {
                ranks
                    .iter()
                    .map(|&rank| words[rank as usize].as_str())
                    .collect::<String>()
            };
            // A phrase with a rare word cannot be spelled.
            for phrase in passage
                .split(|&word| word > UNRANKED)
                .filter(|phrase| !phrase.contains(&UNRANKED))
            {
                for (at, &first) in phrase.iter().enumerate() {
                    let places = &mut waiting[first as usize];
                    for index in (0..places.len()).rev() {
                        let run = &runs[places[index] as usize];
                        if !phrase[at..].starts_with(run) {
                            continue;
                        }
                        let (word, mut has_won) = (spell(run), false);
                        let near = &phrase[at.saturating_sub(NEAR)..phrase.len().min(at + NEAR)];
                        cutter.cut(&spell(near), |terms| {
                            has_won |= terms.iter().any(|term| term == word)
                        })?;
                        if has_won {
                            out.emit(places.swap_remove(index), &())?;
                        }
                    }
                }
            }
            Ok(())
        };
        Ok(Job::read(passages)
            .map(try_passage)
            .reduce(move |place, _, task| Ok(task.to(&winners)?.write(place, &())?)))
    });

/// Words further off than this do not change a cut, and a text without punctuation is one long phrase.
const NEAR: usize = 20;
