//! Finding the files that several results hold, so that none is counted twice by mistake.
//!
//! A result does not keep its text. But a file with the same name, the same documents and the same terms is the same file
//! for every count that can be made.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::{Result, ResultFolder};

/// The documents of one file.
struct File {
    source: String,
    docs: Range<u64>,
    /// At first of its name and its documents, and later of its terms too.
    hash: u64,
}

/// The files that an earlier one of `results` holds too, unchanged, under the later one's names for them.
pub fn shared_files(results: &[&ResultFolder]) -> Result<Vec<String>> {
    let with_dates = results.iter().all(|result| result.manifest().format > 1);
    let mut files: Vec<_> = results
        .iter()
        .map(|result| files(result, with_dates))
        .collect::<Result<_>>()?;
    // Reading the postings takes time, and nearly always the documents alone show that no file is shared.
    let holders = first_and_last_holders(&files);
    for (result, files) in results.iter().zip(&mut files) {
        files.retain(|file| holders[&file.hash].0 != holders[&file.hash].1);
        if !files.is_empty() {
            add_terms(result, files)?;
        }
    }
    let holders = first_and_last_holders(&files);
    let later = files
        .into_iter()
        .enumerate()
        .flat_map(|(number, files)| files.into_iter().map(move |file| (number, file)));
    Ok(later
        .filter(|(number, file)| holders[&file.hash].0 < *number)
        .map(|(_, file)| file.source)
        .collect())
}

fn first_and_last_holders(files: &[Vec<File>]) -> HashMap<u64, (usize, usize)> {
    let mut holders = HashMap::default();
    for (number, own) in files.iter().enumerate() {
        own.iter()
            .for_each(|file| holders.entry(file.hash).or_insert((number, number)).1 = number);
    }
    holders
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    value.hash(&mut hasher);
    hasher.finish()
}

fn files(result: &ResultFolder, with_dates: bool) -> Result<Vec<File>> {
    let mut files: Vec<File> = Vec::new();
    result.each_document(|row| {
        // Standard input and a program's memory are no files.
        if row.source.starts_with('<') {
            return Ok(());
        }
        if files
            .last()
            .is_none_or(|last| last.source != row.source || last.docs.end != row.doc)
        {
            // The way to a file depends on the working folder, so only its own name counts.
            files.push(File {
                source: row.source.into(),
                docs: row.doc..row.doc,
                hash: hash(row.source.rsplit('/').next()),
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
        Ok(())
    })?;
    Ok(files)
}

fn add_terms(result: &ResultFolder, files: &mut [File]) -> Result {
    result.each_postings_row(|row| {
        let term = hash(row.term);
        for (doc, tf) in row.docs.iter().map(|&doc| doc as u64).zip(row.tfs) {
            let place = files.partition_point(|file| file.docs.end <= doc);
            if let Some(file) = files.get_mut(place).filter(|file| file.docs.contains(&doc)) {
                file.hash = file
                    .hash
                    .wrapping_add(hash((term, doc - file.docs.start, tf)));
            }
        }
        Ok(())
    })
}
