//! A table of words as Parquet.
//!
//! The library's writer of rows holds an encoder for every column at once, which for a thousand words is too much. This
//! keeps only the cells that are not 0, and writes a row group one column at a time.

use arrow_schema::DataType;
use parquet::arrow::ArrowSchemaConverter;
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};

use crate::output::new_file::NewFile;
use crate::result::properties;
use crate::{Cell, Result, TableRows};

const GROUP_ROWS: u32 = 128 << 10;

/// The rows that wait to be written.
struct Group {
    rows: u32,
    /// For each of the first columns, its texts. An empty one is null.
    keys: Vec<Vec<String>>,
    /// For each other column, the row and the value of every cell that is not 0. NaN is null.
    numbers: Vec<Vec<(u32, f64)>>,
    bytes: usize,
}

pub(super) fn write(table: &TableRows, file: &mut NewFile) -> Result<u64> {
    let (schema, keys) = (table.schema(), table.keys());
    let are_rates: Vec<_> = schema.fields()[keys..]
        .iter()
        .map(|field| *field.data_type() == DataType::Float64)
        .collect();
    // Most cells are 0 and the rest are small, which a dictionary stores in a few bits.
    let properties = properties("")
        .set_dictionary_enabled(true)
        .set_offset_index_disabled(true);
    let layout = ArrowSchemaConverter::new()
        .convert(&schema)?
        .root_schema_ptr();
    let mut writer = SerializedFileWriter::new(file, layout, properties.build().into())?;

    let empty = || Group {
        rows: 0,
        keys: vec![Vec::new(); keys],
        numbers: vec![Vec::new(); are_rates.len()],
        bytes: 0,
    };
    let (mut group, mut rows, most_bytes) = (empty(), 0, table.table.runner.memory / 12);
    table.each(|row| {
        group.add(table.cells(row));
        rows += 1;
        if group.rows == GROUP_ROWS || group.bytes > most_bytes {
            std::mem::replace(&mut group, empty()).write(writer.next_row_group()?, &are_rates)?;
        }
        Ok(())
    })?;
    if group.rows > 0 {
        group.write(writer.next_row_group()?, &are_rates)?;
    }
    writer.close()?;
    Ok(rows)
}

impl Group {
    fn add<'a>(&mut self, mut cells: impl Iterator<Item = Cell<'a>>) {
        for (column, cell) in self.keys.iter_mut().zip(&mut cells) {
            let text = if let Cell::Text(text) = cell {
                text
            } else {
                ""
            };
            self.bytes += size_of::<String>() + text.len();
            column.push(text.into());
        }
        for (column, cell) in self.numbers.iter_mut().zip(cells) {
            let number = cell.number().unwrap_or(f64::NAN);
            if number != 0.0 {
                self.bytes += size_of::<(u32, f64)>();
                column.push((self.rows, number));
            }
        }
        self.rows += 1;
    }

    fn write(
        self,
        mut writer: SerializedRowGroupWriter<&mut NewFile>,
        are_rates: &[bool],
    ) -> Result {
        for texts in self.keys {
            let cells = texts
                .iter()
                .map(|text| (!text.is_empty()).then(|| ByteArray::from(text.as_str())));
            write_column::<ByteArrayType>(&mut writer, cells)?;
        }
        for (filled, &is_rate) in self.numbers.into_iter().zip(are_rates) {
            let mut numbers = vec![0.0; self.rows as usize];
            filled
                .into_iter()
                .for_each(|(row, number)| numbers[row as usize] = number);
            let cells = numbers
                .into_iter()
                .map(|number| (!number.is_nan()).then_some(number));
            match is_rate {
                true => write_column::<DoubleType>(&mut writer, cells)?,
                false => {
                    write_column::<Int64Type>(&mut writer, cells.map(|cell| Some(cell? as i64)))?
                }
            }
        }
        Ok(writer.close().map(drop)?)
    }
}

fn write_column<T: parquet::data_type::DataType>(
    writer: &mut SerializedRowGroupWriter<&mut NewFile>,
    cells: impl ExactSizeIterator<Item = Option<T::T>>,
) -> Result {
    let (mut is_present, mut values) = (
        Vec::with_capacity(cells.len()),
        Vec::with_capacity(cells.len()),
    );
    for cell in cells {
        is_present.push(i16::from(cell.is_some()));
        values.extend(cell);
    }
    let mut column = writer
        .next_column()?
        .expect("the schema has the table's columns");
    column
        .typed::<T>()
        .write_batch(&values, Some(&is_present), None)?;
    Ok(column.close()?)
}
