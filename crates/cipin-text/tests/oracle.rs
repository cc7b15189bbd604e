//! Our segmenter against jieba-rs, on text made of the dictionary's own words.

use std::sync::LazyLock;

use cipin_text::{Analyzer, Settings, UserWord};
use jieba_rs::Jieba;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Every word of Han characters, the most frequent first.
static WORDS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let ids = Analyzer::default().term_ids().unwrap();
    let spell = |id| {
        let mut word = String::new();
        ids.spell(id, &mut word);
        word
    };
    (256..ids.end()).map(spell).collect()
});

fn word() -> impl Strategy<Value = String> {
    // Repeated characters give routes of equal score, and the rare ones are each a case of their own in jieba.
    const ODD: &[&str] = &[
        "哈哈哈",
        "好好好好好",
        "看看看",
        "龘",
        "䶮",
        "㐀",
        "鿿",
        "𦡦",
        "𰻞",
        "﨎",
        "杭研",
        "一一一",
    ];
    let among = |most: usize| (0..most).prop_map(|index| WORDS[index % WORDS.len()].clone());
    prop_oneof![
        6 => among(300),
        4 => among(30_000),
        2 => among(400_000),
        2 => among(30_000).prop_map(|word| word.chars().take(1).collect()),
        1 => prop::sample::select(ODD).prop_map(String::from),
    ]
}

fn text() -> impl Strategy<Value = String> {
    const GAPS: &[&str] = &["，", "。", "、", " ", "“", "!", "7", "(", "é"];
    let gap = prop::sample::select(GAPS).prop_map(String::from);
    // Two gaps in a row could make a word of another script, which jieba does not know.
    let piece = (word(), prop::option::weighted(0.15, gap))
        .prop_map(|(word, gap)| word + &gap.unwrap_or_default());
    prop::collection::vec(piece, 0..80).prop_map(|pieces| pieces.concat())
}

fn is_term(word: &str) -> bool {
    word.chars().any(char::is_alphanumeric)
}

fn cut<'a>(jieba: &Jieba, text: &'a str, hmm: bool) -> Vec<&'a str> {
    jieba
        .cut(text, hmm)
        .into_iter()
        .map(|token| token.word)
        .filter(|word| is_term(word))
        .collect()
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// jieba-rs with a user's words, added as the docs of `--dict` say.
fn with_user_words(dict: &[UserWord]) -> Jieba {
    let mut jieba = Jieba::new();
    for UserWord {
        word,
        frequency,
        tag,
    } in dict
    {
        jieba.add_word(
            word,
            frequency.map(|frequency| frequency as usize),
            tag.as_deref().or(Some("nz")),
        );
    }
    for UserWord { word, .. } in dict {
        if jieba.has_word(word) && jieba.cut(word, false).len() > 1 {
            jieba.add_word(word, None, None);
        }
    }
    jieba
}

fn user_word() -> impl Strategy<Value = UserWord> {
    let word = prop::collection::vec(word(), 1..4).prop_map(|words| words.concat());
    let word = word.prop_filter("the dictionary can hold it", |word| {
        word.chars().all(|c| c <= '\u{9fff}')
    });
    let frequency =
        prop::option::weighted(0.4, prop::sample::select(vec![0, 1, 3, 500, 9_000_000]));
    let tag = prop::option::of(prop::sample::select(vec!["v".to_string(), "n".into()]));
    (word, frequency, tag).prop_map(|(word, frequency, tag)| UserWord {
        word,
        frequency,
        tag,
    })
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn the_cut_is_jiebas(text in text(), hmm: bool) {
        let analyzer = Analyzer::new(Settings { hmm, ..Settings::default() }).unwrap();
        prop_assert_eq!(analyzer.terms(&text).unwrap(), cut(&Jieba::new(), &text, hmm));
        // A reference makes the analyzer normalize the whole text first, which is another path.
        prop_assert_eq!(analyzer.terms(&format!("&lt;{text}")).unwrap(), cut(&Jieba::new(), &text, hmm));
    }
}

proptest! {
    #![proptest_config(config(4))]

    #[test]
    fn user_words_and_tags_are_jiebas(
        dict in prop::collection::vec(user_word(), 300),
        texts in prop::collection::vec(text(), 150),
        hmm: bool,
    ) {
        let jieba = with_user_words(&dict);
        let text: String = texts.iter().zip(dict.chunks(2)).flat_map(|(text, pair)| [text, &pair[0].word, &pair[1].word]).cloned().collect();
        let text = text.replace('é', "");
        // jieba-rs keeps a word's first tag, and cipin takes the user's last.
let tags: std::collections::HashMap<_, _> = dict.iter().filter_map(|entry| Some((entry.word.clone(), entry.tag.clone()?))).collect();
let settings = Settings { dict, hmm, ..Settings::default() };
        prop_assert_eq!(Analyzer::new(settings.clone()).unwrap().terms(&text).unwrap(), cut(&jieba, &text, hmm));

        let mut tagged = jieba.tag(&text, hmm);
        tagged.retain(|token| tags.get(token.word).map_or(token.tag, String::as_str).starts_with(['n', 'm']));
        let nouns = Analyzer::new(Settings { tags: vec!["n".into(), "m".into()], ..settings }).unwrap();
        prop_assert_eq!(nouns.terms(&text).unwrap(), tagged.iter().map(|token| token.word).collect::<Vec<_>>());
    }

    /// Such a clause is longer than a window of the lattice, a stride of the walk and a batch.
    #[test]
    fn a_clause_of_any_length_is_jiebas(words in prop::collection::vec(word(), 500), singles in 0..6000usize) {
        let clause = (0..90).map(|turn| words[turn..].concat()).collect::<String>().replace('𰻞', "");
        let text = [&clause, &"的了".repeat(singles), "，", &clause].concat();
        prop_assert!(Analyzer::default().terms(&text).unwrap() == cut(&Jieba::new(), &text, true));
    }
}

#[test]
fn every_character_is_guessed_as_jieba_guesses_it() {
    let han: Vec<_> = ('\u{4e00}'..='\u{9fff}').collect();
    let runs = (2..6)
        .flat_map(|len| han.chunks(len))
        .map(|run| String::from_iter(run) + "，");
    let text: String = runs.collect();
    assert!(Analyzer::default().terms(&text).unwrap() == cut(&Jieba::new(), &text, true));
}
