//! Joining results: the count's own reducer, fed from their tables instead of from text.

use cipin_mapreduce::{Emitter, Items, Job, Location, Position, Runner};

use super::records::{BatchStart, BatchedDocument, Batcher, Block, Key, Value};
use super::reducer::{CountReducer, Numbering};
use crate::budget::job_runner;
use crate::result::{Draft, NoticeLog, TermCursor, check_alike, each_postings_row};
use crate::{Manifest, Mismatch, Result, ResultFolder, Usage};

/// One map task's share of a result: a part of its postings, or with `None` its documents.
struct Split<'a> {
    result: &'a ResultFolder,
    first_doc: u64,
    part: Option<usize>,
}

/// Writes the result that one count over all the inputs of `results` would give. `output` may be one of them.
pub fn merge(
    results: &[&ResultFolder],
    output: impl Into<Location>,
    overwrite: bool,
    runner: &Runner,
) -> Result<ResultFolder> {
    let first = results
        .iter()
        .find(|result| result.manifest().documents > 0)
        .or(results.first());
    let first = first.ok_or(Usage::NothingToMerge)?;
    let (mut splits, mut first_doc, mut postings) = (Vec::new(), 0, 0);
    for &result in results {
        check_alike(first, result)?;
        if result.manifest().documents > u32::MAX.into() {
            return Err(Mismatch::ManyDocuments(result.location().clone()).into());
        }
        splits.extend(
            (0..result.parts())
                .map(Some)
                .chain([None])
                .map(|part| Split {
                    result,
                    first_doc,
                    part,
                }),
        );
        first_doc += result.manifest().documents;
        postings += result.manifest().postings;
    }
    let documents = first_doc;
    let (runner, fields) = (
        job_runner(
            runner,
            results
                .iter()
                .map(|result| result.manifest().settings().bytes())
                .sum(),
        )?,
        &first.manifest().fields,
    );
    let draft = Draft::begin(&output.into(), overwrite)?;
    let job = Job::read(Items(splits))
        .map(|split, out| match split.part {
            Some(part) => Ok(emit_postings(split, part, out)?),
            None => Ok(emit_documents(split, documents, out)?),
        })
        .partitions(
            runner
                .partitions
                .unwrap_or(runner.workers().min(1 + (postings >> 17) as usize)),
        )
        .partition_by(Key::partition)
        .sort_prefix(Key::prefix)
        .reduce_with(|task| CountReducer::new(fields, Numbering::Final, task));
    let report = runner.run_into(job, &draft.folder())?;

    let mut manifest = Manifest::new(fields.clone(), first.manifest().analyzer.clone(), &report);
    manifest.inputs = results
        .iter()
        .flat_map(|result| result.manifest().inputs.clone())
        .collect();
    let mut log = NoticeLog::new(&draft.folder());
    results
        .iter()
        .try_for_each(|result| result.each_notice(|notice| log.add(notice)))?;
    log.finish(&mut manifest)?;
    draft.publish(manifest, &runner)
}

fn emit_postings(
    &Split {
        result, first_doc, ..
    }: &Split,
    part: usize,
    out: &mut Emitter<Key, Value>,
) -> Result {
    let (mut terms, mut counts, mut gaps) = (
        TermCursor::open(result, part, None)?,
        Vec::new(),
        Vec::new(),
    );
    let mut value = Value::Postings(Block::default());
    each_postings_row(result, part, None, |row| {
        counts.clear();
        if row.is_first {
            counts.extend(terms.next()?.iter().flat_map(|totals| totals.counts()));
        }
        gaps.clear();
        gaps.push(0);
        gaps.extend(row.docs.windows(2).map(|docs| (docs[1] - docs[0]) as u32));
        let Value::Postings(block) = &mut value else {
            unreachable!()
        };
        let base = Position {
            split: 0,
            index: first_doc + row.docs[0] as u64,
        };
        block.fill(
            base,
            &counts,
            gaps.iter().copied(),
            row.tfs.iter().map(|&tf| tf as u32),
        );
        Ok(out.emit_in_order(Key::Term(row.term.into()), &value)?)
    })
}

/// `documents` are those of all the results.
fn emit_documents(
    &Split {
        result, first_doc, ..
    }: &Split,
    documents: u64,
    out: &mut Emitter<Key, Value>,
) -> Result {
    let mut batcher = Batcher::default();
    result.each_document(|row| {
        let entry = BatchedDocument {
            id: row.id.into(),
            label: row.label.unwrap_or_default().into(),
            title: row.title.into(),
            length: row.length,
            line: 0,
        };
        let doc = first_doc + row.doc;
        let start = BatchStart::new(
            doc as f64 / documents as f64,
            Position {
                split: 0,
                index: doc,
            },
        );
        Ok(batcher.push(start, row.source, 0, entry, out)?)
    })?;
    Ok(batcher.flush(out)?)
}
