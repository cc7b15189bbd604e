//! The count, against a map of maps, for any threads, budget and split size.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int32Type, Int64Type};
use cipin::text::{Analyzer, Kind, Settings};
use cipin::{Count, ResultFolder, Runner};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Debug, Default, PartialEq)]
struct Tables {
    /// df, tf, and the counts in title and body.
    terms: BTreeMap<String, [i64; 4]>,
    postings: BTreeMap<String, Vec<(i64, i32)>>,
    /// Beside each posting, the count in the whole document and in its title.
    counts: BTreeMap<String, Vec<[i32; 2]>>,
    /// Title and length, by doc.
    documents: Vec<(String, u64)>,
    fields: [Vec<(String, i64, f64)>; 2],
}

fn naive(documents: &[[String; 2]], analyzer: &Analyzer, weights: [i32; 2]) -> Tables {
    let mut tables = Tables::default();
    for (doc, fields) in (0..).zip(documents) {
        let (mut tfs, mut counts) = (BTreeMap::new(), BTreeMap::<_, [i32; 2]>::new());
        for field in 0..2 {
            for term in analyzer.terms(&fields[field]).unwrap() {
                tables.terms.entry(term.clone()).or_default()[2 + field] += 1;
                counts.entry(term.clone()).or_default()[field] += 1;
                *tfs.entry(term).or_insert(0) += weights[field];
            }
        }
        tables
            .documents
            .push((fields[0].trim().into(), tfs.values().sum::<i32>() as u64));
        for (term, [title, body]) in counts {
            tables
                .counts
                .entry(term)
                .or_default()
                .push([title + body, title]);
        }
        for (term, tf) in tfs {
            let totals = tables.terms.get_mut(&term).unwrap();
            (totals[0], totals[1]) = (totals[0] + 1, totals[1] + i64::from(tf));
            tables.postings.entry(term).or_default().push((doc, tf));
        }
    }
    tables.fields = [2, 3].map(|column| {
        let total: i64 = tables.terms.values().map(|totals| totals[column]).sum();
        let present = tables.terms.iter().filter(|(_, totals)| totals[column] > 0);
        let mut rows: Vec<_> = present
            .map(|(term, totals)| {
                (
                    term.clone(),
                    totals[column],
                    totals[column] as f64 / total as f64,
                )
            })
            .collect();
        rows.sort_by_key(|row| -row.1);
        rows
    });
    tables
}

/// Gives each row of a table of terms, and checks that each part is sorted.
fn each_row(folder: &Path, mut each: impl FnMut(&str, &[arrow_array::ArrayRef], usize)) {
    for part in fs::read_dir(folder).unwrap() {
        let mut last = String::new();
        for batch in
            ParquetRecordBatchReaderBuilder::try_new(File::open(part.unwrap().path()).unwrap())
                .unwrap()
                .build()
                .unwrap()
        {
            let batch = batch.unwrap();
            for (row, term) in batch
                .column(0)
                .as_string::<i32>()
                .iter()
                .flatten()
                .enumerate()
            {
                assert!(*last <= *term);
                last = term.into();
                each(term, batch.columns(), row);
            }
        }
    }
}

fn stored(folder: &Path) -> Tables {
    let mut tables = Tables::default();
    each_row(&folder.join("terms"), |term, columns, row| {
        let totals =
            [1, 2, 3, 4].map(|column| columns[column].as_primitive::<Int64Type>().value(row));
        assert!(tables.terms.insert(term.into(), totals).is_none());
    });
    each_row(&folder.join("postings"), |term, columns, row| {
        let [docs, tfs] = [1, 2].map(|column| columns[column].as_list::<i32>().value(row));
        let pairs = docs
            .as_primitive::<Int64Type>()
            .iter()
            .flatten()
            .zip(tfs.as_primitive::<Int32Type>().iter().flatten());
        tables
            .postings
            .entry(term.into())
            .or_default()
            .extend(pairs);
        let [all, title] = [3, 4].map(|column| columns[column].as_list::<i32>().value(row));
        let [all, title] = [&all, &title].map(|list| list.as_primitive::<Int32Type>().values());
        assert_eq!(all.len(), title.len());
        let counts = all.iter().zip(title).map(|(&all, &title)| [all, title]);
        tables.counts.entry(term.into()).or_default().extend(counts);
    });
    let push = |row: cipin::DocumentRow| {
        assert_eq!(row.doc, tables.documents.len() as u64);
        tables.documents.push((row.title.into(), row.length));
        Ok(())
    };
    let result = ResultFolder::open(folder).unwrap();
    result.each_document(push).unwrap();
    let mut streamed = BTreeMap::<_, Vec<_>>::new();
    let extend = |row: cipin::PostingsRow| {
        streamed
            .entry(row.term.to_string())
            .or_default()
            .extend(row.docs.iter().copied().zip(row.tfs.iter().copied()));
        Ok(())
    };
    result.each_postings_row(extend).unwrap();
    assert!(streamed == tables.postings);
    tables.fields = ["title.tsv", "body.tsv"].map(|name| {
        let parse = |line: &str| {
            let cells: Vec<_> = line.split('\t').collect();
            (
                cells[0].to_string(),
                cells[1].parse().unwrap(),
                cells[2].parse().unwrap(),
            )
        };
        fs::read_to_string(folder.join(name))
            .unwrap()
            .lines()
            .skip(1)
            .map(parse)
            .collect()
    });
    tables
}

fn sogou(documents: &[[String; 2]]) -> String {
    let record = |[title, body]: &[String; 2]| {
        format!(
            "<doc>\n<docno>x</docno>\n<contenttitle>{title}</contenttitle>\n<content>{body}</content>\n</doc>\n"
        )
    };
    documents.iter().map(record).collect()
}

