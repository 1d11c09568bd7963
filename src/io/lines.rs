//! Reads text files, whole, line by line or in blocks that are parsed in parallel.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use rayon::prelude::*;

use crate::error::{Error, Place, Result};

/// The first two bytes of every gzip file.
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const BYTE_ORDER_MARK: char = '\u{feff}';
const BUFFER_BYTES: usize = 1 << 16;
/// The amount of text that one thread parses at a time.
pub(super) const BLOCK_BYTES: u64 = 1 << 20;

/// Reads UTF-8 text, plain or gzipped.
///
/// Only LF ends a line. A CR before it is dropped, and so is a byte-order mark at the start of the text.
pub struct Reader {
    place: Place,
    source: Box<dyn BufRead + Send>,
    lines_read: usize,
}

/// A run of whole lines from a file.
pub struct Block {
    /// The lines with their line ends.
    pub text: String,
    /// The number of the block's first line in the file, counted from 1.
    first_line: usize,
    place: Place,
}

impl Reader {
    /// Opens a file.
    pub fn open(path: &Path) -> Result<Self> {
        let place = Place::file(path);
        let file = File::open(path).map_err(|error| place.io(error))?;
        Self::new(file, place)
    }

    /// Opens a file, or standard input if none is named.
    pub fn open_or_stdin(path: Option<&Path>) -> Result<Self> {
        match path {
            Some(path) => Self::open(path),
            None => Self::new(io::stdin(), Place::named("standard input")),
        }
    }

    /// Reads from any source of bytes. `place` names the source in errors.
    pub fn new(source: impl Read + Send + 'static, place: Place) -> Result<Self> {
        let mut buffered = BufReader::with_capacity(BUFFER_BYTES, source);
        let is_gzip = buffered.fill_buf().map_err(|error| place.io(error))?.starts_with(&GZIP_MAGIC);
        let source: Box<dyn BufRead + Send> = if is_gzip {
            Box::new(BufReader::with_capacity(BUFFER_BYTES, MultiGzDecoder::new(buffered)))
        } else {
            Box::new(buffered)
        };
        Ok(Self { place, source, lines_read: 0 })
    }

    /// Yields each line, without its line end, as soon as it has arrived.
    pub fn lines(mut self) -> impl Iterator<Item = Result<String>> + Send {
        std::iter::from_fn(move || match self.next_block(0) {
            Ok(Some(block)) => Some(Ok(block.text.lines().next().unwrap_or_default().to_owned())),
            Ok(None) => None,
            Err(error) => Some(Err(error)),
        })
    }

    /// Parses blocks of lines in parallel while the rest is still being read.
    ///
    /// The results keep the file's order. If several blocks fail, the error is that of the earliest.
    pub(crate) fn parse_blocks<T: Send>(
        mut self,
        parse: impl Fn(&Block) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut has_failed = false;
        let blocks = std::iter::from_fn(move || {
            if has_failed {
                return None;
            }
            let block = self.next_block(BLOCK_BYTES);
            has_failed = block.is_err();
            block.transpose()
        });
        let mut parsed: Vec<_> = blocks
            .enumerate()
            .par_bridge()
            .map(|(index, block)| (index, block.and_then(|block| parse(&block))))
            .collect();
        parsed.sort_by_key(|&(index, _)| index);
        parsed.into_iter().map(|(_, result)| result).collect()
    }

    /// Reads `min_bytes` bytes and then on to the end of the line. Returns `None` at the end of the text.
    pub(super) fn next_block(&mut self, min_bytes: u64) -> Result<Option<Block>> {
        let mut bytes = Vec::new();
        if let Err(error) = self.read_whole_lines(min_bytes, &mut bytes) {
            let place = self.place_after(&bytes);
            return Err(match error.kind() {
                io::ErrorKind::UnexpectedEof => place.error("the gzip file is cut short"),
                _ => place.io(error),
            });
        }
        let text = self.decode(bytes)?;
        if text.is_empty() {
            return Ok(None);
        }
        let first_line = self.lines_read + 1;
        self.lines_read += count_newlines(text.as_bytes());
        Ok(Some(Block { text, first_line, place: self.place.clone() }))
    }

    fn read_whole_lines(&mut self, min_bytes: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
        self.source.by_ref().take(min_bytes).read_to_end(bytes)?;
        self.source.read_until(b'\n', bytes)?;
        Ok(())
    }

