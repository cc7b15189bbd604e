//! Counting in a large, sparse table. A mapper emits a stripe for each row, and not a record for each cell.

use cipin_mapreduce::{Emitter, Result};
use cipin_writable::{Bytes, Writable};

use crate::number_lists::{pack, unpack};

/// Some columns of one row, and what each gains.
#[derive(Writable, Default)]
pub(crate) struct Stripe(Bytes);

/// What a mapper has seen. Each span adds one to a row, in each column that a range of `columns` names.
#[derive(Default)]
pub(crate) struct Stripes {
    pub columns: Vec<u32>,
    spans: Vec<Span>,
}

#[derive(Clone, Copy, Default)]
struct Span {
    row: u32,
    start: u32,
    end: u32,
}

impl Stripes {
    #[inline]
    pub fn add(&mut self, row: u32, range: std::ops::Range<usize>) {
        self.spans.push(Span {
            row,
            start: range.start as u32,
            end: range.end as u32,
        });
    }

    /// With the room to grow, and to sort. It is past any budget before a cell's sum could leave 32 bits.
    pub fn bytes(&self) -> usize {
        const MOST_COLUMNS: usize = 16 << 20;
        if self.columns.len() > MOST_COLUMNS {
            usize::MAX
        } else {
            2 * size_of_val(&self.columns[..]) + 3 * size_of_val(&self.spans[..])
        }
    }

    /// Emits the rows and forgets them. `place` gives a cell's column, below `width`, or none if it is not wanted.
    pub fn emit(
        &mut self,
        width: usize,
        place: impl Fn(u32, u32) -> Option<u32>,
        out: &mut Emitter<u32, Stripe>,
    ) -> Result {
        let (mut sums, mut stripe) = (RowSums::new(width), Stripe::default());
        for spans in by_row(std::mem::take(&mut self.spans)).chunk_by(|a, b| a.row == b.row) {
            let row = spans[0].row;
            for (at, span) in spans.iter().enumerate() {
                // A row's spans lie far apart, so a later one's columns are fetched meanwhile.
                let later = spans.get(at + 8).unwrap_or(span);
                prefetch_index::prefetch_index(&self.columns, later.start as usize);
                for &column in &self.columns[span.start as usize..span.end as usize] {
                    sums.add(
                        place(row, column).map_or(width, |column| column as usize),
                        1,
                    );
                }
            }
            let cells = sums.take();
            stripe.0.0.clear();
            pack(cells.iter().map(|&(column, _)| column), &mut stripe.0.0);
            pack(cells.iter().map(|&(_, sum)| sum as u32), &mut stripe.0.0);
            out.emit_in_order(row, &stripe)?;
            out.advance(0)?;
        }
        self.columns.clear();
        Ok(())
    }
}

/// A counting sort, which keeps each row's spans in order.
fn by_row(spans: Vec<Span>) -> Vec<Span> {
    let mut next = vec![
        0;
        spans
            .iter()
            .map(|span| span.row as usize + 1)
            .max()
            .unwrap_or(0)
    ];
    spans.iter().for_each(|span| next[span.row as usize] += 1);
    let mut start = 0u32;
    for place in &mut next {
        start += std::mem::replace(place, start);
    }
    let mut sorted = vec![Span::default(); spans.len()];
    for span in spans {
        let place = &mut next[span.row as usize];
        sorted[*place as usize] = span;
        *place += 1;
    }
    sorted
}

/// One row's sums. After the last column is one more, for what is not wanted: adding there is quicker than a branch.
pub(crate) struct RowSums {
    sums: Vec<u64>,
    /// The first `len` are the columns that are not 0.
    touched: Vec<u32>,
    len: usize,
    cells: Vec<(u32, u64)>,
}

impl RowSums {
    pub fn new(width: usize) -> Self {
        Self {
            sums: vec![0; width + 1],
            touched: vec![0; width + 2],
            len: 0,
            cells: Vec::new(),
        }
    }

    #[inline]
    pub fn add(&mut self, column: usize, amount: u64) {
        self.touched[self.len] = column as u32;
        self.len += usize::from(self.sums[column] == 0);
        self.sums[column] += amount;
    }

    /// The columns that are not 0 with their sums, in no order. The next row begins.
    pub fn take(&mut self) -> &[(u32, u64)] {
        let unwanted = self.sums.len() as u32 - 1;
        self.cells.clear();
        for &column in &self.touched[..std::mem::take(&mut self.len)] {
            let sum = std::mem::take(&mut self.sums[column as usize]);
            self.cells
                .extend((column != unwanted).then_some((column, sum)));
        }
        &self.cells
    }

    /// The same, of a row's stripes.
    pub fn of_stripes(&mut self, stripes: impl Iterator<Item = Stripe>) -> Result<&[(u32, u64)]> {
        let (mut columns, mut amounts) = (Vec::new(), Vec::new());
        for stripe in stripes {
            let bytes = &mut &stripe.0.0[..];
            unpack(bytes, &mut columns, |column| column as usize)?;
            unpack(bytes, &mut amounts, u64::from)?;
            columns
                .drain(..)
                .zip(amounts.drain(..))
                .for_each(|(column, amount)| self.add(column, amount));
        }
        Ok(self.take())
    }
}
