//! Reads text files, whole, line by line or in blocks that are parsed in parallel.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use infer::MatcherType;
use rayon::prelude::*;

use super::compression::{BUFFER_BYTES, Source, unpacked};
use crate::error::{Error, Place, Result};

const BYTE_ORDER_MARK: &str = "\u{feff}";
/// The amount of text that one thread parses at a time.
pub(super) const BLOCK_BYTES: u64 = 1 << 20;
/// A longer line is refused before it fills the memory.
const MAX_LINE_MEGABYTES: u64 = 128;

/// Reads text in UTF-8, or in UTF-16 with a byte-order mark. It may be compressed.
///
/// Only LF ends a line, and a CR before it is dropped. So are all byte-order marks, since files that were
/// joined with `cat` or `paste` have them inside.
pub struct Reader {
    place: Place,
    source: Source,
    lines_read: usize,
    keeps_marks_in_words: bool,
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
        let source = unpacked(source).and_then(as_utf8).map_err(|error| read_error(&place, error))?;
        Ok(Self { place, source, lines_read: 0, keeps_marks_in_words: false })
    }

    /// Drops byte-order marks only where they stand right before a line's first word.
    ///
    /// Other toolkits take a mark in their corpus for a letter, so their tables list words with and without it.
    pub(crate) fn keeping_marks_in_words(self) -> Self {
        Self { keeps_marks_in_words: true, ..self }
    }

    /// Reads all of the text.
    pub fn text(mut self) -> Result<String> {
        let mut text = String::new();
        while let Some(block) = self.next_block(BLOCK_BYTES)? {
            text.try_reserve(block.text.len()).map_err(|_| self.place.error("too large for the memory"))?;
            text.push_str(&block.text);
        }
        Ok(text)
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
        let max_bytes = min_bytes + MAX_LINE_MEGABYTES * 1_000_000;
        let mut source = self.source.by_ref().take(max_bytes);
        let read = source.by_ref().take(min_bytes).read_to_end(&mut bytes);
        let read = read.and_then(|_| source.read_until(b'\n', &mut bytes));
        read.map_err(|error| read_error(&self.place_after(&bytes), error))?;
        self.check_is_text(&bytes)?;
        if bytes.len() as u64 == max_bytes {
            return Err(self
                .place_after(&bytes)
                .error(format!("a line may have up to {MAX_LINE_MEGABYTES} MB")));
        }
        let text = self.drop_marks(String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            self.place_after(valid).error("invalid UTF-8, as in Latin-1; save the text as UTF-8")
        })?);
        if text.is_empty() {
            return Ok(None);
        }
        let first_line = self.lines_read + 1;
        self.lines_read += count_newlines(text.as_bytes());
        Ok(Some(Block { text, first_line, place: self.place.clone() }))
    }

    /// Refuses the bytes of the next block if they are binary, or if their lines cannot be told apart.
    fn check_is_text(&self, bytes: &[u8]) -> Result<()> {
        let is_first_block = self.lines_read == 0;
        if let Some(position) = memchr::memchr(0, bytes) {
            if is_first_block
                && let Some(kind) = infer::get(bytes)
                && matches!(kind.matcher_type(), MatcherType::Archive | MatcherType::Doc)
            {
                let cause = format!("a .{} file, not text; unpack it or export its text", kind.extension());
                return Err(self.place.error(cause));
            }
            let cause = "a NUL byte, as in UTF-16 without a byte-order mark or in a binary file; \
                         save the text as UTF-8";
            return Err(self.place_after(&bytes[..position]).error(cause));
        }
        if is_first_block && has_only_cr_line_ends(bytes) {
            return Err(self.place.error("its lines end in a bare CR; save it with LF or CRLF line ends"));
        }
        Ok(())
    }

    /// Removes the byte-order marks from the text of the next block.
    fn drop_marks(&self, text: String) -> String {
        if memchr::memmem::find(text.as_bytes(), BYTE_ORDER_MARK.as_bytes()).is_none() {
            return text;
        }
        if !self.keeps_marks_in_words {
            return text.replace(BYTE_ORDER_MARK, "");
        }
        text.split_inclusive('\n')
            .map(|line| {
                line.strip_prefix(BYTE_ORDER_MARK).filter(|rest| !rest.starts_with(' ')).unwrap_or(line)
            })
            .collect()
    }

    /// The line that is reached after these first bytes of the next block.
    fn place_after(&self, bytes: &[u8]) -> Place {
        self.place.line(self.lines_read + 1 + count_newlines(bytes))
    }
}

/// Converts text that starts with a byte-order mark to UTF-8 without the mark.
fn as_utf8(mut source: Source) -> io::Result<Source> {
    // No mark starts with an ASCII byte. The converter would wait for three bytes, and so hold up a short line.
    if source.fill_buf()?.first().is_none_or(u8::is_ascii) {
        return Ok(source);
    }
    let converted = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, converted)))
}

/// Tells a fault in the file's content from a failure of the system.
fn read_error(place: &Place, error: io::Error) -> Error {
    if error.kind() == io::ErrorKind::InvalidData { place.error(error) } else { place.io(error) }
}

fn count_newlines(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

/// Whether the bytes are several lines with CRs between them, and no LF anywhere.
fn has_only_cr_line_ends(bytes: &[u8]) -> bool {
    memchr::memchr(b'\n', bytes).is_none() && bytes.trim_ascii_end().contains(&b'\r')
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
    Reader::open(path)?.text()
}

/// Reads the lines of a text file.
pub fn read_lines(path: &Path) -> Result<Vec<String>> {
    Ok(read_text(path)?.lines().map(str::to_owned).collect())
}

/// Refuses a pipe, for callers that read `path` more than once. A second read would wait for ever.
pub(crate) fn check_not_pipe(path: &Path) -> Result<()> {
    // A missing file is reported by the code that opens it.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir()) {
        let cause = "this is a pipe or a device, but it has to be read more than once; save it to a file";
        return Err(Place::file(path).error(cause));
    }
    Ok(())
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
        assert!(lines(b"a\rb").unwrap_err().contains("bare CR"));
    }

    #[test]
    fn other_encodings_are_refused_with_their_line() {
        assert!(lines(b"ok\nbei\xdft\n").unwrap_err().starts_with("f:2: invalid UTF-8"));
        assert!(lines(b"\xef\xbb\xbfok\nbei\xdft\n").unwrap_err().starts_with("f:2: invalid UTF-8"));
        assert!(lines(b"a\0\n\0").unwrap_err().contains("f:1: a NUL byte, as in UTF-16"));
    }
}
