//! A band of documents, and putting one together from its pieces.

use cipin_writable::{Bytes, Text, Writable};

use crate::number_lists::unpack;
use crate::{Damage, Error, Result, ResultFolder};

/// What a mapper has for one band.
#[derive(Writable)]
pub(crate) enum Piece {
    /// Terms, each followed by its documents and tfs.
    Postings(Bytes),
    Documents(Vec<BandDocument>),
}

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

#[derive(Writable)]
pub(crate) struct BandDocument {
    pub doc: u64,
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
    pub fn sort(text: &ResultFolder, edges: &[i64], band: u64, pieces: Vec<Piece>) -> Result<Self> {
        let (mut documents, mut terms, mut docs, mut tfs) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for piece in pieces {
            let postings = match piece {
                Piece::Postings(postings) => postings,
                Piece::Documents(some) => {
                    documents.extend(some);
                    continue;
                }
            };
            let bytes = &mut &postings.0[..];
            while !bytes.is_empty() {
                let (term, start) = (BandTerm::read(bytes)?, docs.len());
                unpack(bytes, &mut docs, |doc| doc as u16)?;
                unpack(bytes, &mut tfs, |tf| tf)?;
                terms.push((term, start..docs.len()));
            }
        }
        let (first, end) = (edges[band as usize] as u64, edges[band as usize + 1] as u64);
        documents.sort_by_key(|document| document.doc);
        if !documents.iter().map(|document| document.doc).eq(first..end) {
            return Err(Error::Damaged(
                text.location().join("documents"),
                Damage::Shape,
            ));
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
