pub type Result<T> = std::result::Result<T, Error>;

/// Why bytes could not be read as a Writable or a SequenceFile.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the data ends in the middle of a value: it is cut short or damaged")]
    Cut,
    #[error("a length of {0} is impossible: the data is damaged")]
    BadLength(i64),
    #[error("{0} does not fit in 32 bits")]
    OutOfRange(i64),
    #[error("a Text is not UTF-8: read it as RawText")]
    NotUtf8,
    #[error("{class} has no variant number {tag}")]
    UnknownTag { tag: u8, class: &'static str },
    #[error("{bytes} bytes are left over after a {class}: the data is of another type")]
    LeftOver { bytes: usize, class: &'static str },
    #[error("the class {0:?} is not one of Hadoop's own that cipin knows")]
    UnknownClass(String),
    #[error("the file holds {found:?}, not {expected:?}")]
    WrongClass { expected: &'static str, found: String },
    #[error("maps are nested deeper than the limit of {0}")]
    TooDeep(usize),
    #[error("a MapWritable has more entries than the limit of {0}: write smaller ones")]
    TooManyEntries(usize),
    #[error("the codec {0:?} is unknown: the known ones are deflate, gzip, bzip2, snappy, lz4 and zstd")]
    UnknownCodec(String),
    #[error("it is not a SequenceFile")]
    NotSequenceFile,
    #[error("it is a SequenceFile of version {0}, and only version 6 is read")]
    Version(u8),
    #[error("a record or block has more than the limit of {} MiB: the file is damaged, or needs smaller ones", crate::seq::MAX_RECORD_BYTES >> 20)]
    TooLarge,
    #[error("the file is damaged: {0}")]
    Damaged(String),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
