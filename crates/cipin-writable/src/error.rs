pub type Result<T> = std::result::Result<T, Error>;

/// Why bytes could not be read as a Writable.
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
}
