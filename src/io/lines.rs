use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use rayon::prelude::*;

use crate::error::{Error, Place, Result};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const BLOCK_BYTES: u64 = 1 << 20;

/// Reads UTF-8 text, plain or gzipped. Only LF ends a line; a CR before it and a leading BOM are dropped.
pub struct Reader {
    place: Place,
    source: Box<dyn BufRead + Send>,
    lines_read: usize,
}

/// Consecutive whole lines.
pub struct Block {
    /// The lines with their line ends.
    pub text: String,
    first_line: usize,
    place: Place,
}

impl Reader {
    /// Opens a file.
    pub fn open(path: &Path) -> Result<Self> {
        let place = Place::file(path);
        Self::new(File::open(path).map_err(|e| place.io(e))?, place)
    }

    /// Opens a file, or standard input if none is named.
    pub fn open_or_stdin(path: Option<&Path>) -> Result<Self> {
        path.map_or_else(|| Self::new(io::stdin(), Place::named("standard input")), Self::open)
    }

    /// Reads from anywhere; `place` names the source in errors.
    pub fn new(source: impl Read + Send + 'static, place: Place) -> Result<Self> {
        let mut plain = BufReader::with_capacity(1 << 16, source);
        let source: Box<dyn BufRead + Send> = match plain.fill_buf().map_err(|e| place.io(e))? {
            start if start.starts_with(&GZIP_MAGIC) => {
                Box::new(BufReader::with_capacity(1 << 16, MultiGzDecoder::new(plain)))
            }
            _ => Box::new(plain),
        };
        Ok(Self { place, source, lines_read: 0 })
    }

    /// The lines, each as soon as it has arrived.
    pub fn lines(mut self) -> impl Iterator<Item = Result<String>> + Send {
        let first_line = |block: Block| block.text.lines().next().unwrap_or_default().to_owned();
        std::iter::from_fn(move || self.next_block(0).transpose().map(|block| block.map(first_line)))
    }

    /// Parses blocks of lines in parallel while the rest is still being read. Results keep the file's
    /// order, and the error is that of the earliest bad block.
    pub(crate) fn parse_blocks<T: Send>(
        mut self,
        parse: impl Fn(&Block) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut failed = false;
        let blocks = std::iter::from_fn(move || {
            let block = if failed { None } else { self.next_block(BLOCK_BYTES).transpose() };
            failed = matches!(block, Some(Err(_)));
            block
        });
        let mut parsed: Vec<_> =
            blocks.enumerate().par_bridge().map(|(i, block)| (i, block.and_then(|b| parse(&b)))).collect();
        parsed.sort_by_key(|&(i, _)| i);
        parsed.into_iter().map(|(_, result)| result).collect()
    }

    /// Reads `at_least` bytes, and on to the end of the line.
    fn next_block(&mut self, at_least: u64) -> Result<Option<Block>> {
        let mut bytes = Vec::new();
        let read = self.source.by_ref().take(at_least).read_to_end(&mut bytes);
        let read = read.and_then(|_| self.source.read_until(b'\n', &mut bytes));
        let first_line = self.lines_read + 1;
        let newlines = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count();
        let place_after = |bytes: &[u8]| self.place.line(first_line + newlines(bytes));
        read.map_err(|e| match e.kind() {
            io::ErrorKind::UnexpectedEof => place_after(&bytes).error("the gzip file is cut short"),
            _ => place_after(&bytes).io(e),
        })?;

        if let Some(at) = memchr::memchr(0, &bytes) {
            let cause = "a NUL byte, as in UTF-16 or a binary file; save the text as UTF-8";
            return Err(place_after(&bytes[..at]).error(cause));
        }
        if first_line == 1
            && bytes.ends_with(b"\r")
            && bytes[..bytes.len() - 1].contains(&b'\r')
            && newlines(&bytes) == 0
        {
            return Err(self.place.error("its lines end in a bare CR; save it with LF or CRLF line ends"));
        }
        let mut text = String::from_utf8(bytes).map_err(|e| {
            let valid = &e.as_bytes()[..e.utf8_error().valid_up_to()];
            place_after(valid).error("invalid UTF-8, as in Latin-1 or UTF-16; save the text as UTF-8")
        })?;
        if first_line == 1 && text.starts_with('\u{feff}') {
            text.remove(0);
        }
        self.lines_read += newlines(text.as_bytes());
        Ok((!text.is_empty()).then(|| Block { text, first_line, place: self.place.clone() }))
    }
}

impl Block {
    /// Calls `parse` on each line that is not blank, and puts file and line before its complaint.
    pub fn for_each_line<'a>(
        &'a self,
        mut parse: impl FnMut(&'a str) -> std::result::Result<(), String>,
    ) -> Result<()> {
        let mut filled = self.text.lines().enumerate().filter(|(_, line)| !line.trim_ascii().is_empty());
        filled.try_for_each(|(i, line)| parse(line).map_err(|cause| self.place_of(i).error(cause)))
    }

    /// Where this block's line `index` stands in the file.
    pub fn place_of(&self, index: usize) -> Place {
        self.place.line(self.first_line + index)
    }
}

/// A whole text file.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(Reader::open(path)?.next_block(u64::MAX)?.map(|block| block.text).unwrap_or_default())
}

/// The lines of a text file.
pub fn read_lines(path: &Path) -> Result<Vec<String>> {
    Ok(read_text(path)?.lines().map(str::to_owned).collect())
}

/// Refuses two files, each given with its number of lines, that cannot be parallel.
pub fn check_same_length(a: (&Path, usize), b: (&Path, usize)) -> Result<()> {
    if a.1 == b.1 {
        return Ok(());
    }
    let (first, second) = (a.0.display(), b.0.display());
    Err(Error::Refused(format!("{first} has {} lines but {second} has {}; they must be parallel", a.1, b.1)))
}

/// The same check for lines that are at hand. Files that differ only in blank lines at their ends, which
/// editors leave, are cut to one length.
pub fn make_parallel(a: (&Path, &mut Vec<String>), b: (&Path, &mut Vec<String>)) -> Result<()> {
    let last_filled = |lines: &[String]| lines.iter().rposition(|line| !line.trim().is_empty());
    if last_filled(a.1).is_some_and(|last| last_filled(b.1) == Some(last)) {
        a.1.truncate(b.1.len());
        b.1.truncate(a.1.len());
    }
    check_same_length((a.0, a.1.len()), (b.0, b.1.len()))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn lines(bytes: &[u8]) -> std::result::Result<Vec<String>, String> {
        let reader = Reader::new(io::Cursor::new(bytes.to_vec()), Place::named("f")).unwrap();
        reader.lines().collect::<Result<_>>().map_err(|e| e.to_string())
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
