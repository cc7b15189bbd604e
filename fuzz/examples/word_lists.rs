#![no_main]

use cipin_text::{
    Analyzer, Dictionary, LexiconWord, ListKind, Settings, WordList, parse_stop_words,
};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, plain) = (String::from_utf8_lossy(bytes), Analyzer::default());
    for (kind, is_table) in [
        (ListKind::Lexicon, false),
        (ListKind::Lexicon, true),
        (ListKind::Synonyms, true),
    ] {
        let entries =
            WordList::parse(&text, kind, is_table).map_or(Vec::new(), |list| list.entries);
        let lexicon = entries
            .into_iter()
            .map(|entry| LexiconWord {
                word: entry.word,
                category: entry.category,
            })
            .collect();
        cipin_fuzz::cut(
            &text,
            Settings {
                lexicon,
                emoji: is_table,
                ..Settings::default()
            },
        );
    }
    let mut dict = Dictionary::parse(&text).words;
    // A Han word would load a whole dictionary for each input.
    dict.retain(|entry| {
        !plain
            .normalize(&entry.word)
            .chars()
            .all(|c| matches!(c, '\u{3400}'..='\u{9fff}'))
    });
    cipin_fuzz::cut(
        &text,
        Settings {
            dict,
            ..Settings::default()
        },
    );
    cipin_fuzz::cut(
        &text,
        Settings {
            stop_words: parse_stop_words(&text),
            ngram: (1, 2),
            ..Settings::default()
        },
    );
});
