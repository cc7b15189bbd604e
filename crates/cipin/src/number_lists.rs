//! Lists of small numbers in few bytes.
//!
//! A list takes one width for all its numbers. That is a little larger than a varint for each, but it has no
//! branch that depends on a number, and those were most of a varint's cost.

use cipin_writable::{Error, Writable};

pub(crate) fn pack(numbers: impl ExactSizeIterator<Item = u32> + Clone, out: &mut Vec<u8>) {
    let width: u64 = match numbers.clone().fold(0, |all, number| all | number) {
        ..0x100 => 1,
        0x100..0x1_0000 => 2,
        _ => 4,
    };
    // The header is the length, and in its lowest two bits the width, where 0 stands for 4.
    (numbers.len() as u64 * 4 + width % 4).write(out);
    match width {
        1 => out.extend(numbers.map(|number| number as u8)),
        2 => append(out, numbers.map(|number| (number as u16).to_le_bytes())),
        _ => append(out, numbers.map(u32::to_le_bytes)),
    }
}

#[inline]
fn append<const WIDTH: usize>(
    out: &mut Vec<u8>,
    numbers: impl ExactSizeIterator<Item = [u8; WIDTH]>,
) {
    let start = out.len();
    out.resize(start + WIDTH * numbers.len(), 0);
    out[start..]
        .as_chunks_mut()
        .0
        .iter_mut()
        .zip(numbers)
        .for_each(|(room, number)| *room = number);
}

/// Appends `convert` of each number of the list that `bytes` begins with.
#[inline]
pub(crate) fn unpack<T>(
    bytes: &mut &[u8],
    out: &mut Vec<T>,
    mut convert: impl FnMut(u32) -> T,
) -> Result<(), Error> {
    let header = u64::read(bytes)? as usize;
    let width = [4, 1, 2, 4][header % 4];
    let Some(list) = bytes.split_off(..header / 4 * width) else {
        return Err(Error::Cut);
    };
    match width {
        1 => out.extend(list.iter().map(|&number| convert(number.into()))),
        2 => out.extend(
            list.as_chunks()
                .0
                .iter()
                .map(|&number| convert(u16::from_le_bytes(number).into())),
        ),
        _ => out.extend(
            list.as_chunks()
                .0
                .iter()
                .map(|&number| convert(u32::from_le_bytes(number))),
        ),
    }
    Ok(())
}

#[test]
fn lists_of_every_width_read_back() {
    for list in [
        &[][..],
        &[0, 255],
        &[1, 256],
        &[65_535],
        &[7, 65_536],
        &[u32::MAX],
    ] {
        let (mut bytes, mut read) = (Vec::new(), Vec::new());
        pack(list.iter().copied(), &mut bytes);
        unpack(&mut &bytes[..], &mut read, |number| number).unwrap();
        assert_eq!(read, list);
        assert!(
            list.is_empty()
                || unpack(&mut &bytes[..bytes.len() - 1], &mut read, |number| number).is_err()
        );
    }
}
