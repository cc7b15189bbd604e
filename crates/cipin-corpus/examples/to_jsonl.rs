//! Prints the documents of any corpus as JSON Lines: `to_jsonl INPUT...`

use std::io::{BufWriter, Write};

use cipin_corpus::{Cause, Consumer, Corpus, Document, Note, Options, Reader, SameSize};

struct Printer<W>(W);

impl<W: Write> Consumer for Printer<W> {
    fn document(
        &mut self,
        Document {
            id, label, fields, ..
        }: &Document,
    ) -> Result<(), Cause> {
        let (title, body) = (&fields[Options::TITLE], &fields[Options::BODY]);
        Ok(writeln!(
            self.0,
            "{}",
            serde_json::json!({"id": id, "label": label, "title": title, "body": body})
        )?)
    }

    fn note(&mut self, _: Note) -> Result<(), Cause> {
        Ok(())
    }

    fn advance(&mut self, _: u64) -> Result<(), Cause> {
        Ok(())
    }
}

fn main() -> Result<(), Cause> {
    let reader = Reader::new(Options::default())?;
    let corpus = Corpus::list(
        std::env::args_os().skip(1).map(Into::into).collect(),
        &reader,
        None,
    )?;
    let mut printer = Printer(BufWriter::new(std::io::stdout()));
    corpus.splits(&reader, &SameSize(16 << 20), &mut |split| {
        Ok(split.read(&reader, &mut printer).map(drop)?)
    })?;
    Ok(printer.0.flush()?)
}
