use std::ops::Range;

/// A word as a range of some text. An empty one stands for punctuation or a dropped word, where n-grams stop.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    #[inline]
    pub fn new(range: Range<usize>) -> Self {
        Self {
            start: range.start as u32,
            len: (range.end - range.start) as u32,
        }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// The terms of a stretch of text, in order. They are views into one buffer, so none is allocated.
#[derive(Default)]
pub struct Terms {
    pub(crate) text: String,
    pub(crate) spans: Vec<Span>,
}

impl Terms {
    /// Follows the last term, so that [`packed`](Self::packed) can always load 16 bytes.
    pub(crate) const PADDING: &str = "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";

    /// How many terms there are.
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// Whether there is no term.
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// The term at `index`, which must be below [`len`](Self::len).
    pub fn get(&self, index: usize) -> &str {
        &self.text[self.spans[index].range()]
    }

    /// The terms in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.spans.iter().map(|span| &self.text[span.range()])
    }

    /// Each term as a little-endian number, or 0 if it is longer than 16 bytes. No term holds a NUL, so equal numbers
    /// are equal terms. This takes no branch on a term's length, which no processor could predict.
    #[inline]
    pub fn packed(&self) -> impl ExactSizeIterator<Item = u128> {
        const MASKS: [u128; 18] = {
            let (mut masks, mut len) = ([0; 18], 1);
            while len <= 16 {
                masks[len] = u128::MAX >> (128 - 8 * len);
                len += 1;
            }
            masks
        };
        let bytes = self.text.as_bytes();
        self.spans.iter().map(|span| {
            let window = bytes[span.start as usize..]
                .first_chunk()
                .expect("the text is padded");
            u128::from_le_bytes(*window) & MASKS[span.len.min(17) as usize]
        })
    }

    /// Adds text that is not in the buffer yet, such as a stem.
    pub(crate) fn append(text: &mut String, word: &str) -> Span {
        text.push_str(word);
        Span::new(text.len() - word.len()..text.len())
    }
}
