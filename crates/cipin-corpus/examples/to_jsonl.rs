//! Prints the documents of any corpus as JSON Lines: `to_jsonl INPUT...`

use std::io::{BufWriter, Write};

use cipin_corpus::{Cause, Document, Item, Options, read_in_order};

fn main() -> Result<(), Cause> {
    let sources = std::env::args_os().skip(1).map(Into::into).collect();
    let mut out = BufWriter::new(std::io::stdout());
    read_in_order(sources, Options::default(), u64::MAX, &mut |item| {
        if let Item::Document(Document {
            id, label, fields, ..
        }) = item
        {
            let (title, body) = (&fields[Options::TITLE], &fields[Options::BODY]);
            writeln!(
                out,
                "{}",
                serde_json::json!({"id": id, "label": label, "title": title, "body": body})
            )?;
        }
        Ok(())
    })?;
    Ok(out.flush()?)
}