    /// Turns the bytes of the next block into text, or says why they are not UTF-8 text.
    fn decode(&self, bytes: Vec<u8>) -> Result<String> {
        if let Some(position) = memchr::memchr(0, &bytes) {
            let cause = "a NUL byte, as in UTF-16 or a binary file; save the text as UTF-8";
            return Err(self.place_after(&bytes[..position]).error(cause));
        }
        let is_first_block = self.lines_read == 0;
        if is_first_block && has_only_cr_line_ends(&bytes) {
            return Err(self.place.error("its lines end in a bare CR; save it with LF or CRLF line ends"));
        }
        let mut text = String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            self.place_after(valid).error("invalid UTF-8, as in Latin-1 or UTF-16; save the text as UTF-8")
        })?;
        if is_first_block && text.starts_with(BYTE_ORDER_MARK) {
            text.remove(0);
        }
        Ok(text)
    }

    /// The line that is reached after these first bytes of the next block.
    fn place_after(&self, bytes: &[u8]) -> Place {
        self.place.line(self.lines_read + 1 + count_newlines(bytes))
    }
}

fn count_newlines(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

/// Whether the bytes are several lines that each end in a CR, with no LF anywhere.
fn has_only_cr_line_ends(bytes: &[u8]) -> bool {
    bytes.strip_suffix(b"\r").is_some_and(|rest| rest.contains(&b'\r') && count_newlines(rest) == 0)
}

impl Block {
    /// Calls `parse` on each line that is not blank. If it fails, the error names the file and the line.
    pub fn for_each_line<'a>(
        &'a self,
        mut parse: impl FnMut(&'a str) -> std::result::Result<(), String>,
    ) -> Result<()> {
        for (index, line) in self.text.lines().enumerate() {
            if !line.trim_ascii().is_empty() {
                parse(line).map_err(|cause| self.place_of(index).error(cause))?;
            }
        }
        Ok(())
    }

    /// The place in the file of this block's line `index`, which is counted from 0.
    pub fn place_of(&self, index: usize) -> Place {
        self.place.line(self.first_line + index)
    }
}

/// Reads a whole text file.
pub fn read_text(path: &Path) -> Result<String> {
    let whole_file = Reader::open(path)?.next_block(u64::MAX)?;
    Ok(whole_file.map(|block| block.text).unwrap_or_default())
}

/// Reads the lines of a text file.
pub fn read_lines(path: &Path) -> Result<Vec<String>> {
    Ok(read_text(path)?.lines().map(str::to_owned).collect())
}

/// Refuses two files that should be parallel if their numbers of lines differ.
pub fn check_same_length(
    (first_path, first_count): (&Path, usize),
    (second_path, second_count): (&Path, usize),
) -> Result<()> {
    if first_count == second_count {
        return Ok(());
    }
    Err(Error::Refused(format!(
        "{} has {first_count} lines but {} has {second_count}; they must be parallel",
        first_path.display(),
        second_path.display()
    )))
}

/// Like [`check_same_length`], for files whose lines have been read.
///
/// Editors often leave blank lines at the end of a file. Files that differ only in those are cut to one length.
pub fn make_parallel(
    (first_path, first_lines): (&Path, &mut Vec<String>),
    (second_path, second_lines): (&Path, &mut Vec<String>),
) -> Result<()> {
    let last_with_text = |lines: &[String]| lines.iter().rposition(|line| !line.trim().is_empty());
    if let Some(last) = last_with_text(first_lines)
        && last_with_text(second_lines) == Some(last)
    {
        first_lines.truncate(second_lines.len());
        second_lines.truncate(first_lines.len());
    }
    check_same_length((first_path, first_lines.len()), (second_path, second_lines.len()))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn lines(bytes: &[u8]) -> std::result::Result<Vec<String>, String> {
        let reader = Reader::new(io::Cursor::new(bytes.to_vec()), Place::named("f")).unwrap();
        reader.lines().collect::<Result<_>>().map_err(|error| error.to_string())
    }

    #[test]
    fn saved_forms_read_like_the_clean_file() {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        gzip.write_all(b"a\n\nb\n").unwrap();
        let gzip = gzip.finish().unwrap();
        for form in [b"a\n\nb\n", "\u{feff}a\r\n\r\nb\r\n".as_bytes(), b"a\n\nb", &gzip] {
            assert_eq!(lines(form).unwrap(), ["a", "", "b"]);
        }
        assert!(lines(&gzip[..gzip.len() - 6]).unwrap_err().contains("cut short"));
    }

    #[test]
    fn only_lf_ends_a_line() {
        assert_eq!(lines("a\rb\u{85}c\u{2028}d\x0ce\n".as_bytes()).unwrap().len(), 1);
        assert!(lines(b"a\rb\r").unwrap_err().contains("bare CR"));
    }

    #[test]
    fn other_encodings_are_refused_with_their_line() {
        assert!(lines(b"ok\nbei\xdft\n").unwrap_err().starts_with("f:2: invalid UTF-8"));
        assert!(lines(b"\xff\xfea\0\n\0").unwrap_err().contains("f:1: a NUL byte, as in UTF-16"));
    }
}
