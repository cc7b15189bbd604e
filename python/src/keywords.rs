//! Each document's keywords as Arrow. There may be millions, which as Python's objects would take longer than finding them.

use std::sync::Arc;

use arrow_array::builder::{Float64Builder, Int64Builder, StringBuilder};
use arrow_array::{ArrayRef, RecordBatch};
use cipin::{Keywords, Result, ResultFolder};

/// A batch's strings must stay under 2 GiB.
const BATCH_BYTES: usize = 64 << 20;

#[derive(Default)]
struct Columns {
    docs: Int64Builder,
    ids: StringBuilder,
    terms: StringBuilder,
    tfs: Int64Builder,
    scores: Float64Builder,
}

impl Columns {
    fn finish(&mut self) -> Result<RecordBatch> {
        let columns: [(_, ArrayRef); _] = [
            ("doc", Arc::new(self.docs.finish())),
            ("id", Arc::new(self.ids.finish())),
            ("term", Arc::new(self.terms.finish())),
            ("tf", Arc::new(self.tfs.finish())),
            ("score", Arc::new(self.scores.finish())),
        ];
        Ok(RecordBatch::try_from_iter_with_nullable(
            columns.map(|(name, column)| (name, column, true)),
        )?)
    }
}

pub fn by_document(keywords: &Keywords, result: &ResultFolder) -> Result<Vec<RecordBatch>> {
    let (mut batches, mut columns) = (Vec::new(), Columns::default());
    keywords.by_document(result, |doc, id, best| {
        for keyword in best {
            columns.docs.append_value(doc as i64);
            columns.ids.append_value(id);
            columns.terms.append_value(&keyword.term);
            columns.tfs.append_value(keyword.tf as i64);
            columns.scores.append_value(keyword.score);
        }
        if columns.ids.values_slice().len() + columns.terms.values_slice().len() > BATCH_BYTES {
            batches.push(columns.finish()?);
        }
        Ok(())
    })?;
    batches.push(columns.finish()?);
    Ok(batches)
}
