//! Turns jieba's dictionary and HMM into the tables that `segment/jieba` includes, so that start-up builds nothing.

#[path = "../src/segment/jieba/codes.rs"]
#[allow(dead_code, reason = "some of it is for the segmenter alone")]
mod codes;
mod package;
mod stop_words;
#[path = "../src/segment/jieba/trie.rs"]
#[allow(dead_code, reason = "some of it is for the segmenter alone")]
mod trie;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{env, fs};

use codes::{ALPHABET, COMMON_HAN, Code, FIRST_HAN, FIRST_LATIN, FIRST_MIXED, FIRST_PLAIN};

/// The punctuation that has a code. Normalization turns the last six into ASCII, but just after Han text they can only
/// be punctuation.
const MARKS: &str = "，。、“”《》「」【】—…；：！？（）";
/// The ideographic space, and Sogou's paragraph mark.
const SPACES: &str = "\u{3000}\u{e40c}";

#[derive(Clone, Default)]
struct Entry<'a> {
    word: String,
    frequency: u32,
    tag: &'a str,
}

fn main() {
    println!("cargo::rerun-if-changed=build");
    let out = Output(
        env::var_os("OUT_DIR")
            .expect("Cargo sets this for a build script")
            .into(),
    );
    fs::write(
        out.0.join("traditional_stop_words"),
        stop_words::traditional(),
    )
    .expect("the folder is ours");
    let (dictionary, model) = package::jieba_data(&out.0);
    let entries: Vec<_> = dictionary.lines().map(parse_entry).collect();
    let total: u64 = entries.iter().map(|entry| u64::from(entry.frequency)).sum();

    let alphabet = Alphabet::new(&entries);
    let words = by_id(entries, &alphabet);
    let tags: Vec<_> = words
        .iter()
        .map(|entry| entry.tag)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    let log_total = (total as f64).ln();
    let spelling_ends = words.iter().scan(0, |end, entry| {
        *end += entry.word.len() as u32;
        Some(*end)
    });

    out.numbers(
        "codes",
        alphabet.codes.iter().map(|code| code.to_le_bytes()),
    );
    out.numbers(
        "characters",
        alphabet
            .characters
            .iter()
            .map(|&c| (c as u16).to_le_bytes()),
    );
    out.numbers(
        "nodes",
        nodes(&words, &alphabet).into_iter().map(u64::to_le_bytes),
    );
    out.numbers(
        "frequencies",
        words.iter().map(|entry| entry.frequency.to_le_bytes()),
    );
    let score = |(id, entry): (usize, &Entry)| {
        codes::score(id, entry.frequency, log_total, &alphabet.latin)
    };
    out.numbers(
        "scores",
        words.iter().enumerate().map(score).map(f64::to_le_bytes),
    );
    out.numbers(
        "tags",
        words
            .iter()
            .map(|entry| (tags.partition_point(|tag| *tag < entry.tag) as u16).to_le_bytes()),
    );
    out.numbers("spelling_ends", spelling_ends.map(u32::to_le_bytes));
    out.write(
        "spellings",
        words
            .iter()
            .map(|entry| entry.word.as_str())
            .collect::<String>(),
    );
    let hmm = Hmm::parse(&model, &alphabet);
    out.numbers(
        "emissions",
        hmm.emissions
            .as_flattened()
            .iter()
            .map(|score| score.to_le_bytes()),
    );
    let constants = [
        format!("pub const TOTAL: u64 = {total};"),
        format!("pub const TAG_NAMES: &[&str] = &{tags:?};"),
        format!("pub const LATIN: &[&str] = &{:?};", alphabet.latin),
        format!("pub const START: [f32; 4] = {:?};", hmm.start),
        format!(
            "pub const TRANSITIONS: [[f32; 4]; 4] = {:?};",
            hmm.transitions
        ),
    ];
    out.write("constants.rs", constants.join("\n"));
}

fn parse_entry(line: &str) -> Entry<'_> {
    let mut cells = line.split(' ');
    let mut cell = || {
        cells
            .next()
            .expect("a line has a word, a frequency and a tag")
    };
    Entry {
        word: cell().into(),
        frequency: cell().parse().expect("a frequency is a number"),
        tag: cell(),
    }
}

struct Alphabet {
    /// By code point.
    codes: Vec<Code>,
    /// By code.
    characters: Vec<char>,
    /// The Latin words that some entry joins to Han characters, as `T` in `T恤`.
    latin: Vec<String>,
}

impl Alphabet {
    /// Frequent characters get small codes, so that the nodes that are used most lie close together.
    fn new(entries: &[Entry]) -> Self {
        let mut uses = vec![0u64; 1 << 16];
        let mut latin = BTreeSet::new();
        for Entry {
            word, frequency, ..
        } in entries.iter().filter(|entry| !entry.word.is_ascii())
        {
            word.chars()
                .for_each(|c| uses[c as usize] += u64::from(*frequency));
            latin.extend(latin_part(word).map(String::from));
        }
        assert!(usize::from(FIRST_LATIN) + latin.len() <= usize::from(FIRST_HAN));
        let mut han: Vec<_> = ('\0'..='\u{ffff}')
            .filter(|&c| codes::has_code(c))
            .collect();
        han.sort_by_key(|&c| (!COMMON_HAN.contains(&c), Reverse(uses[c as usize])));
        let mut codes = vec![codes::END; 1 << 16];
        han.iter()
            .zip(FIRST_HAN..)
            .for_each(|(&c, code)| codes[c as usize] = code);
        MARKS
            .chars()
            .for_each(|c| codes[c as usize] = codes::PUNCTUATION);
        SPACES.chars().for_each(|c| codes[c as usize] = codes::GAP);
        let characters = [vec!['\0'; FIRST_HAN.into()], han].concat();
        assert_eq!(characters.len(), ALPHABET);
        Self {
            codes,
            characters,
            latin: latin.into_iter().collect(),
        }
    }

