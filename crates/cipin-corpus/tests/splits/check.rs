//! Reading a file in small splits must give what reading it whole does. The fuzzers use this too.

use cipin_corpus::{
    Cause, Consumer, Corpus, Document, Format, Line, Note, Notice, Options, Reader, Repairs,
    SameSize, Split,
};

#[derive(Default)]
struct Collected {
    /// The lines of each split so far.
    lines: Vec<u64>,
    /// Each document's text or each bad record's cause, with its line.
    records: Vec<(Option<u64>, String)>,
    repairs: Repairs,
}

impl Collected {
    fn push(&mut self, line: Option<Line>, text: String) {
        let line = line.map(|line| {
            line.number
                + self
                    .lines
                    .iter()
                    .rev()
                    .take(line.splits_before as usize)
                    .sum::<u64>()
        });
        self.records.push((line, text));
    }
}

impl Consumer for Collected {
    fn document(
        &mut self,
        Document {
            id,
            label,
            fields,
            line,
            ..
        }: &Document,
    ) -> Result<(), Cause> {
        self.push(*line, format!("{id:?} {label:?} {fields:?}"));
        Ok(())
    }

    fn note(&mut self, note: Note) -> Result<(), Cause> {
        match note {
            Note::Notice(Notice::Skipped { line, cause, .. }, splits_before) => {
                self.push(
                    line.map(|number| Line {
                        number,
                        splits_before,
                    }),
                    cause,
                );
            }
            Note::Read(file) => self.repairs += file.repairs,
            Note::Notice(..) => {}
        }
        Ok(())
    }

    fn advance(&mut self, _: u64) -> Result<(), Cause> {
        Ok(())
    }
}

/// Returns the number of small splits.
pub fn check(bytes: &[u8], format: Option<Format>, split_size: u64) -> usize {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let reader = Reader::new(Options {
        format,
        encoding: Some("utf-8".into()),
        skip_bad: true,
        ..Options::default()
    })
    .unwrap();
    let read = |split_size: u64| {
        let mut collected = Collected::default();
        let mut each = |split: Split| {
            Ok(split
                .read(&reader, &mut collected)
                .map(|lines| collected.lines.push(lines))?)
        };
        let corpus = Corpus::list(vec![file.path().into()], &reader, None).unwrap();
        let done = corpus.splits(&reader, &SameSize(split_size), &mut each);
        // Only the sum of a file's splits can show a wrong encoding, so that is for the caller to judge.
        let done = done.and_then(|()| {
            collected
                .repairs
                .check(&file.path().to_string_lossy(), "UTF-8")
        });
        (
            done.map(|()| collected.records)
                .map_err(|error| error.to_string()),
            collected.lines.len(),
        )
    };
    let (in_splits, splits) = read(split_size);
    assert_eq!(in_splits, read(u64::MAX / 2).0);
    splits
}
