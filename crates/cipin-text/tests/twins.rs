//! The fast paths, against plain ways to the same answers.

use cipin_text::{Analyzer, Dictionary, Error, Kind, MAX_WORD_BYTES, Settings, UserWord};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use unicode_segmentation::UnicodeSegmentation;

fn text_of(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..40).prop_map(|pieces| pieces.concat())
}

fn analyzer(name: Kind, ngram: (usize, usize)) -> Analyzer {
    Analyzer::new(Settings {
        name,
        ngram,
        ..Settings::default()
    })
    .unwrap()
}

/// Text on which jieba needs no mending.
const PLAIN: &[&str] = &[
    "我们",
    "中",
    "出",
    "了",
    "一个",
    "北京",
    "大学生",
    "杭研",
    "的",
    "龘",
    "𦡦",
    "䶮",
    "，",
    "。",
    "、",
    "《",
    "！",
    " ",
    "(",
    "-",
    "%",
    ".",
    "2020",
    "35",
    "xyz",
    "〇",
    "—",
];

const WILD: &[&str] = &[
    "熊猫",
    "T恤",
    "大S",
    "SIM卡",
    "CD",
    "1",
    "号店",
    "Ａ",
    "股",
    "，",
    "１２",
    "，５００",
    "é",
    "\u{301}",
    "ｶﾞ",
    "&amp;",
    "&#x",
    "&#0;",
    ";",
    "http://",
    "@",
    "a.cn",
    "/n",
    "/",
    "[",
    "]",
    "{",
    "}",
    "c++",
    " ",
    "\n",
    "\0",
    "\u{e40c}",
    "’",
    "İ",
    "ﷺ",
    "😀",
    "經濟",
    "ing",
    "々",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn words_of_other_scripts_do_not_change_jiebas_cut(text in text_of(PLAIN), hmm: bool) {
        // Without the HMM, jieba does not join ASCII across `.`, `-` and `%`.
        let text = if hmm { text } else { text.replace(['.', '-', '%'], "") };
        let jieba = jieba_rs::Jieba::new();
        let tokens = jieba.cut(&text, hmm).into_iter().map(|token| token.word);
        // jieba leaves symbols on a rare character, where it takes the run for ASCII.
        let words: Vec<_> = tokens.map(|word| if word.is_ascii() { word } else { word.trim_matches(['.', '-', '%']) }).collect();
        prop_assume!(words.iter().all(|word| word.is_ascii() || !word.contains(['.', '-', '%'])));
        let expected: Vec<_> = words.into_iter().filter(|word| word.chars().any(char::is_alphanumeric)).collect();
        let analyzer = Analyzer::new(Settings { hmm, ..Settings::default() }).unwrap();
        prop_assert_eq!(analyzer.terms(&text).unwrap(), expected);
    }

    #[test]
    fn standard_is_unicode_words(text in text_of(PLAIN)) {
        // Unicode joins any digits across `，`, and cipin only full-width ones.
        let text = text.replace('，', "、");
        prop_assert_eq!(analyzer(Kind::Standard, (1, 1)).terms(&text).unwrap(), text.unicode_words().collect::<Vec<_>>());
    }

    #[test]
    fn every_term_has_a_letter_or_digit(text in text_of(WILD), kind in 0..4usize, high in 1..3usize) {
        let name = [Kind::Jieba, Kind::Standard, Kind::Whitespace, Kind::Tagged][kind].clone();
        let dict = if kind == 0 { vec![UserWord { word: "cd/".into(), ..UserWord::default() }] } else { Vec::new() };
        let settings = Settings { name, dict, ngram: (1, high), stem: Some("english".into()), ..Settings::default() };
        Analyzer::new(settings).unwrap().cutter().cut(&text, |terms| {
            for term in terms.iter() {
                assert!(term.chars().any(char::is_alphanumeric) && !term.contains(char::is_control), "{term:?}");

            }
        }).unwrap();
    }

    /// However the numbering is cleared, the n-grams are the words in a row, and equal terms have one id.
    #[test]
    fn ngrams_by_id_are_runs_of_words(words in prop::collection::vec(prop::sample::select(&["a", "b", "猫", "a b", "b 猫", ","][..]), 0..30), low in 1..3usize, more in 0..3usize, clears: bool) {
        struct BetweenBars;
        impl cipin_text::Segmenter for BetweenBars {
            fn cut(&self, text: &str, words: &mut cipin_text::Words) {
                text.split('|').fold(0, |at, word| {
                    words.push(at..at + word.len(), "");
                    at + word.len() + 1
                });
            }
        }
        let words = words.repeat(if clears { 700 } else { 1 });
        let runs = (1..=words.len()).flat_map(|end| (low..=end.min(low + more)).map(move |len| end - len..end));
        let expected: Vec<_> = runs.map(|run| &words[run]).filter(|run| !run.contains(&",")).map(|run| run.join(" ")).collect();
        let analyzer = Analyzer::with_segmenter(Settings { ngram: (low, low + more), ..Settings::default() }, "bars", BetweenBars).unwrap();
        let mut terms = Vec::new();
        analyzer.cutter().cut_to_ids(&words.join("|"), &mut analyzer.term_ids().unwrap(), &mut |batch, ids| {
            let mut known = std::collections::HashMap::new();
            for &id in batch {
                let mut term = String::new();
                ids.spell(id, &mut term);
                assert_eq!(*known.entry(term.clone()).or_insert(id), id);
                terms.push(term);
            }
            ids.clear();
        }).unwrap();
        prop_assert!(terms == expected);
    }

    /// jieba normalizes only the gaps of most texts, and all of one that has a reference.
    #[test]
    fn normalizing_gaps_alone_gives_the_same_terms(text in text_of(WILD), high in 1..3usize) {
        let analyzer = analyzer(Kind::Jieba, (1, high));
        let text = text.replace(['&', '’'], "");
        // A text with a reference is folded twice, and only the second time lowers a capital that has taken an accent.
        let text = if text.contains('\u{301}') { text.to_lowercase() } else { text };
        prop_assert_eq!(analyzer.terms(&text).unwrap(), analyzer.terms(&format!("&lt;。{text}")).unwrap());
    }

#[test]
    fn no_letter_or_digit_is_lost_or_doubled(text in text_of(&WILD[..13])) {
        let analyzer = Analyzer::default();
        let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
        prop_assert_eq!(letters(&analyzer.terms(&text).unwrap().concat()), letters(&analyzer.spell(&text)));
    }
}

