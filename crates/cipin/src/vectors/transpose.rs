//! Turning postings, which go by term, into rows, which go by document.
//!
//! This is a job whose key is a band of documents small enough for memory. Its mappers cut each term's postings at
//! the bands' edges, and each band is then sorted by itself.

use std::sync::{Mutex, PoisonError};

use cipin_mapreduce::{Emitter, Items, Job, Location, Runner};
use cipin_writable::{Bytes, Text, Writable};

use super::columns::Columns;
use crate::number_lists::{pack, unpack};
use crate::{Error, Result, ResultFolder, in_order, job_runner};

/// Consecutive documents with their terms.
pub(crate) struct Band {
    pub first: u64,
    pub documents: Vec<BandDocument>,
    /// In column order.
    pub terms: Vec<BandTerm>,
    /// Each document's terms in column order, as a place in `terms` and a tf.
    entries: Vec<(u32, u32)>,
    ends: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct BandDocument {
    pub length: u64,
    pub id: Text,
    pub label: Option<Text>,
}

#[derive(Writable)]
pub(crate) struct BandTerm {
    pub column: u32,
    pub df: u64,
    /// Empty unless it was asked for.
    pub term: Text,
}

impl Band {
    pub fn rows(&self) -> impl Iterator<Item = (&BandDocument, &[(u32, u32)])> {
        let ranges = [&0].into_iter().chain(&self.ends).zip(&self.ends);
        self.documents.iter().zip(ranges.map(|(&start, &end)| &self.entries[start as usize..end as usize]))
    }

    pub fn postings(&self) -> usize {
        self.entries.len()
    }

    /// `pieces` are what the mappers emitted: terms, each followed by its documents and tfs.
    fn sort(first: u64, documents: Vec<BandDocument>, pieces: Vec<Bytes>) -> cipin_writable::Result<Self> {
        let (mut terms, mut docs, mut tfs) = (Vec::new(), Vec::new(), Vec::new());
        for piece in pieces {
            let bytes = &mut &piece.0[..];
            while !bytes.is_empty() {
                let (term, start) = (BandTerm::read(bytes)?, docs.len());
                unpack(bytes, &mut docs, |doc| doc as u16)?;
                unpack(bytes, &mut tfs, |tf| tf)?;
                terms.push((term, start..docs.len()));
            }
        }
        // Each part's terms are in order already, which this sort makes use of.
        terms.sort_by_key(|(term, _)| term.column);
        let mut next = vec![0u32; documents.len()];
        docs.iter().for_each(|&doc| next[usize::from(doc)] += 1);
        next.iter_mut().fold(0, |start, len| start + std::mem::replace(len, start));
        let mut entries = vec![(0, 0); docs.len()];
        for ((_, range), term) in terms.iter().zip(0..) {
            for (&doc, &tf) in docs[range.clone()].iter().zip(&tfs[range.clone()]) {
                let at = &mut next[usize::from(doc)];
                entries[*at as usize] = (term, tf);
                *at += 1;
            }
        }
        Ok(Self { first, documents, terms: terms.into_iter().map(|(term, _)| term).collect(), entries, ends: next })
    }
}

pub(crate) struct Transposition<'a> {
    pub text: &'a ResultFolder,
    pub columns: &'a Columns,
    pub with_terms: bool,
    pub runner: &'a Runner,
}

