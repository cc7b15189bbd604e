//! Cutting a result's tables at the edges of bands.

use cipin_mapreduce::{Emitter, Runner};
use cipin_writable::{Bytes, Text, Writable};

use super::band::{BandDocument, BandTerm, Piece};
use crate::number_lists::pack;
use crate::result::{DocumentCursor, Lists, each_counted_row};
use crate::vectors::columns::Columns;
use crate::{Result, ResultFolder};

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

/// The first doc of each band, and then N. The bands are small enough for `runner`'s threads to hold one each.
pub(crate) fn edges(text: &ResultFolder, runner: &Runner) -> Result<Vec<i64>> {
    /// What a posting may take at the most, from the shuffle to the rendered row.
    const POSTING_BYTES: usize = 256;
    const DOCUMENT_COST: u64 = 2;
    const MOST_DOCUMENTS: i64 = 1 << 16;
    let most_postings = (runner.memory / runner.workers() / POSTING_BYTES).min(1 << 20) as u64;
    let (mut edges, mut cost) = (Vec::new(), u64::MAX);
    text.each_document(|row| {
        if cost >= most_postings || edges.last() == Some(&(row.doc as i64 - MOST_DOCUMENTS)) {
            edges.push(row.doc as i64);
            cost = 0;
        }
        let text_bytes = row.id.len() + row.label.map_or(0, str::len);
        // A document's length is the most postings that it can have.
        cost += row.length + DOCUMENT_COST + text_bytes as u64 / 32;
        Ok(())
    })?;
    edges.push(text.manifest().documents as i64);
    Ok(edges)
}

/// The mapper. A piece's key is the number of its band.
pub(crate) struct Cutting<'a> {
    pub text: &'a ResultFolder,
    pub wanted: Wanted<'a>,
    pub edges: &'a [i64],
}

impl Cutting<'_> {
    pub fn cut_part(&self, part: usize, out: &mut Emitter<u64, Piece>) -> Result {
        self.cut_documents(part, out)?;
        self.cut_postings(part, out)
    }

    fn cut_documents(&self, part: usize, out: &mut Emitter<u64, Piece>) -> Result {
        let mut rows = DocumentCursor::open(self.text, part..part + 1, |_| true)?;
        let (mut band, mut documents) = (0, Vec::new());
        loop {
            let row = rows.next()?;
            let next_band = row.map(|row| band_of(row.doc as i64, self.edges, band));
            if next_band != Some(band) && !documents.is_empty() {
                out.emit(
                    band as u64,
                    &Piece::Documents(std::mem::take(&mut documents)),
                )?;
                out.advance(0)?;
            }
            let Some((row, next_band)) = row.zip(next_band) else {
                return Ok(());
            };
            band = next_band;
            documents.push(BandDocument {
                doc: row.doc,
                length: row.length,
                id: row.id.into(),
                label: row.label.map(Into::into),
            });
        }
    }

    fn cut_postings(&self, part: usize, out: &mut Emitter<u64, Piece>) -> Result {
        let edges = self.edges;
        let (mut describe, mut current) = (self.wanted.of_part(part), None);
        let (mut pieces, mut held) = (vec![Bytes::default(); edges.len()], 0);
        let flush = |pieces: &mut [Bytes], out: &mut Emitter<u64, Piece>| {
            let filled = (0..).zip(pieces).filter(|(_, piece)| !piece.0.is_empty());
            filled.into_iter().try_for_each(|(band, piece)| {
                out.emit(band, &Piece::Postings(std::mem::take(piece)))
            })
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
            out.advance(0)?;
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
