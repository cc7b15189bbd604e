//! Turning postings, which go by term, into rows, which go by document.
//!
//! This is a job whose key is a band of documents small enough for memory. Its mappers cut each term's postings at
//! the bands' edges, and each band is then sorted by itself.

use std::sync::{Mutex, PoisonError};

use cipin_mapreduce::{Emitter, Items, Job, Location, Runner, pool};
use cipin_writable::{Bytes, Text, Writable};

use super::columns::Columns;
use crate::budget::job_runner;
use crate::number_lists::{pack, unpack};
use crate::result::{DocumentCursor, Lists, each_counted_row};
use crate::{Damage, Error, Result, ResultFolder};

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
        self.documents
            .iter()
            .zip(ranges.map(|(&start, &end)| &self.entries[start as usize..end as usize]))
    }

    pub fn postings(&self) -> usize {
        self.entries.len()
    }

    /// Sorts a band's postings by document: it counts each document's, and then puts each in its place.
    fn sort(
        UnsortedBand {
            first,
            documents,
            pieces,
        }: UnsortedBand,
    ) -> Result<Self> {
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
        let mut start = 0;
        for place in &mut next {
            start += std::mem::replace(place, start);
        }
        let mut entries = vec![(0, 0); docs.len()];
        for ((_, range), term) in terms.iter().zip(0..) {
            for (&doc, &tf) in docs[range.clone()].iter().zip(&tfs[range.clone()]) {
                let at = &mut next[usize::from(doc)];
                entries[*at as usize] = (term, tf);
                *at += 1;
            }
        }
        Ok(Self {
            first,
            documents,
            terms: terms.into_iter().map(|(term, _)| term).collect(),
            entries,
            ends: next,
        })
    }
}

struct UnsortedBand {
    first: u64,
    documents: Vec<BandDocument>,
    /// What the mappers emitted: terms, each followed by its documents and tfs.
    pieces: Vec<Bytes>,
}

/// Joins each band's postings with its documents, and hands the bands to the threads in order.
struct BandSender<'a, 's> {
    text: &'a ResultFolder,
    edges: &'a [i64],
    documents: DocumentCursor<'a>,
    next_band: usize,
    submit: &'a mut pool::Submit<'s, UnsortedBand, Error>,
}

impl BandSender<'_, '_> {
    /// Sends the bands before `band`. They have no postings, and so no key in the job, but they still have rows.
    fn send_empty_before(&mut self, band: usize) -> Result {
        while self.next_band < band {
            self.send_next(Vec::new())?;
        }
        Ok(())
    }

    fn send_next(&mut self, pieces: Vec<Bytes>) -> Result {
        let docs = self.edges[self.next_band]..self.edges[self.next_band + 1];
        self.next_band += 1;
        let mut documents = Vec::with_capacity((docs.end - docs.start) as usize);
        for _ in docs.clone() {
            let Some(row) = self.documents.next()? else {
                return Err(Error::Damaged(
                    self.text.location().join("documents"),
                    Damage::Shape,
                ));
            };
            documents.push(BandDocument {
                length: row.length,
                id: row.id.into(),
                label: row.label.map(Into::into),
            });
        }
        (self.submit)(UnsortedBand {
            first: docs.start as u64,
            documents,
            pieces,
        })
    }
}

/// Which postings go into the rows, and with which number.
#[derive(Clone, Copy)]
pub(crate) enum Wanted<'a> {
    /// The tfs of the terms that have a column, perhaps with their spellings.
    Tfs {
        columns: &'a Columns,
        with_terms: bool,
    },
    /// The unweighted counts, or else the tfs, of these sorted terms. Each one's column is its place among them.
    Terms {
        terms: &'a [&'a str],
        with_counts: bool,
    },
}

pub(crate) struct Transposition<'a> {
    pub text: &'a ResultFolder,
    pub wanted: Wanted<'a>,
    pub runner: &'a Runner,
}

