//! Times each feature through the library, for `bench/run.py interfaces`: `time_each CORPUS WORD FOLDER`
//!
//! It prints each feature's name, its seconds, and the rows that it gave.

use std::path::PathBuf;
use std::time::Instant;

use cipin::corpus::{Item, read_in_order};
use cipin::{
    Cloud, Context, Count, Discover, HtmlReport, Keywords, Lookup, Pairs, Result, ResultFolder,
    Runner, Table, TemporaryResult, Top, Vectors,
};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn time(name: &str, work: impl FnOnce(&mut usize) -> Result) -> Result {
    let (start, mut rows) = (Instant::now(), 0);
    work(&mut rows)?;
    println!("{name}\t{}\t{rows}", start.elapsed().as_secs_f64());
    Ok(())
}

/// Adds to the rows, in the form that the library's callbacks take.
fn add(rows: &mut usize, more: usize) -> Result {
    *rows += more;
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [corpus, word, folder] = &args[..] else {
        return Err("usage: time_each CORPUS WORD FOLDER".into());
    };
    let (out, runner) = (|name| PathBuf::from(folder).join(name), Runner::default());
    let documents = |result: &ResultFolder| result.manifest().documents as usize;
    let open = || ResultFolder::open(out("result"));

    time("count", |rows| {
        add(
            rows,
            documents(&Count::default().run([corpus], out("result"))?),
        )
    })?;
    time("read", |rows| {
        let mut each = |item: Item<'_>| Ok(add(rows, matches!(item, Item::Document(_)).into())?);
        Ok(read_in_order(
            vec![corpus.into()],
            Default::default(),
            u64::MAX,
            &mut each,
        )?)
    })?;
    time("top", |rows| add(rows, Top::default().run(&open()?)?.len()))?;
    time("top by month", |rows| {
        let months = Top::default().by_group(&open()?, "month")?;
        months
            .iter()
            .try_for_each(|(_, terms)| add(rows, terms.len()))
    })?;
    time("top where", |rows| {
        let half = TemporaryResult::subset(&open()?, &["month<=2020-06".parse()?], &runner)?;
        add(rows, Top::default().run(&half)?.len())
    })?;
    time("term", |rows| {
        Lookup(&open()?).each_counted_posting(word, usize::MAX, |_, _, _| add(rows, 1))
    })?;
    time("table", |rows| {
        let table = Table {
            words: vec![word.clone()],
            ..Table::default()
        };
        table.rows(&open()?)?.each(|_| add(rows, 1))
    })?;
    time("keywords", |rows| {
        Keywords::default().by_document(&open()?, |_, _, best| add(rows, best.len()))
    })?;
    time("keywords by month", |rows| {
        let months = Keywords::default().by(&open()?, "month")?;
        months
            .iter()
            .try_for_each(|(_, best)| add(rows, best.len()))
    })?;
    time("vectors", |rows| {
        add(rows, Vectors::default().matrix(&open()?)?.1.len())
    })?;
    time("cloud", |rows| {
        add(
            rows,
            Cloud::default().svg(&open()?)?.matches("<text").count(),
        )
    })?;
    time("report", |rows| {
        HtmlReport::default().write(&open()?, out("report.html"))?;
        add(
            rows,
            std::fs::read_to_string(out("report.html"))?
                .matches("<text")
                .count(),
        )
    })?;
    time("merge", |rows| {
        add(
            rows,
            documents(&cipin::merge(&[&open()?], out("merged"), false, &runner)?),
        )
    })?;
    time("discover", |rows| {
        add(rows, Discover::default().run([corpus])?.words.len())
    })?;
    time("pairs", |rows| {
        add(rows, Pairs::default().run([corpus])?.pairs.len())
    })?;
    time("context", |rows| {
        let context = Context {
            words: vec![word.clone()],
            ..Context::default()
        };
        context
            .run([corpus], |found| add(rows, found.len()))
            .map(drop)
    })?;
    Ok(())
}