#[test]
fn simplifying_is_openccs_on_every_character_and_phrase() {
    let opencc =
        ferrous_opencc::OpenCC::from_config(ferrous_opencc::config::BuiltinConfig::T2s).unwrap();
    let (plain, simplifying) = (
        Analyzer::default(),
        Settings {
            simplify: true,
            ..Settings::default()
        },
    );
    let simplifying = Analyzer::new(simplifying).unwrap();
    // The converter does not show its phrases, so they come from another crate with OpenCC's tables.
    let phrases: Vec<_> = hanconv::RawDictionary::TSPhrases
        .iter()
        .map(|(phrase, _)| phrase)
        .collect();
    assert!(phrases.len() > 250);
    for text in [
        phrases.join("，"),
        phrases.concat(),
        ('!'..='\u{323af}').flat_map(|c| [c, '。']).collect(),
    ] {
        assert!(simplifying.spell(&text) == opencc.convert(&plain.spell(&text)));
    }
}

#[test]
fn ngrams_go_on_across_the_stretches_of_a_long_text() {
    let words: Vec<_> = (0..20_000).map(|n| format!("w{n}")).collect();
    let expected: Vec<_> = words.windows(3).map(|words| words.join(" ")).collect();
    for name in [Kind::Jieba, Kind::Standard, Kind::Whitespace] {
        assert_eq!(
            analyzer(name, (3, 3)).terms(&words.join("\n")).unwrap(),
            expected
        );
    }
}

#[test]
fn a_word_past_the_limit_is_refused_unless_it_is_dropped() {
    let text = format!("猫 {}", "x".repeat(MAX_WORD_BYTES + 1));
    assert!(matches!(
        Analyzer::default().terms(&text),
        Err(Error::LongWord { .. })
    ));
    let dropping = Analyzer::new(Settings {
        max_length: Some(100),
        ..Settings::default()
    })
    .unwrap();
    assert_eq!(dropping.terms(&text).unwrap(), ["猫"]);
}

#[test]
fn dictionary_lines_are_read_as_their_writers_meant() {
    let dictionary = Dictionary::parse(
        "云计算 5\r\r\n 凱特琳 nz\n\nEdu Trust认证 2000\nnew york\nvitamin c\nx y\t7\tabc\n★★ 3\n",
    );
    let entries: Vec<_> = dictionary
        .words
        .iter()
        .map(|entry| (entry.word.as_str(), entry.frequency, entry.tag.as_deref()))
        .collect();
    let expected = [
        ("云计算", Some(5), None),
        ("凱特琳", None, Some("nz")),
        ("Edu Trust认证", Some(2000), None),
        ("new york", None, None),
        ("vitamin c", None, None),
        ("x y", Some(7), Some("abc")),
    ];
    assert_eq!(entries, expected);
    assert_eq!(
        dictionary
            .unusable
            .iter()
            .map(|(line, _)| *line)
            .collect::<Vec<_>>(),
        [8]
    );
}

proptest! {
    // Each case builds three analyzers, which is slow, so there are few.
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_word_list_and_text(list in text_of(WILD), text in text_of(WILD), noise: String, simplify: bool) {
        // Han words would copy the whole dictionary for each case.
        let mut dict = Dictionary::parse(&format!("{list}\n{noise}")).words;
        let settings = Settings { simplify, stop_words: cipin_text::parse_stop_words(&noise), ..Settings::default() };
        let speller = Analyzer::new(settings.clone()).unwrap();
        dict.retain(|entry| entry.frequency != Some(0) && !speller.spell(&entry.word).chars().all(|c| matches!(c, '\u{3400}'..='\u{9fff}')));
        for settings in [Settings { dict, ..settings.clone() }, Settings { name: Kind::Tagged, ..settings }] {
            let terms = Analyzer::new(settings).unwrap().terms(&format!("{text}{noise}{list}")).unwrap();
            prop_assert!(terms.iter().all(|term| term.chars().any(char::is_alphanumeric) && !term.contains(char::is_control)));
        }
    }
}
