#![no_main]

use cipin_text::{Analyzer, Dictionary, Settings, parse_stop_words};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, plain) = (String::from_utf8_lossy(bytes), Analyzer::default());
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
