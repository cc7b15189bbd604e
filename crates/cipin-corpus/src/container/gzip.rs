//! gzip streams of several members, with the zeros that a tape or a download may have added after one.

use std::io::{self, BufRead, Read};

use flate2::bufread::GzDecoder;

pub(super) struct Members<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Members<R> {
    pub fn new(stream: R) -> Self {
        Self(Some(GzDecoder::new(stream)))
    }
}

impl<R: BufRead> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut member) = self.0.take() {
            let len = member.read(buffer)?;
            if len > 0 || buffer.is_empty() {
                self.0 = Some(member);
                return Ok(len);
            }
            let mut stream = member.into_inner();
            while let zeros @ 1.. = stream
                .fill_buf()?
                .iter()
                .take_while(|&&byte| byte == 0)
                .count()
            {
                stream.consume(zeros);
            }
            if !stream.fill_buf()?.is_empty() {
                *self = Self::new(stream);
            }
        }
        Ok(0)
    }
}
