//! Finding the files that several results hold, so that none is counted twice by mistake.
//!
//! A result does not keep its text. But a file with the same name, the same documents and the same terms is the same file
//! for every count that can be made. If it goes on after those documents, it is that file with rows added.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use crate::{Result, ResultFolder};

/// The documents of one file, or its first ones.
#[derive(Clone)]
struct File {
    /// The place of the result that holds it.
    holder: usize,
    source: String,
    docs: Range<u64>,
    /// Of its name and its documents, without their terms.
    hash: u64,
}

/// The files that an earlier one of `results` holds too, as they are or before they grew, under the later one's names for them.
pub fn shared_files(results: &[&ResultFolder]) -> Result<Vec<String>> {
    let with_dates = results.iter().all(|result| result.manifest().format > 1);
    let (mut earlier, mut alike) = (HashMap::<u64, Vec<File>>::default(), Vec::new());
    for (holder, result) in results.iter().enumerate() {
        let own = files(result, holder, with_dates, |beginning| {
            let held = earlier.get(&beginning.hash).into_iter().flatten();
            alike.extend(held.map(|held| [held.clone(), beginning.clone()]));
        })?;
        for file in own {
            earlier.entry(file.hash).or_default().push(file);
        }
    }
    // Reading the postings takes time, and nearly always the documents alone show that no file is shared.
    let holders: HashSet<_> = alike.iter().flatten().map(|file| file.holder).collect();
    let read = |holder: usize| Ok((holder, hashes_of_terms(results[holder])?));
    let hashes: HashMap<_, _> = holders.into_iter().map(read).collect::<Result<_>>()?;
    let terms =
        |file: &File| &hashes[&file.holder][file.docs.start as usize..file.docs.end as usize];

    alike.retain(|[held, later]| terms(held) == terms(later));
    alike.dedup_by_key(|[_, later]| (later.holder, later.docs.start));
    Ok(alike.into_iter().map(|[_, later]| later.source).collect())
}

fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// `on_document` is given each file as far as it has been read.
fn files(
    result: &ResultFolder,
    holder: usize,
    with_dates: bool,
    mut on_document: impl FnMut(&File),
) -> Result<Vec<File>> {
    // Two files in a row have one name if a scraper writes each day's rows to the same place.
    let mut end = 0;
    let input_ends: HashSet<u64> = (result.manifest().inputs.iter())
        .map(|input| {
            end += input.documents;
            end
        })
        .collect();
    let mut files: Vec<File> = Vec::new();
    result.each_document(|row| {
        // Standard input and a program's memory are no files.
        if row.source.starts_with('<') {
            return Ok(());
        }
        if input_ends.contains(&row.doc)
            || files.last().is_none_or(|last| last.source != row.source)
        {
            // The way to a file depends on the working folder, so only its own name counts.
            let hash = hash(row.source.rsplit('/').next());
            files.push(File {
                holder,
                source: row.source.into(),
                docs: row.doc..row.doc,
                hash,
            });
        }
        let file = files.last_mut().expect("one was just added");
        let id = row.id.strip_prefix(row.source).unwrap_or(row.id);
        file.hash = hash((
            file.hash,
            id,
            row.label,
            row.title,
            row.length,
            row.date.filter(|_| with_dates),
        ));
        file.docs.end += 1;
        on_document(file);
        Ok(())
    })?;
    Ok(files)
}

/// For each document, a hash of its terms and their tfs.
fn hashes_of_terms(result: &ResultFolder) -> Result<Vec<u64>> {
    let mut hashes = vec![0u64; result.manifest().documents as usize];
    result.each_postings_row(|row| {
        let term = hash(row.term);
        for (&doc, tf) in row.docs.iter().zip(row.tfs) {
            if let Some(sum) = hashes.get_mut(doc as usize) {
                *sum = sum.wrapping_add(hash((term, tf)));
            }
        }
        Ok(())
    })?;
    Ok(hashes)
}
