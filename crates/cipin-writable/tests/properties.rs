//! Properties that every Writable and SequenceFile must have.

use std::io::Cursor;

use cipin_writable::seq::{Codec, Compression, Header, Reader, Writer};
use cipin_writable::{Bytes, Error, Map, Result, Text, VLong, Value, Writable};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Writable, Clone, Debug, PartialEq)]
enum Mixed<T> {
    Nothing,
    Numbers(i8, i16, u32, u64, Option<T>),
    Named {
        text: String,
        list: Vec<(bool, i64)>,
    },
}

fn mixed() -> impl Strategy<Value = Mixed<i32>> {
    prop_oneof![
        Just(Mixed::Nothing),
        any::<(i8, i16, u32, u64, Option<i32>)>()
            .prop_map(|(a, b, c, d, e)| Mixed::Numbers(a, b, c, d, e)),
        any::<(String, Vec<(bool, i64)>)>().prop_map(|(text, list)| Mixed::Named { text, list }),
    ]
}

fn compression() -> impl Strategy<Value = Compression> {
    let codec = || prop::sample::select(&Codec::ALL[..]);
    prop_oneof![
        Just(Compression::None),
        codec().prop_map(Compression::Record),
        codec().prop_map(Compression::Block)
    ]
}

fn write<V: Writable>(records: &[(Text, V)], compression: Compression) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), Header::new::<Text, V>(compression)).unwrap();
    records
        .iter()
        .for_each(|(key, value)| writer.write(key, value).unwrap());
    writer.finish().unwrap()
}

fn read<V: Writable>(bytes: &[u8], range: std::ops::Range<u64>) -> Result<Vec<(Text, V)>> {
    let mut reader = Reader::split(Cursor::new(bytes), range)?;
    std::iter::from_fn(|| reader.read().transpose()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn values_round_trip(value in mixed(), number: i64, shift in 0..64) {
        prop_assert_eq!(Mixed::from_bytes(&value.to_bytes())?, value);
        prop_assert_eq!(VLong::from_bytes(&VLong(number >> shift).to_bytes())?, VLong(number >> shift));
    }

    #[test]
    fn damaged_files(compression in compression(), damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..5), range in any::<(u8, u16)>()) {
        let inner = Map(vec![(Value::Byte(1), Value::Map(Map::default()))]);
        let mut bytes = write(&vec![(Text::from("猫"), Map(vec![("k".into(), inner.into())])); 3], compression);
        damage.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        if let Err(error) = read::<Map>(&bytes, range.0.into()..range.1.into()) {
            prop_assert!(!error.to_string().contains('\n'));
        }
    }

    #[test]
    fn files_round_trip_and_damage_is_a_one_line_error(
        records in prop::collection::vec((".{0,5}".prop_map(Text::from), mixed()), 0..8),
        compression in compression(),
        (at, byte) in any::<(prop::sample::Index, u8)>(),
    ) {
        let mut bytes = write(&records, compression);
        prop_assert_eq!(&read(&bytes, 0..u64::MAX)?, &records);
        let at = at.index(bytes.len());
        if let Ok(kept) = read(&bytes[..at], 0..u64::MAX) {
            prop_assert!(kept.len() < records.len() && records.starts_with(&kept));
        }
        bytes[at] = byte;
        if let Err(error) = read::<Mixed<i32>>(&bytes, 0..u64::MAX) {
            prop_assert!(!error.to_string().contains('\n'));
        }
    }
}

#[test]
fn splits_of_a_large_file_give_each_record_once() {
    let records: Vec<_> = (0..40u8)
        .map(|n| {
            (
                Text::from(n.to_string()),
                Bytes([n, 0xff, 0xff, 0xff, 0xff].repeat(16_000)),
            )
        })
        .collect();
    for compression in [
        Compression::None,
        Compression::Record(Codec::Lz4),
        Compression::Block(Codec::Snappy),
    ] {
        let bytes = write(&records, compression);
        let step = bytes.len() as u64 / 23 + 1;
        let splits: Vec<_> = (0..23)
            .map(|n| read::<Bytes>(&bytes, n * step..(n + 1) * step).unwrap())
            .collect();
        assert!(splits.concat() == records);
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    let empty = write::<i32>(&[], Compression::None);
    assert!(matches!(
        read::<i64>(&empty, 0..u64::MAX),
        Err(Error::WrongClass { .. })
    ));
    assert!(matches!(
        read::<i32>(&[&empty[..], &[0x7f; 8]].concat(), 0..u64::MAX),
        Err(Error::TooLarge)
    ));
    assert!(matches!(
        "com.hadoop.LzoCodec".parse::<Codec>(),
        Err(Error::UnknownCodec(_))
    ));
    assert!(matches!(
        Vec::<i64>::from_bytes(&[0x7f; 4]),
        Err(Error::Cut)
    ));
    let deep = (0..100).fold(Map::default(), |inner, _| {
        Map(vec![(Value::Null(()), inner.into())])
    });
    assert!(matches!(
        Map::from_bytes(&deep.to_bytes()),
        Err(Error::TooDeep(_))
    ));
}

#[test]
fn a_record_that_is_too_large_leaves_the_file_sound() {
    let huge = Bytes(vec![0; cipin_writable::seq::MAX_RECORD_BYTES]);
    for compression in [Compression::None, Compression::Block(Codec::Lz4)] {
        let mut writer = Writer::new(Vec::new(), Header::new::<i32, Bytes>(compression)).unwrap();
        assert!(writer.write(&1, &huge).is_err());
        writer.write(&2, &Bytes(vec![7])).unwrap();
        let bytes = writer.finish().unwrap();
        assert_eq!(
            Reader::new(&bytes[..]).unwrap().read().unwrap(),
            Some((2, Bytes(vec![7])))
        );
    }
}

#[test]
fn a_map_with_too_many_entries_is_refused_before_they_are_read() {
    let bytes = [
        &[0][..],
        &5_000_000i32.to_be_bytes(),
        &vec![-119i8 as u8; 10_000_000],
    ]
    .concat();
    assert!(matches!(
        cipin_writable::Map::from_bytes(&bytes),
        Err(cipin_writable::Error::TooManyEntries(_))
    ));
}
