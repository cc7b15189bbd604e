//! Joining results, or taking some documents out of one: the count's own reducer, fed from tables instead of from text.

use cipin_corpus::Options;
use cipin_mapreduce::{Emitter, Items, Job, Location, Position, Runner};

use super::records::{BatchStart, BatchedDocument, Batcher, Block, Key, Value};
use super::reducer::{CountReducer, Numbering};
use crate::budget::job_runner;
use crate::result::{
    Draft, FieldCount, Layout, Lists, NoticeLog, TermCursor, check_alike, each_counted_row,
};
use crate::{Manifest, Mismatch, Result, ResultFolder, Usage};

/// In a [`Share`], the number of a document that is not taken.
pub(super) const LEFT_OUT: u32 = u32::MAX;

/// What a new result takes from an old one.
#[derive(Clone, Copy)]
pub(super) struct Share<'a> {
    pub result: &'a ResultFolder,
    /// For each doc, its number among those that are taken. `None` takes them all.
    pub numbers: Option<&'a [u32]>,
    pub documents: u64,
}

/// One map task's part of a share: a part of its postings, or with `None` its documents.
struct Split<'a> {
    share: Share<'a>,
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
    results
        .iter()
        .try_for_each(|result| check_alike(first, result))?;
    let shares: Vec<_> = results
        .iter()
        .map(|&result| Share {
            result,
            numbers: None,
            documents: result.manifest().documents,
        })
        .collect();
    let runner = job_runner(
        runner,
        results
            .iter()
            .map(|result| result.manifest().settings().bytes())
            .sum(),
    )?;
    let draft = Draft::begin(&output.into(), overwrite)?;
    let manifest = write_tables(&shares, first, &draft, &runner)?;
    draft.publish(manifest, &runner)
}

/// Writes the tables and the notices of some shares together. `model` gives the analyzer and the fields.
pub(super) fn write_tables(
    shares: &[Share],
    model: &ResultFolder,
    draft: &Draft,
    runner: &Runner,
) -> Result<Manifest> {
    let (mut splits, mut documents) = (Vec::new(), 0);
    for &share in shares {
        if share.result.manifest().documents >= LEFT_OUT.into() {
            return Err(Mismatch::ManyDocuments(share.result.location().clone()).into());
        }
        splits.extend(
            (0..share.result.parts())
                .map(Some)
                .chain([None])
                .map(|part| Split {
                    share,
                    first_doc: documents,
                    part,
                }),
        );
        documents += share.documents;
    }
    let manifests = || shares.iter().map(|share| share.result.manifest());
    let (fields, layout) = (&model.manifest().fields, Layout::of_all(manifests()));
    let postings: u64 = manifests().map(|manifest| manifest.postings).sum();
    let job = Job::read(Items(splits))
        .map(|split, out| match split.part {
            Some(part) => Ok(emit_postings(split, part, &layout, out)?),
            None => Ok(emit_documents(split, documents, &layout, out)?),
        })
        .partitions(
            runner
                .partitions
                .unwrap_or(runner.workers().min(1 + (postings >> 17) as usize)),
        )
        .partition_by(Key::partition)
        .sort_prefix(Key::prefix)
        .reduce_with(|task| CountReducer::new(fields, &layout, Numbering::Final, task));
    let report = runner.run_into(job, &draft.folder())?;

    let mut manifest = Manifest::new(
        fields.clone(),
        layout,
        model.manifest().analyzer.clone(),
        &report,
    );
    manifest.inputs = manifests()
        .flat_map(|manifest| manifest.inputs.clone())
        .collect();
    manifest.input_options = manifests()
        .find(|manifest| manifest.format > 1)
        .unwrap_or(model.manifest())
        .input_options
        .clone();
    let mut log = NoticeLog::new(&draft.folder());
    shares
        .iter()
        .try_for_each(|share| share.result.each_notice(|notice| log.add(notice)))?;
    log.finish(&mut manifest)?;
    Ok(manifest)
}

