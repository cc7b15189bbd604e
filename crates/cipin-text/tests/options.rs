//! Each option that changes the words, against a plain way to the same answer.

use cipin_text::{Analyzer, Kind, LexiconWord, Match, Settings, TermKind, UserWord};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

fn text_of(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(select(pieces), 0..30).prop_map(|pieces| pieces.concat())
}

fn terms(settings: Settings, text: &str) -> Vec<String> {
    Analyzer::new(settings).unwrap().terms(text).unwrap()
}

fn plain(text: &str) -> Vec<String> {
    terms(
        Settings {
            keep_markup: true,
            ..Settings::default()
        },
        text,
    )
}

fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| word.to_string()).collect()
}

fn lexicon(words: &[&str]) -> Vec<LexiconWord> {
    words
        .iter()
        .map(|word| LexiconWord {
            word: word.to_string(),
            category: None,
        })
        .collect()
}

const TEXT: &[&str] = &[
    "产品", "和", "服务", "大", "熊猫", "数据", "中心", "人民", "银行", "爱", "心", "杭研", "龘",
    "t", "恤", "ai", "em", "5", "，", "。", " ",
];
const WORDS: &[&str] = &[
    "和服",
    "熊猫",
    "大数据",
    "数据中心",
    "银行",
    "爱",
    "大",
    "心人",
    "人民银行大",
    "研",
    "恤",
    "ai",
    "心ai",
    "5t",
    "龘龘",
];

/// Tries every listed word at every place. `cut` are the words of the text without a lexicon.
fn naive_lexicon(text: &str, cut: &[String], words: &[&str], way: Match) -> Vec<String> {
    let mut ranges: Vec<std::ops::Range<usize>> = Vec::new();
    for word in cut {
        let from = ranges.last().map_or(0, |last| last.end);
        let start = from + text[from..].find(word).unwrap();
        ranges.push(start..start + word.len());
    }
    let is_inside = |at: usize| ranges.iter().any(|word| word.start < at && at < word.end);
    let is_latin = |c: char| c.is_ascii_alphanumeric();
    let breaks_latin =
        |at: usize| text[..at].ends_with(is_latin) && text[at..].starts_with(is_latin);
    let is_allowed = |start: usize, word: &str| {
        let end = start + word.len();
        let is_whole = !is_inside(start) && !is_inside(end);
        match (way, word.chars().count()) {
            (Match::Anywhere, _) => true,
            (Match::Whole, _) => is_whole,
            _ if word.contains(is_latin) => !breaks_latin(start) && !breaks_latin(end),
            (_, 1) => is_whole,
            (_, 2) => is_whole || is_inside(start + 3),
            _ => true,
        }
    };

    let (mut terms, mut at, mut is_open) = (Vec::<String>::new(), 0, false);
    while let Some(c) = text[at..].chars().next() {
        let here = words
            .iter()
            .filter(|word| text[at..].starts_with(**word) && is_allowed(at, word));
        if let Some(word) = here.max_by_key(|word| word.len()) {
            terms.push(word.to_string());
            (at, is_open) = (at + word.len(), false);
            continue;
        }
        if is_open && is_inside(at) {
            terms.last_mut().unwrap().push(c);
        } else if ranges.iter().any(|word| word.contains(&at)) {
            terms.push(c.into());
        }
        (at, is_open) = (at + c.len_utf8(), true);
    }
    terms
}

