/// What reading and writing return.
pub type Result<T> = std::result::Result<T, Error>;

/// Why bytes could not be read as a Writable or a SequenceFile.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// More bytes were needed.
    #[error("the data ends in the middle of a value: it is cut short or damaged")]
    Cut,
    /// A length is negative, or too large.
    #[error("a length of {0} is impossible: the data is damaged")]
    BadLength(i64),
    /// A number is too large for the type that it was read as.
    #[error("{0} does not fit in 32 bits")]
    OutOfRange(i64),
    /// A Text is in another encoding.
    #[error("a Text is not UTF-8: read it as RawText")]
    NotUtf8,
    /// An enum's bytes name a variant that it lacks.
    #[error("{class} has no variant number {tag}")]
    UnknownTag {
        /// The variant's number.
        tag: u8,
        /// The enum's class.
        class: &'static str,
    },
    /// A value ended before its bytes did.
    #[error("{bytes} bytes are left over after a {class}: the data is of another type")]
    LeftOver {
        /// How many.
        bytes: usize,
        /// The class that they were read as.
        class: &'static str,
    },
    /// A [`Value`](crate::Value) cannot hold this class.
    #[error("the class {0:?} is not one of Hadoop's own that cipin knows")]
    UnknownClass(String),
    /// A file was read with other types than its own.
    #[error("the file holds {found:?}, not {expected:?}")]
    WrongClass {
        /// The reader's class.
        expected: &'static str,
        /// The file's class.
        found: String,
    },
    /// MapWritables lie in one another past this limit.
    #[error("maps are nested deeper than the limit of {0}")]
    TooDeep(usize),
    /// A MapWritable is past this limit.
    #[error("a MapWritable has more entries than the limit of {0}: write smaller ones")]
    TooManyEntries(usize),
    /// No [`Codec`](crate::seq::Codec) has this name.
    #[error(
        "the codec {0:?} is unknown: the known ones are deflate, gzip, bzip2, snappy, lz4 and zstd"
    )]
    UnknownCodec(String),
    /// The file does not begin with `SEQ`.
    #[error("it is not a SequenceFile")]
    NotSequenceFile,
    /// The file is of this older version.
    #[error("it is a SequenceFile of version {0}, and only version 6 is read")]
    Version(u8),
    /// A record or a block is past the limit.
    #[error("a record or block has more than the limit of {} MiB: the file is damaged, or needs smaller ones", crate::seq::MAX_RECORD_BYTES >> 20)]
    TooLarge,
    /// The file contradicts itself, or does not decompress.
    #[error("the file is damaged: {0}")]
    Damaged(String),
    /// The stream failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