fn jsonl(documents: &[[String; 2]]) -> String {
    documents
        .iter()
        .map(|[title, body]| format!("{}\n", serde_json::json!({"title": title, "body": body})))
        .collect()
}

fn csv(documents: &[[String; 2]]) -> String {
    documents
        .iter()
        .fold("id,title,body\n".into(), |all, [title, body]| {
            all + &format!("x,\"{title}\",\"{body}\"\n")
        })
}

fn check(
    documents: &[[String; 2]],
    write: fn(&[[String; 2]]) -> String,
    encoding: &'static encoding_rs::Encoding,
    mut count: Count,
) {
    let dir = tempfile::tempdir().unwrap();
    let (input, output) = (dir.path().join("corpus"), dir.path().join("result"));
    fs::write(&input, encoding.encode(&write(documents)).0).unwrap();
    count.input.encoding = Some(encoding.name().into());
    count.run([&input], &output).unwrap();
    let weight = |name: &str, default| {
        count
            .weights
            .iter()
            .find(|(field, _)| field == name)
            .map_or(default, |&(_, weight)| weight as i32)
    };
    assert!(
        stored(&output)
            == naive(
                documents,
                &count.analyzer,
                [weight("title", 2), weight("body", 1)]
            )
    );
}

const PIECES: &[&str] = &[
    "熊猫",
    "竹子",
    "的",
    "中华人民共和国",
    "，",
    "。",
    "\n",
    " ",
    "T恤",
    "２０３５",
    "café",
    "𠀀",
    "乗",
    "internationalization",
    "a",
    "3.5%",
];

fn field(most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..most).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 120, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    /// Splits of a few bytes begin inside characters and records.
    #[test]
    fn any_threads_and_splits_give_the_same_tables(
        documents in prop::collection::vec((field(4), field(30)).prop_map(<[String; 2]>::from), 1..40),
        (format, is_gbk) in (0..3usize, any::<bool>()),
        (threads, partitions, split_size) in (1..5usize, 1..5usize, 1..600u64),
        (title, body) in (1..5u32, 1..4u32),
    ) {
        let runner = Runner { threads, partitions: Some(partitions), split_size: Some(split_size), ..Runner::default() };
        let count = Count { runner, weights: vec![("title".into(), title), ("body".into(), body)], ..Count::default() };
        check(&documents, [sogou, jsonl, csv][format], if is_gbk { encoding_rs::GB18030 } else { encoding_rs::UTF_8 }, count);
    }
}

/// So many terms flush a mapper in the middle of a split, and `all` has more postings than a block or a row holds.
#[test]
fn the_least_budget_gives_the_same_tables() {
    let document = |n: usize| {
        [
            format!("t{}", n % 1000),
            format!(
                "all w{n} x{} a-term-longer-than-sixteen-bytes-{}",
                n / 3,
                n % 7
            ),
        ]
    };
    let documents: Vec<_> = (0..150_000).map(document).collect();
    let analyzer = Analyzer::new(Settings {
        name: Kind::Whitespace,
        ..Settings::default()
    })
    .unwrap();
    for (write, threads, memory) in [
        (jsonl as fn(&_) -> _, 4, cipin::LEAST_MEMORY),
        (csv, 3, cipin::LEAST_MEMORY),
        (jsonl, 1, 1 << 30),
    ] {
        let runner = Runner {
            threads,
            memory,
            split_size: Some(1 << 30),
            ..Runner::default()
        };
        check(
            &documents,
            write,
            encoding_rs::UTF_8,
            Count {
                runner,
                analyzer: analyzer.clone(),
                ..Count::default()
            },
        );
    }
}

#[test]
fn a_results_postings_and_documents_are_inputs_of_a_job() {
    use cipin::Rows;
    use cipin_mapreduce::{Job, Task};

    let dir = tempfile::tempdir().unwrap();
    let result = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/format-1");
    let add = |length, task: &mut Task| {
        task.count("length", length);
        Ok(())
    };
    let tfs = Job::read(Rows::postings(result).unwrap())
        .map_only(|row, task| add(row.tfs.iter().sum::<u32>().into(), task));
    let lengths =
        Job::read(Rows::documents(result).unwrap()).map_only(|row, task| add(row.length, task));
    let fields = ResultFolder::open(result)
        .unwrap()
        .manifest()
        .fields
        .clone();
    for (job, name) in [(tfs, "tfs"), (lengths, "lengths")] {
        let sum = Runner::default()
            .run(job, dir.path().join(name))
            .unwrap()
            .counters
            .get("length");
        assert_eq!(
            sum,
            fields
                .iter()
                .map(|field| field.count * u64::from(field.weight))
                .sum::<u64>()
        );
    }
}

/// The mapper must emit such a document in parts, and `all` and the `x` words are in each part.
#[test]
fn a_document_with_more_terms_than_fit_gives_the_same_tables() {
    let huge: String = (0..400_000)
        .map(|n| format!("all w{n} x{} ", n % 100))
        .collect();
    let small = || ["all".to_owned(), "w1 x1 all".to_owned()];
    let settings = Settings {
        name: Kind::Whitespace,
        ..Settings::default()
    };
    let count = Count {
        runner: Runner {
            threads: 2,
            memory: cipin::LEAST_MEMORY,
            ..Runner::default()
        },
        analyzer: Analyzer::new(settings).unwrap(),
        ..Count::default()
    };
    check(
        &[small(), ["all w7".into(), huge], small()],
        jsonl,
        encoding_rs::UTF_8,
        count,
    );
}