/// What a piece of scraped text is, and so what must become of it.
#[derive(Clone, Debug)]
enum Piece {
    Text(&'static str),
    /// It leaves this in its place.
    Tag(&'static str, &'static str),
    Term(&'static str),
}

const SCRAPED: &[Piece] = {
    use Piece::*;
    &[
        Text("熊"),
        Text("猫"),
        Text("喜欢"),
        Text("，"),
        Text(" x<y，"),
        Text("<红楼梦>"),
        Text("[12]"),
        Text("[图片来源于网络]"),
        Text("，@3元，"),
        Text("，a<b and c>d，"),
        Text("©"),
        Tag("<br/>", " "),
        Tag("<P class=\"a>b\">", " "),
        Tag("</div>", " "),
        Tag("<em>", ""),
        Tag("<script>if (1<2) 猫()</script>", " "),
        Tag("<!-- 猫 -->", " "),
        Term("[doge]"),
        Term("[笑哭]"),
        Term("[tv_微笑]"),
        Term("@爱吃鱼的猫:"),
        Term("@cat_7 "),
        Term("😂"),
        Term("👍🏻"),
        Term("👨‍👩‍👧"),
        Term("🇨🇳"),
    ]
};

const KINDS: &[(&str, Option<TermKind>)] = &[
    ("3.5%", Some(TermKind::Numbers)),
    ("12,500", Some(TermKind::Numbers)),
    ("iphone", Some(TermKind::Latin)),
    ("5g", Some(TermKind::Latin)),
    ("café", Some(TermKind::Latin)),
    ("https://a.example/[b]", Some(TermKind::Urls)),
    ("a@b.example", Some(TermKind::Urls)),
    ("@cat", Some(TermKind::Mentions)),
    ("[doge]", Some(TermKind::Stickers)),
    ("熊猫", None),
    ("t恤", None),
    ("мир", None),
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_lexicon_is_laid_over_the_cut(
        text in text_of(TEXT), words in subsequence(WORDS, 1..8), way in select(&[Match::Auto, Match::Anywhere, Match::Whole][..]),
        name in select(vec![Kind::Jieba, Kind::Jieba, Kind::Standard, Kind::Whitespace]), repeats in select(&[1, 1, 1, 40][..]),
    ) {
        // A word of the whitespace analyzer may hold punctuation, which the twin does not know.
        let text = if name == Kind::Whitespace { text.replace(['，', '。'], " ") } else { text }.repeat(repeats);
        let without = Settings { name, ..Settings::default() };
        let expected = naive_lexicon(&text, &terms(without.clone(), &text), &words, way);
        prop_assert_eq!(terms(Settings { lexicon: lexicon(&words), r#match: way, ..without }, &text), expected);
    }

    #[test]
    fn synonyms_are_a_lexicon_whose_words_are_renamed(text in text_of(TEXT), words in subsequence(WORDS, 2..6)) {
        // One character may also be what a match leaves of a word, and that is no match.
        let words: Vec<_> = words.into_iter().filter(|word| word.chars().count() > 1).collect();
        prop_assume!(!words.is_empty());
        let rename = |term: String| if words.contains(&&*term) { words[0].into() } else { term };
        let expected: Vec<_> = terms(Settings { lexicon: lexicon(&words), ..Settings::default() }, &text).into_iter().map(rename).collect();
        prop_assert_eq!(terms(Settings { synonyms: vec![strings(&words)], ..Settings::default() }, &text), expected);
    }

    #[test]
    fn a_stop_entry_drops_the_words_that_spell_it(text in text_of(&TEXT[..6]), high in 1..3usize) {
        let spaced = plain(&text).iter().map(|word| format!(" {word} ")).collect::<String>();
        let expected = spaced.replace(" 产品  服务 ", " ， ");
        let expected = terms(Settings { name: Kind::Whitespace, ngram: (1, high), ..Settings::default() }, &expected);
        let analyzer = Analyzer::new(Settings { stop_words: strings(&["产品服务"]), ngram: (1, high), ..Settings::default() }).unwrap();
        prop_assert_eq!(analyzer.terms(&text).unwrap(), expected);
        let mut cutter = analyzer.cutter();
        cutter.cut(&text, |_| {}).unwrap();
        prop_assert_eq!(cutter.words(), plain(&text).len());
    }

    #[test]
    fn markup_is_dropped_or_kept_whole(pieces in prop::collection::vec(select(SCRAPED), 0..20), emoji: bool) {
        let (mut text, mut since_term, mut expected) = (String::new(), String::new(), Vec::new());
        for piece in pieces {
            match piece {
                Piece::Term(term) if emoji || term.starts_with(['[', '@']) => {
                    text += term;
                    expected.extend(plain(&std::mem::take(&mut since_term)));
                    expected.push(term.trim_end_matches([':', ' ']).into());
                }
                Piece::Text(own) | Piece::Term(own) => (text, since_term) = (text + own, since_term + own),
                Piece::Tag(tag, left) => (text, since_term) = (text + tag, since_term + left),
            }
        }
        expected.extend(plain(&since_term));
        prop_assert_eq!(terms(Settings { emoji, ..Settings::default() }, &text), expected);
    }

    #[test]
    fn kinds_are_dropped_in_a_count_and_after_it(words in prop::collection::vec(select(KINDS), 0..20), dropped in subsequence(KINDS, 0..5)) {
        let drop: Vec<_> = dropped.iter().filter_map(|(_, kind)| *kind).collect();
        let text = words.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(" ");
        let expected: Vec<_> = words.iter().filter(|(_, kind)| kind.is_none_or(|kind| !drop.contains(&kind))).map(|(word, _)| *word).collect();
        let filter = Analyzer::default().filter(&[], 1).dropping(&drop);
        prop_assert_eq!(&terms(Settings::default(), &text).into_iter().filter(|term| filter.keeps(term)).collect::<Vec<_>>(), &expected);
        prop_assert_eq!(terms(Settings { drop, ..Settings::default() }, &text), expected);
    }

    #[test]
    fn patterns_are_removed_in_turn(text in text_of(TEXT)) {
        let expected = plain(&text.replace("熊猫", "").replace(['5', ' '], ""));
        prop_assert_eq!(terms(Settings { remove: strings(&["熊.", r"[\d ]"]), ..Settings::default() }, &text), expected);
    }

    /// A sentence with a listed Latin word takes another way than the others do.
    #[test]
    fn both_ways_give_the_same_tags_and_ngrams(text in text_of(&TEXT[..15]), words in subsequence(&WORDS[..11], 1..6), high in 1..3usize) {
        let with = |words: &[&str]| Settings { lexicon: lexicon(words), tags: strings(&["n"]), ngram: (1, high), ..Settings::default() };
        let mut general = terms(with(&[&words[..], &["ai"]].concat()), &format!("{text}，ai"));
        prop_assert_eq!(general.pop().unwrap(), "ai");
        prop_assert_eq!(general, terms(with(&words), &text));
    }
}

#[test]
fn only_settings_that_a_mended_fault_touched_have_a_new_version() {
    let tagged = |word: &str, tag: &str| {
        vec![UserWord {
            word: word.into(),
            tag: Some(tag.into()),
            frequency: None,
        }]
    };
    let version = |dict, tags: &[&str], stop_words| {
        &Settings {
            dict,
            tags: strings(tags),
            stop_words,
            ..Settings::default()
        }
        .version()[..1]
    };
    assert_eq!(version(tagged("苹果", "nt"), &["n"], Vec::new()), "3");
    assert_eq!(version(tagged("苹果", "nt"), &[], Vec::new()), "1");
    assert_eq!(version(tagged("苹果", "n"), &["n"], Vec::new()), "1");
    assert_eq!(
        version(
            tagged("蓝鲸云盘", "nt"),
            &["n"],
            strings(&["蓝鲸云盘", "熊猫", "，"])
        ),
        "1"
    );
    assert_eq!(version(Vec::new(), &[], strings(&["点击查看"])), "3");
    assert_eq!(
        version(
            Vec::new(),
            &[],
            cipin_text::built_in_stop_words("zh").unwrap()
        ),
        "1"
    );
}

#[test]
fn markup_that_is_never_closed_takes_linear_time() {
    for piece in ["<a href=\"", "<!--", "<script>", "[", "@a", "<b "] {
        let text = format!("{piece}，猫").repeat(100_000);
        assert_eq!(
            terms(Settings::default(), &text)
                .iter()
                .filter(|term| *term == "猫")
                .count(),
            100_000
        );
    }
}
