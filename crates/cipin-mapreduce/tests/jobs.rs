//! Whole jobs on the local engine.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::Path;

use cipin_mapreduce::{Counters, Error, Items, Job, Lines, Output, Runner, SequenceFiles, TaskId};
use cipin_writable::seq::{Codec, Compression};
use cipin_writable::{Bytes, Text, Writable, hash_partition};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The lines of all parts of an output, sorted.
fn lines(folder: &Path) -> Vec<String> {
    let parts = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file());
    let mut lines: Vec<_> = parts
        .flat_map(|part| {
            fs::read_to_string(part)
                .unwrap()
                .lines()
                .map(String::from)
                .collect::<Vec<_>>()
        })
        .collect();
    lines.sort();
    lines
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    /// A budget of a few hundred bytes spills every few records, and merges in several passes.
    #[test]
    fn values_arrive_in_input_order_whatever_the_settings(
        words in prop::collection::vec("[ab猫]{0,3}", 0..200),
        (threads, partitions, split_size, combines) in (1..4usize, 1..4usize, 1..200u64, any::<bool>()),
        memory in prop::sample::select(vec![600, 5000, 1 << 30]),
    ) {
        let dir = tempfile::tempdir().unwrap();
        let (input, output) = (dir.path().join("in"), dir.path().join("out"));
        fs::write(&input, words.iter().map(|word| format!("{word}\r\n")).collect::<String>()).unwrap();
        let places = Output::text("");
        let mapped = Job::read(Lines::new([&input])).map(|word, out| {
            let emit = if word.len() % 2 == 0 { cipin_mapreduce::Emitter::emit } else { cipin_mapreduce::Emitter::emit_in_order };
            emit(out, Text::from(word), &vec![out.position()])
        });
        let mapped = if combines { mapped.combine(|a, b| [a, b].concat()) } else { mapped };
        let job = mapped.sort_prefix(|word| word.bytes().next().map_or(0, u64::from)).reduce(|word, positions, task| {
            let numbers: Vec<_> = positions.flatten().map(|position| task.number(position)).collect();
            task.to(&places)?.write(word, &format!("{numbers:?}"))
        });
        let runner = Runner { threads, memory, partitions: Some(partitions), split_size: Some(split_size), ..Runner::default() };
        let report = runner.run(job, &output).unwrap();

        let mut expected = BTreeMap::<_, Vec<_>>::new();
        words.iter().enumerate().for_each(|(number, word)| expected.entry(word).or_default().push(number));
        prop_assert_eq!(report.counters.get(Counters::REDUCE_INPUT_GROUPS), expected.len() as u64);
        prop_assert_eq!(lines(&output), expected.iter().map(|(word, numbers)| format!("{word}\t{numbers:?}")).collect::<Vec<_>>());
    }
}

#[test]
fn values_keep_their_order_among_more_keys_than_the_emitter_remembers() {
    const KEYS: i32 = 150_000;
    let dir = tempfile::tempdir().unwrap();
    let job = Job::read(Items(vec![()]))
        .map(|(), out| (0..3 * KEYS).try_for_each(|n| out.emit(n % KEYS, &vec![n / KEYS])))
        .combine(|a, b| [a, b].concat())
        .reduce(|key, values, _| {
            assert_eq!(values.collect::<Vec<_>>(), [[0, 1, 2]]);
            assert_eq!(values.key(), key);
            Ok(())
        });
    let report = Runner::default().run(job, dir.path().join("out")).unwrap();
    assert_eq!(
        report.counters.get(Counters::REDUCE_INPUT_GROUPS),
        KEYS as u64
    );
}

#[test]
fn grouping_gives_a_secondary_sort_and_unread_values_are_passed_over() {
    #[derive(Writable, Clone, PartialEq, Eq, PartialOrd, Ord)]
    struct Reading {
        city: Text,
        degrees: Reverse<i32>,
    }
    for memory in [600, 1 << 30] {
        let dir = tempfile::tempdir().unwrap();
        let hottest = Output::text("hottest");
        let job = Job::read(Items((0..90).collect()))
            .map(|&n: &i32, out| {
                out.emit(
                    Reading {
                        city: ["北京", "上海"][n as usize % 2].into(),
                        degrees: Reverse(n * 7 % 90),
                    },
                    &Bytes(vec![0; 70_000]),
                )
            })
            .partitions(3)
            .partition_by(|key, partitions| hash_partition(&key.city, partitions))
            .group_by(|a, b| a.city == b.city)
            .reduce(|first, values, task| {
                values.nth(1);
                task.to(&hottest)?.write(
                    &first.city,
                    &format!("{} {}", first.degrees.0, values.key().degrees.0),
                )
            });
        Runner {
            memory,
            ..Runner::default()
        }
        .run(job, dir.path().join("out"))
        .unwrap();
        assert_eq!(
            lines(&dir.path().join("out/hottest")),
            ["上海\t89 87", "北京\t88 86"]
        );
    }
}

