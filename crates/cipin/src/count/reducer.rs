use cipin_corpus::Line;
use cipin_mapreduce::{Output, Position, Reducer, Result, Task, Values};

use super::records::{Batch, Key, Value};
use crate::Field;
use crate::input::documents::LineNumbers;
use crate::result::{
    DocumentRow, DocumentsWriter, FieldCount, Layout, PostingsWriter, TermsWriter, Totals,
};

/// What the positions in the records mean.
#[derive(Clone, Copy)]
pub(crate) enum Numbering {
    /// A mapper knows only a document's place in its split.
    BySplit,
    /// The index is the doc.
    Final,
}

/// Writes one part of each of the result's three tables.
pub(crate) struct CountReducer {
    terms: Output<TermsWriter>,
    postings: Output<PostingsWriter>,
    documents: Output<DocumentsWriter>,
    numbering: Numbering,
    lines: LineNumbers,
    weights: Vec<u32>,
    totals: Totals,
    counts: Vec<u64>,
    in_fields: Vec<FieldCount>,
}

impl CountReducer {
    pub fn new(
        fields: &[Field],
        layout: &Layout,
        numbering: Numbering,
        task: &mut Task,
    ) -> Result<Self> {
        let (terms, postings, documents) = (
            TermsWriter::output(fields),
            PostingsWriter::output(fields, layout.has_counts),
            DocumentsWriter::output(layout),
        );
        // Readers need a file with the columns even where there are no rows.
        task.to(&terms)?;
        task.to(&postings)?;
        task.to(&documents)?;
        Ok(Self {
            terms,
            postings,
            documents,
            numbering,
            lines: LineNumbers::new(task.map_counters()),
            weights: fields.iter().map(|field| field.weight).collect(),
            totals: Totals::new(fields.len()),
            counts: vec![0; fields.len()],
            in_fields: Vec::new(),
        })
    }

    fn doc(&self, position: Position, task: &Task) -> u64 {
        match self.numbering {
            Numbering::BySplit => task.number(position),
            Numbering::Final => position.index,
        }
    }

    fn write_documents(&mut self, first: Position, batch: Batch, task: &mut Task) -> Result {
        let Batch {
            source,
            splits_before,
            entries,
        } = batch;
        let docs = self.doc(first, task)..;
        let writer = task.to(&self.documents)?;
        let mut file_and_line = String::new();
        for (doc, entry) in docs.zip(&entries) {
            let id = if !entry.id.is_empty() {
                entry.id.as_str()
            } else if entry.line == 0 {
                &source
            } else {
                let line = self.lines.of(
                    first.split as usize,
                    Line {
                        number: entry.line,
                        splits_before,
                    },
                );
                file_and_line.clear();
                file_and_line.extend([&source, ":", itoa::Buffer::new().format(line)]);
                &file_and_line
            };
            let label = Some(entry.label.as_str()).filter(|label| !label.is_empty());
            writer.write(DocumentRow {
                doc,
                id,
                label,
                title: &entry.title,
                length: entry.length,
                source: &source,
                date: Some(entry.date.as_str()).filter(|date| !date.is_empty()),
                words: entry.words,
                kept: &entry.kept,
            })?;
            self.totals.dated_documents += u64::from(!entry.date.is_empty());
            self.totals.documents += 1;
            self.totals.empty_documents += u64::from(entry.length == 0);
        }
        Ok(())
    }
}

impl Reducer<Key, Value> for CountReducer {
    fn reduce(&mut self, key: &Key, values: &mut Values<Key, Value>, task: &mut Task) -> Result {
        let mut df = 0;
        self.counts.fill(0);
        for value in values {
            match (key, value) {
                (Key::Term(term), Value::Postings(block)) => {
                    let base = self.doc(block.base, task);
                    df += task.to(&self.postings)?.extend(term, |docs, tfs| {
                        block.unpack(base, &mut self.counts, docs, tfs, &mut self.in_fields)
                    })?;
                }
                (Key::Documents(first), Value::Documents(batch)) => {
                    self.write_documents(first.position, batch, task)?
                }
                _ => return Err("a value is under the wrong kind of key".into()),
            }
        }
        if let Key::Term(term) = key {
            let tf = self
                .counts
                .iter()
                .zip(&self.weights)
                .map(|(count, &weight)| count * u64::from(weight))
                .sum();
            task.to(&self.postings)?.end_term(term)?;
            task.to(&self.terms)?.write(term, df, tf, &self.counts)?;
            self.totals.add_term(df, &self.counts);
        }
        Ok(())
    }

    fn finish(&mut self, task: &mut Task) -> Result {
        self.totals.count(task);
        Ok(())
    }
}