impl Transposition<'_> {
    /// Makes something of each band on several threads, and gives those to `consume` in order.
    pub fn run<T>(&self, work: impl Fn(Band) -> Result<T> + Sync, consume: impl FnMut(T) -> Result + Send) -> Result {
        let mut runner = job_runner(self.runner)?;
        runner.memory = runner.memory.saturating_sub(self.columns.bytes()).max(32 << 20);
        let workers = runner.workers();
        let edges = self.edges((runner.memory / workers / 256).min(1 << 20) as u64)?;
        let folder = Location::from(runner.temp_dir.clone().unwrap_or_else(std::env::temp_dir));

        let produce = |send: &mut (dyn FnMut(_) -> Result + Send)| {
            let (mut cursor, mut sent) = (self.text.document_cursor(|_| true)?, 0);
            // A band without postings has no key, but its rows must come all the same.
            let send_through = Mutex::new(|band: usize, mut pieces: Vec<Bytes>| -> Result {
                for next in std::mem::replace(&mut sent, band + 1)..(band + 1).min(edges.len() - 1) {
                    let mut documents = Vec::with_capacity((edges[next + 1] - edges[next]) as usize);
                    for _ in edges[next]..edges[next + 1] {
                        let row =
                            cursor.next()?.ok_or_else(|| Error::Other("the documents table has changed".into()))?;
                        documents.push(BandDocument {
                            length: row.length,
                            id: row.id.into(),
                            label: row.label.map(Into::into),
                        });
                    }
                    send((
                        edges[next] as u64,
                        documents,
                        if next == band { std::mem::take(&mut pieces) } else { Vec::new() },
                    ))?;
                }
                Ok(())
            });
            let send_through = |band, pieces| send_through.lock().unwrap_or_else(PoisonError::into_inner)(band, pieces);
            let job = Job::read(Items((0..self.text.parts()).collect()))
                .map(|&part, out| Ok(self.cut_part(part, &edges, out)?))
                .partitions(1)
                .reduce(|&band, pieces, _| Ok(send_through(band as usize, pieces.collect())?));
            runner.run_into(job, &folder)?;
            send_through(edges.len(), Vec::new())
        };
        let sort = |(first, documents, pieces)| {
            work(Band::sort(first, documents, pieces).map_err(|error| Error::Other(error.into()))?)
        };
        in_order(workers, produce, sort, consume)
    }

    /// The first doc of each band, and then N. A document's length is the most postings that it can have.
    fn edges(&self, most_postings: u64) -> Result<Vec<i64>> {
        const DOCUMENT_COST: u64 = 2;
        const MOST_DOCUMENTS: i64 = 1 << 16;
        let (mut edges, mut cost) = (Vec::new(), u64::MAX);
        self.text.each_document(|row| {
            if cost >= most_postings || edges.last() == Some(&(row.doc as i64 - MOST_DOCUMENTS)) {
                edges.push(row.doc as i64);
                cost = 0;
            }
            cost += row.length + DOCUMENT_COST;
            Ok(())
        })?;
        edges.push(self.text.manifest().documents as i64);
        Ok(edges)
    }

    fn cut_part(&self, part: usize, edges: &[i64], out: &mut Emitter<u64, Bytes>) -> Result {
        let (mut next_column, mut current) = (self.columns.of_part(part), None);
        let (mut pieces, mut held) = (vec![Bytes::default(); edges.len()], 0);
        let flush = |pieces: &mut [Bytes], out: &mut Emitter<u64, Bytes>| {
            let filled = (0..).zip(pieces).filter(|(_, piece)| !piece.0.is_empty());
            filled.into_iter().try_for_each(|(band, piece)| out.emit(band, &std::mem::take(piece)))
        };
        self.text.each_postings_row(part, None, |row| {
            self.runner.progress.check()?;
            if row.is_first {
                let term = if self.with_terms { row.term } else { "" };
                current = next_column().map(|(column, df)| BandTerm { column, df, term: term.into() });
            }
            let Some(term) = &current else { return Ok(()) };
            let (mut docs, mut tfs, mut band) = (row.docs, row.tfs, 0);
            while let Some(&doc) = docs.first() {
                if edges[band + 1] <= doc {
                    band +=
                        if edges[band + 2] > doc { 1 } else { edges[band + 1..].partition_point(|&edge| edge <= doc) };
                }
                let (len, piece) = (docs.iter().take_while(|&&doc| doc < edges[band + 1]).count(), &mut pieces[band].0);
                held -= piece.capacity();
                term.write(piece);
                pack(docs[..len].iter().map(|doc| (doc - edges[band]) as u32), piece);
                pack(tfs[..len].iter().map(|&tf| tf as u32), piece);
                held += piece.capacity();
                (docs, tfs) = (&docs[len..], &tfs[len..]);
            }
            if held > out.memory().min(64 << 20) / 2 {
                held = 0;
                flush(&mut pieces, out)?;
            }
            Ok(())
        })?;
        Ok(flush(&mut pieces, out)?)
    }
}
