//! Hands the text of a [`Reader`] to a parser that reads bytes, such as one for CSV or XML.

use std::io::{self, BufRead, Cursor, Read};

use super::lines::{BLOCK_BYTES, Reader};

/// The text of a [`Reader`] as a stream of valid UTF-8, with its line ends and without byte-order marks.
///
/// A failure is an [`io::Error`] that wraps this library's error, so its message has the file and the line.
/// [`Place::io`](crate::error::Place::io) unwraps it.
pub struct TextStream {
    reader: Reader,
    block: Cursor<String>,
}

impl Reader {
    /// Turns the reader into a [`BufRead`] for another parser.
    pub fn into_stream(self) -> TextStream {
        TextStream { reader: self, block: Cursor::default() }
    }
}

impl BufRead for TextStream {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.block.fill_buf()?.is_empty()
            && let Some(block) = self.reader.next_block(BLOCK_BYTES).map_err(io::Error::other)?
        {
            self.block = Cursor::new(block.text);
        }
        self.block.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.block.consume(amount);
    }
}

impl Read for TextStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.block.read(buffer)
    }
}