fn emit_postings(
    &Split {
        share, first_doc, ..
    }: &Split,
    part: usize,
    layout: &Layout,
    out: &mut Emitter<Key, Value>,
) -> Result {
    let Share {
        result, numbers, ..
    } = share;
    let weights: Vec<_> = result
        .manifest()
        .fields
        .iter()
        .map(|field| u64::from(field.weight))
        .collect();
    // The postings tell a term's counts if they know the fields. Otherwise the terms table does, for all its documents.
    let lists = Lists {
        tfs: true,
        counts: false,
        fields: numbers.is_some() || layout.has_counts,
    };
    let mut terms = (!lists.fields)
        .then(|| TermCursor::open(result, part, None))
        .transpose()?;
    let (mut taken, mut counts, mut in_fields) = (Vec::new(), Vec::new(), Vec::new());
    let mut value = Value::Postings(Block::default());
    each_counted_row(result, part, None, lists, &mut |counted| {
        let row = counted.row;
        // Each posting that is taken, as its new number and its place. The others are written and overwritten.
        taken.resize(row.docs.len(), (0, 0));
        let mut len = 0;
        for (&doc, place) in row.docs.iter().zip(0u32..) {
            let number = numbers.map_or(doc as u32, |numbers| numbers[doc as usize]);
            taken[len] = (number, place);
            len += usize::from(number != LEFT_OUT);
        }
        let taken @ &[(first, _), ..] = &taken[..len] else {
            return Ok(());
        };
        let tfs = taken
            .iter()
            .map(|&(_, place)| row.tfs[place as usize] as u32);

        in_fields.clear();
        for &(field, list) in counted.in_fields {
            let in_field = taken.iter().filter(|&&(_, place)| list[place as usize] > 0);
            in_fields.extend(in_field.map(|&(number, place)| FieldCount {
                doc: (number - first).into(),
                field: field as u32,
                count: list[place as usize] as u32,
            }));
        }
        in_fields.sort_by_key(|entry| entry.doc);
        counts.clear();
        match &mut terms {
            Some(terms) if row.is_first => {
                counts.extend(terms.next()?.iter().flat_map(|totals| totals.counts()))
            }
            Some(_) => {}
            None => sum_by_field(
                tfs.clone().map(u64::from).sum(),
                &in_fields,
                &weights,
                &mut counts,
            ),
        }

        let Value::Postings(block) = &mut value else {
            unreachable!()
        };
        let gaps = (0..len).map(|at| taken[at].0 - taken[at.saturating_sub(1)].0);
        let stored = in_fields.iter().copied().filter(|_| layout.has_counts);
        block.fill(
            Position {
                split: 0,
                index: first_doc + u64::from(first),
            },
            &counts,
            gaps,
            tfs,
            stored,
        );
        Ok(out.emit_in_order(Key::Term(row.term.into()), &value)?)
    })
}

/// Fills `counts` by field. What the other fields leave of `tf` is the body's.
fn sum_by_field(mut tf: u64, in_fields: &[FieldCount], weights: &[u64], counts: &mut Vec<u64>) {
    counts.resize(weights.len(), 0);
    for entry in in_fields {
        counts[entry.field as usize] += u64::from(entry.count);
        tf -= u64::from(entry.count) * weights[entry.field as usize];
    }
    counts[Options::BODY] = tf / weights[Options::BODY];
}

/// `documents` are those of all the shares.
fn emit_documents(
    &Split {
        share, first_doc, ..
    }: &Split,
    documents: u64,
    layout: &Layout,
    out: &mut Emitter<Key, Value>,
) -> Result {
    let own = &share.result.manifest().kept;
    let places: Vec<_> = layout
        .kept
        .iter()
        .map(|name| own.iter().position(|own| own == name))
        .collect();
    let mut batcher = Batcher::default();
    share.result.each_document(|row| {
        let number = share
            .numbers
            .map_or(row.doc as u32, |numbers| numbers[row.doc as usize]);
        if number == LEFT_OUT {
            return Ok(());
        }
        let entry = BatchedDocument {
            id: row.id.into(),
            label: row.label.unwrap_or_default().into(),
            title: row.title.into(),
            length: row.length,
            words: row.words,
            date: row.date.unwrap_or_default().into(),
            kept: places
                .iter()
                .map(|place| {
                    place
                        .map(|place| row.kept[place].clone())
                        .unwrap_or_default()
                })
                .collect(),
            line: 0,
        };
        let doc = first_doc + u64::from(number);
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
