//! Parquet columns of lists of numbers, where every column of a row has a list of the same length.
//!
//! Parquet marks where each list begins with two levels for every item. The library works those out item by item for
//! each column, and that was most of the time of writing postings. Here they are encoded once, from the lengths.

use std::io::Write;

use bytes::Bytes;
use parquet::basic::Encoding;
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::writer::{SerializedPageWriter, SerializedRowGroupWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

/// In the delta encoding, a block has so many numbers, in four miniblocks that each have a width of their own.
const BLOCK: usize = 256;
const MINIBLOCK: usize = BLOCK / 4;

/// Writes the columns of one row group, each as one page.
pub(super) struct ListColumns {
    rows: usize,
    /// The repetition levels and the definition levels.
    levels: Vec<u8>,
}

impl ListColumns {
    /// No list may be empty.
    pub fn new(lengths: impl Iterator<Item = usize>) -> Self {
        // A level of 0 begins a list, and 1 goes on with it. Lists of one item are common, and make one run together.
        let (mut repetitions, mut rows, mut items, mut beginnings) = (Vec::new(), 0, 0, 0);
        for length in lengths {
            (rows, items, beginnings) = (rows + 1, items + length, beginnings + 1);
            if length > 1 {
                push_run(std::mem::take(&mut beginnings), 0, &mut repetitions);
                push_run(length - 1, 1, &mut repetitions);
            }
        }
        push_run(beginnings, 0, &mut repetitions);
        let mut definitions = Vec::new();
        push_run(items, 1, &mut definitions);
        let sized = |levels: Vec<u8>| {
            (levels.len() as u32)
                .to_le_bytes()
                .into_iter()
                .chain(levels)
        };
        Self {
            rows,
            levels: sized(repetitions).chain(sized(definitions)).collect(),
        }
    }

    /// `items` are the lists end to end. They are not negative.
    pub fn write<T: Copy + Into<i64>>(
        &mut self,
        group: &mut SerializedRowGroupWriter<impl Write + Send>,
        column: ColumnDescPtr,
        items: &[T],
    ) -> Result<()> {
        let mut data = Vec::with_capacity(self.levels.len() + 2 * items.len());
        data.extend(&self.levels);
        push_deltas(items, &mut data);
        let len = data.len();
        let page = Page::DataPage {
            buf: data.into(),
            num_values: items.len() as u32,
            encoding: Encoding::DELTA_BINARY_PACKED,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        };
        let mut chunk = TrackedWrite::new(Vec::with_capacity(len + 64));
        SerializedPageWriter::new(&mut chunk).write_page(CompressedPage::new(page, len))?;
        let chunk = Bytes::from(chunk.into_inner()?);
        let metadata = ColumnChunkMetaData::builder(column)
            .set_encodings(vec![Encoding::RLE, Encoding::DELTA_BINARY_PACKED])
            .set_num_values(items.len() as i64)
            .set_data_page_offset(0)
            .set_total_compressed_size(chunk.len() as i64)
            .set_total_uncompressed_size(chunk.len() as i64)
            .build()?;
        let written = ColumnCloseResult {
            bytes_written: chunk.len() as u64,
            rows_written: self.rows as u64,
            metadata,
            bloom_filter: None,
            column_index: None,
            offset_index: None,
        };
        group.append_column(&chunk, written)
    }
}

fn push_varint(mut number: u64, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

fn push_zigzag(number: i64, out: &mut Vec<u8>) {
    push_varint((number << 1 ^ number >> 63) as u64, out);
}

fn push_run(len: usize, level: u8, out: &mut Vec<u8>) {
    if len > 0 {
        push_varint((len as u64) << 1, out);
        out.push(level);
    }
}

/// Parquet's `DELTA_BINARY_PACKED`: each number's difference from the last, less the least difference in its block.
fn push_deltas<T: Copy + Into<i64>>(items: &[T], out: &mut Vec<u8>) {
    [BLOCK, BLOCK / MINIBLOCK, items.len()]
        .into_iter()
        .for_each(|number| push_varint(number as u64, out));
    push_zigzag(items.first().map_or(0, |&first| first.into()), out);
    for (block, before) in items
        .get(1..)
        .unwrap_or_default()
        .chunks(BLOCK)
        .zip(items.chunks(BLOCK))
    {
        let mut deltas = [0; BLOCK];
        for (delta, (&item, &before)) in deltas.iter_mut().zip(block.iter().zip(before)) {
            *delta = item.into() - before.into();
        }
        let least = deltas[..block.len()].iter().copied().min().unwrap_or(0);
        deltas[..block.len()]
            .iter_mut()
            .for_each(|delta| *delta -= least);
        let (miniblocks, _) = deltas.as_chunks::<MINIBLOCK>();
        let widths: [u8; BLOCK / MINIBLOCK] = std::array::from_fn(|place| {
            (64 - miniblocks[place]
                .iter()
                .fold(0, |all, delta| all | delta)
                .leading_zeros()) as u8
        });
        push_zigzag(least, out);
        out.extend(widths);
        miniblocks
            .iter()
            .zip(widths)
            .for_each(|(miniblock, width)| pack(miniblock, width.into(), out));
    }
}

/// Appends numbers of `width` bits each, lowest bit first.
#[inline]
fn pack(numbers: &[i64; MINIBLOCK], width: usize, out: &mut Vec<u8>) {
    if width == 0 {
        return;
    }
    if width > 16 {
        let (mut waiting, mut bits) = (0u128, 0);
        for &number in numbers {
            (waiting, bits) = (waiting | (number as u128) << bits, bits + width);
            if bits >= 64 {
                out.extend((waiting as u64).to_le_bytes());
                (waiting, bits) = (waiting >> 64, bits - 64);
            }
        }
        return;
    }
    // Eight numbers fill whole bytes. Writing sixteen and taking some back is quicker than a copy of any length.
    for eight in numbers.as_chunks::<8>().0 {
        let four = |four: &[i64]| {
            four.iter()
                .rev()
                .fold(0, |all, &number| all << width | number as u64)
        };
        let all = u128::from(four(&eight[..4])) | u128::from(four(&eight[4..])) << (4 * width);
        out.extend_from_slice(&all.to_le_bytes());
        out.truncate(out.len() - 16 + width);
    }
}

#[test]
fn the_library_reads_lists_of_every_width() {
    use arrow_array::cast::AsArray;
    use arrow_array::types::{Int32Type, Int64Type};
    use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
    use parquet::file::writer::SerializedFileWriter;

    let list = |name: &str, kind: &str| {
        format!(
            "required group {name} (LIST) {{ repeated group list {{ required {kind} element; }} }}"
        )
    };
    let schema = parquet::schema::parser::parse_message_type(&format!(
        "message m {{ {} {} }}",
        list("a", "int64"),
        list("b", "int32")
    ))
    .unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for (bits, most) in (0..40).flat_map(|bits| [(bits, 1), (bits, 3), (bits, 600)]) {
        let lengths: Vec<_> = (0..random.usize(1..9))
            .map(|_| random.usize(1..=most))
            .collect();
        let long: Vec<_> = (0..lengths.iter().sum())
            .map(|_: usize| random.i64(0..1 << bits))
            .collect();
        let short: Vec<_> = long
            .iter()
            .map(|&number| number as i32 & i32::MAX)
            .collect();
        let mut writer =
            SerializedFileWriter::new(Vec::new(), schema.clone().into(), Default::default())
                .unwrap();
        let columns = writer.schema_descr().columns().to_vec();
        let (mut group, mut lists) = (
            writer.next_row_group().unwrap(),
            ListColumns::new(lengths.iter().copied()),
        );
        lists.write(&mut group, columns[0].clone(), &long).unwrap();
        lists.write(&mut group, columns[1].clone(), &short).unwrap();
        group.close().unwrap();
        let batch =
            ParquetRecordBatchReader::try_new(Bytes::from(writer.into_inner().unwrap()), 100)
                .unwrap()
                .next()
                .unwrap()
                .unwrap();
        let [a, b] = [0, 1].map(|column| batch.column(column).as_list::<i32>());
        assert_eq!(a.offsets().lengths().collect::<Vec<_>>(), lengths);
        assert_eq!(a.values().as_primitive::<Int64Type>().values(), &long[..]);
        assert_eq!(b.values().as_primitive::<Int32Type>().values(), &short[..]);
    }
}