    fn encode(&self, word: &str) -> Vec<Code> {
        let han = |text: &str| {
            text.chars()
                .map(|c| self.codes[c as usize])
                .collect::<Vec<_>>()
        };
        let Some(latin) = latin_part(word) else {
            return han(word);
        };
        let (before, after) = word.split_once(latin).expect("it is a part of the word");
        let code = FIRST_LATIN + self.latin.partition_point(|other| other.as_str() < latin) as Code;
        [han(before), vec![code], han(after)].concat()
    }
}

fn latin_part(word: &str) -> Option<&str> {
    Some(word.trim_matches(|c: char| !c.is_ascii())).filter(|part| !part.is_empty())
}

/// Every word by its id. Frequent words get small ids, so that a table by id has its busy part in one place.
fn by_id<'a>(entries: Vec<Entry<'a>>, alphabet: &Alphabet) -> Vec<Entry<'a>> {
    // The few entries without a Han character, such as `C++`, are known to `script.rs`.
    let entries = entries.into_iter().filter(|entry| !entry.word.is_ascii());
    let (mixed, mut plain): (Vec<_>, Vec<_>) =
        entries.partition(|entry| latin_part(&entry.word).is_some());
    plain.sort_by_key(|entry| Reverse(entry.frequency));
    // A character has an id even if it is no word.
    let single: BTreeSet<_> = plain
        .iter()
        .filter(|entry| entry.word.len() == 3)
        .map(|entry| entry.word.clone())
        .collect();
    let characters = alphabet.characters[FIRST_HAN.into()..]
        .iter()
        .map(char::to_string);
    let unlisted = characters
        .filter(|word| !single.contains(word))
        .map(|word| Entry {
            word,
            ..Entry::default()
        });

    let mut words = vec![Entry::default(); FIRST_MIXED as usize];
    words.extend(mixed);
    assert!(words.len() <= FIRST_PLAIN as usize);
    words.resize(FIRST_PLAIN as usize, Entry::default());
    words.extend(plain.into_iter().chain(unlisted));
    words
}

fn nodes(words: &[Entry], alphabet: &Alphabet) -> Vec<u64> {
    let marks = (0..FIRST_HAN).map(|code| (vec![code], code.into()));
    let words = words
        .iter()
        .zip(0..)
        .filter(|(entry, _)| !entry.word.is_empty());
    let mut words: Vec<_> = words
        .map(|(entry, id)| (alphabet.encode(&entry.word), id))
        .chain(marks)
        .collect();
    words.sort();
    let words: Vec<_> = words.iter().map(|(codes, id)| (&codes[..], *id)).collect();
    trie::with_words(Vec::new(), &words).expect("jieba's dictionary fits")
}

/// The states are begin, end, middle and single.
struct Hmm {
    start: [f32; 4],
    transitions: [[f32; 4]; 4],
    /// By code.
    emissions: Vec<[f32; 4]>,
}

impl Hmm {
    /// The model's lines are the start, four of transitions and four of emissions.
    fn parse(model: &str, alphabet: &Alphabet) -> Self {
        // jieba-rs has single precision, and this for what cannot happen.
        const NEVER: f32 = -1e20;
        let score = |text: &str| {
            (text.trim().parse::<f64>().expect("a score is a number") as f32).max(NEVER)
        };
        let row = |line: &str| {
            let mut scores = line.split_whitespace().map(score);
            std::array::from_fn(|_| scores.next().expect("a row has four states"))
        };
        let lines: Vec<_> = model
            .lines()
            .filter(|line| !line.starts_with('#'))
            .collect();
        let mut emissions = vec![[NEVER; 4]; codes::FIRST_UNCOMMON.into()];
        for (state, line) in lines[5..9].iter().enumerate() {
            for (word, text) in line.split(',').filter_map(|pair| pair.split_once(':')) {
                if let Some(c) = word.chars().next().filter(|c| COMMON_HAN.contains(c)) {
                    emissions[usize::from(alphabet.codes[c as usize])][state] = score(text);
                }
            }
        }
        Self {
            start: row(lines[0]),
            transitions: std::array::from_fn(|from| row(lines[1 + from])),
            emissions,
        }
    }
}

struct Output(PathBuf);

impl Output {
    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.join(name), bytes).expect("OUT_DIR can be written");
    }

    /// Takes little-endian numbers, and writes them in the target's byte order.
    fn numbers<const WIDTH: usize>(&self, name: &str, numbers: impl Iterator<Item = [u8; WIDTH]>) {
        let mut numbers: Vec<_> = numbers.collect();
        if env::var("CARGO_CFG_TARGET_ENDIAN").is_ok_and(|order| order == "big") {
            numbers.iter_mut().for_each(|number| number.reverse());
        }
        self.write(name, numbers.as_flattened());
    }
}