impl Transposition<'_> {
    /// Makes something of each band on several threads, and gives those to `consume` in order.
    pub fn run<T>(
        &self,
        work: impl Fn(Band) -> Result<T> + Sync,
        consume: impl FnMut(T) -> Result + Send,
    ) -> Result {
        /// What a posting may take at the most, from the shuffle to the rendered row.
        const POSTING_BYTES: usize = 256;
        let columns = if let Wanted::Tfs { columns, .. } = self.wanted {
            columns.bytes()
        } else {
            0
        };
        let runner = job_runner(
            self.runner,
            columns + self.text.manifest().settings().bytes(),
        )?;
        let edges =
            self.edges((runner.memory / runner.workers() / POSTING_BYTES).min(1 << 20) as u64)?;
        let produce = |submit: &mut pool::Submit<_, _>| self.send_bands(&runner, &edges, submit);
        pool::in_order(
            runner.workers(),
            produce,
            |(): &mut (), band| work(Band::sort(band)?),
            consume,
        )
    }

    fn send_bands(
        &self,
        runner: &Runner,
        edges: &[i64],
        submit: &mut pool::Submit<UnsortedBand, Error>,
    ) -> Result {
        let documents = DocumentCursor::open(self.text, 0..self.text.parts(), |_| true)?;
        // A reducer's closure must be `Sync`, so this needs a mutex, though there is only one reducer.
        let shared = Mutex::new(BandSender {
            text: self.text,
            edges,
            documents,
            next_band: 0,
            submit,
        });
        let sender = || shared.lock().unwrap_or_else(PoisonError::into_inner);
        let job = Job::read(Items((0..self.text.parts()).collect()))
            .map(|&part, out| Ok(self.cut_part(part, edges, out)?))
            .partitions(1)
            .reduce(|&band, pieces, _| {
                sender().send_empty_before(band as usize)?;
                Ok(sender().send_next(pieces.collect())?)
            });
        runner.run_into(
            job,
            &Location::from(runner.temp_dir.clone().unwrap_or_else(std::env::temp_dir)),
        )?;
        sender().send_empty_before(edges.len() - 1)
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
            let text_bytes = row.id.len() + row.label.map_or(0, str::len);
            cost += row.length + DOCUMENT_COST + text_bytes as u64 / 32;
            Ok(())
        })?;
        edges.push(self.text.manifest().documents as i64);
        Ok(edges)
    }

    fn cut_part(&self, part: usize, edges: &[i64], out: &mut Emitter<u64, Bytes>) -> Result {
        let (mut describe, mut current) = (self.wanted.of_part(part), None);
        let (mut pieces, mut held) = (vec![Bytes::default(); edges.len()], 0);
        let flush = |pieces: &mut [Bytes], out: &mut Emitter<u64, Bytes>| {
            let filled = (0..).zip(pieces).filter(|(_, piece)| !piece.0.is_empty());
            filled
                .into_iter()
                .try_for_each(|(band, piece)| out.emit(band, &std::mem::take(piece)))
        };
        let (near, with_counts) = match self.wanted {
            Wanted::Terms { terms, with_counts } => (Some(terms), with_counts),
            Wanted::Tfs { .. } => (None, false),
        };
        let lists = Lists {
            tfs: !with_counts,
            counts: with_counts,
            fields: false,
        };
        each_counted_row(self.text, part, near, lists, &mut |counted| {
            self.runner.progress.check()?;
            let row = counted.row;
            if row.is_first {
                current = describe(row.term);
            }
            let Some(term) = &current else { return Ok(()) };
            let (mut docs, mut tfs, mut band) = (
                row.docs,
                if lists.tfs { row.tfs } else { counted.counts },
                0,
            );
            while let Some(&doc) = docs.first() {
                band = band_of(doc, edges, band);
                let len = docs
                    .iter()
                    .take_while(|&&doc| doc < edges[band + 1])
                    .count();
                let piece = &mut pieces[band].0;
                held -= piece.capacity();
                term.write(piece);
                pack(
                    docs[..len].iter().map(|doc| (doc - edges[band]) as u32),
                    piece,
                );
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

/// Tells of each term of a part, in order, whether it is wanted and as what.
type Describe<'a> = Box<dyn FnMut(&str) -> Option<BandTerm> + 'a>;

impl<'a> Wanted<'a> {
    fn of_part(self, part: usize) -> Describe<'a> {
        match self {
            Self::Tfs {
                columns,
                with_terms,
            } => {
                let mut describe = columns.of_part(part);
                Box::new(move |term| {
                    describe().map(|(column, df)| BandTerm {
                        column,
                        df,
                        term: if with_terms { term } else { "" }.into(),
                    })
                })
            }
            Self::Terms { terms, .. } => Box::new(|term| {
                Some(BandTerm {
                    column: terms.binary_search(&term).ok()? as u32,
                    df: 0,
                    term: Text::default(),
                })
            }),
        }
    }
}

/// The band that holds `doc`, which is `from` or a later one. For a common term it is nearly always the next.
#[inline]
fn band_of(doc: i64, edges: &[i64], from: usize) -> usize {
    match edges[from + 1..] {
        [end, ..] if doc < end => from,
        [_, next_end, ..] if doc < next_end => from + 1,
        ref later => from + later.partition_point(|&edge| edge <= doc),
    }
}

#[test]
fn a_doc_is_in_the_band_whose_edges_enclose_it() {
    let bands: Vec<_> = (0..8)
        .map(|doc| band_of(doc, &[0, 1, 3, 4, 8], 0))
        .collect();
    assert_eq!(bands, [0, 1, 1, 2, 3, 3, 3, 3]);
}
