//! Unicode's tables, HTML's entities, OpenCC, the stemmers and jieba's dictionary decide what the terms are. If an
//! update of one changes a digest here, stored results would mean something else: raise `Settings::version` with it.

use cipin_text::{Analyzer, Kind, Settings, built_in_stop_words};

/// Every character alone, and between letters, digits and Han characters.
fn every_character() -> String {
    let in_use = ('\0'..='\u{33fff}').chain('\u{e0000}'..='\u{e01ef}');
    in_use
        .map(|c| format!("{c} a{c}b 1{c}2 中{c}国\n"))
        .collect()
}

fn digest(settings: Settings, text: &str) -> u32 {
    let settings = Settings {
        keep_markup: true,
        ..settings
    };
    assert_eq!(settings.version(), "1 (jieba-rs 0.12.1)");
    crc32fast::hash(
        Analyzer::new(settings)
            .unwrap()
            .terms(text)
            .unwrap()
            .join("\n")
            .as_bytes(),
    )
}

#[test]
fn the_terms_of_version_1_stay_as_they_are() {
    let characters = every_character();
    let mut entities: Vec<_> = htmlize::ENTITIES
        .keys()
        .map(|name| format!("a{}b\n", name.escape_ascii()))
        .collect();
    entities.sort();
    let english = built_in_stop_words("en").unwrap().join(" ")
        + " generously relational ponies skies dying agreed";
    let digests = [
        digest(Settings::default(), &characters),
        digest(
            Settings {
                name: Kind::Standard,
                simplify: true,
                ..Settings::default()
            },
            &characters,
        ),
        digest(
            Settings {
                name: Kind::Whitespace,
                ..Settings::default()
            },
            &entities.concat(),
        ),
        digest(
            Settings {
                stem: Some("english".into()),
                ..Settings::default()
            },
            &english,
        ),
        digest(
            Settings::default(),
            &stop_words::lookup("zh")
                .unwrap()
                .iter()
                .map(|word| word.trim())
                .collect::<String>(),
        ),
    ];
    assert_eq!(
        digests,
        [2603386265, 1637940531, 2927342474, 2568130625, 1311843654]
    );
}

#[test]
fn emoji_stay_as_they_are() {
    let analyzer = Analyzer::new(Settings {
        emoji: true,
        ..Settings::default()
    })
    .unwrap();
    let terms = analyzer.terms(&every_character()).unwrap();
    assert_eq!(crc32fast::hash(terms.join("\n").as_bytes()), 1348523578);
    assert_eq!(
        analyzer.terms("❤️❤ 1️⃣ ©️ ©").unwrap(),
        ["❤", "❤", "1\u{20e3}", "©️"]
    );
}