#[test]
fn a_map_only_job_feeds_the_next_through_a_sequence_file() {
    let dir = tempfile::tempdir().unwrap();
    let (first, second) = (dir.path().join("first"), dir.path().join("second"));
    let (squares, log) = (
        Output::sequence_file("squares", Compression::Block(Codec::Lz4)),
        Output::new("log", Ok),
    );
    let job = Job::read(Items(vec![1, 2, 3])).map_only(|n: &i32, task| {
        task.count("odd", u64::from(n % 2 == 1));
        write!(task.to(&log)?, "{n}")?;
        Ok(task.to(&squares)?.write(n, &i64::from(n * n))?)
    });
    assert_eq!(
        Runner::default()
            .run(job, &first)
            .unwrap()
            .counters
            .get("odd"),
        2
    );
    assert!(first.join("_SUCCESS").exists() && first.join("squares/part-m-00002").exists());
    assert_eq!(lines(&first.join("log")), ["1", "2", "3"]);

    let sums = Output::text("");
    let job = Job::read(SequenceFiles::<i32, i64>::new([first.join("squares")]))
        .map(|(n, square), out| out.emit(n % 2, square))
        .reduce(|parity, squares, task| task.to(&sums)?.write(parity, &squares.sum::<i64>()));
    Runner::default().run(job, &second).unwrap();
    assert_eq!(
        fs::read_to_string(second.join("part-r-00000")).unwrap(),
        "0\t4\n1\t10\n"
    );
}

#[test]
fn a_failure_names_the_task_and_the_cause_and_publishes_nothing() {
    let dir = tempfile::tempdir().unwrap();
    let fail = |bad_map: i32, partition: usize| {
        let job = Job::read(Items((0..8).collect()))
            .map(|&n: &i32, out| {
                if n >= bad_map {
                    Err(format!("no {n}").into())
                } else {
                    out.emit(n, &())
                }
            })
            .partitions(2)
            .partition_by(|_, _| partition)
            .reduce(|n, _, _| panic!("cannot take {n}"));
        let Err(Error::Task { task, cause }) = Runner::default().run(job, dir.path().join("out"))
        else {
            panic!("the job succeeded")
        };
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
        (task, cause.to_string())
    };
    assert_eq!(fail(5, 0), (TaskId::Map(5), "no 5".into()));
    assert_eq!(
        fail(8, 1),
        (TaskId::Reduce(1), "panic: cannot take 0".into())
    );
    assert_eq!(
        fail(8, 2),
        (
            TaskId::Map(0),
            "the partitioner chose partition 2, but there are 2".into()
        )
    );
}

#[test]
fn an_output_that_exists_is_kept() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("mine"), "").unwrap();
    let job = Job::read(Items(vec![()])).map_only(|(), _| Ok(()));
    assert!(matches!(
        Runner::default().run(job, dir.path()),
        Err(Error::OutputExists(_))
    ));
}

#[test]
fn groups_stay_whole_without_a_partitioner() {
    let (dir, sums) = (tempfile::tempdir().unwrap(), Output::text(""));
    let job = || {
        Job::read(Items((0..20).collect()))
            .map(|&n: &u64, out| out.emit((n % 2, n), &1u64))
            .group_by(|a, b| a.0 == b.0)
            .reduce(|key, ones, task| task.to(&sums)?.write(&key.0, &ones.sum::<u64>()))
    };
    let runner = Runner {
        partitions: Some(4),
        ..Runner::default()
    };
    runner.run(job(), dir.path()).unwrap();
    assert_eq!(lines(dir.path()), ["0\t10", "1\t10"]);

    let printed_by_main = format!("{:?}", runner.run(job(), dir.path()).unwrap_err());
    assert!(
        printed_by_main.contains("already exists"),
        "{printed_by_main}"
    );
}
