//! Reads a file as rows of cells: a spreadsheet's CSV or TSV, a translation memory, or a pronunciation lexicon.
//!
//! This layer finds the kind of file, its cells and its header. What the columns mean is left to the caller.

mod delimited;
mod header;
mod language;
mod lexicon;
mod quoting;
mod row;
mod tmx;

use std::io::Read;
use std::path::Path;

pub(crate) use header::{Heading, heading};
pub(crate) use language::names_language;
pub(crate) use row::Row;

use super::Reader;
use crate::error::{Place, Result};

/// The most text that is read, after decompression.
const MAX_BYTES: u64 = 1 << 30;

/// The kind of file that a table came from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TableKind {
    /// CSV or TSV, with this character between the cells.
    Delimited(char),
    /// TMX. Each language is a column, and the source language comes first.
    TranslationMemory,
    /// A lexicon in the form of CMUdict. The columns are the word and its sounds.
    Lexicon,
}

/// The rows of a file.
pub(crate) struct Table {
    pub place: Place,
    pub kind: TableKind,
    /// The row that names the columns, if there is one.
    pub header: Option<Row>,
    /// The rows below any title and header, blank ones included.
    pub rows: Vec<Row>,
}

impl Table {
    /// Reads a file of any of the kinds. A row that has all the `column_names` is known to be the header.
    pub fn read(path: &Path, column_names: &[&str]) -> Result<Self> {
        let place = Place::file(path);
        let text = read_limited(path)?;
        if tmx::is_xml(&text) {
            let tmx::Memory { languages, rows } = tmx::parse(&text, &place)?;
            let header = Some(Row { line: 1, cells: languages });
            return Ok(Self { place, kind: TableKind::TranslationMemory, header, rows });
        }
        if lexicon::is_lexicon(&text) {
            let rows = lexicon::parse(&text, &place)?;
            return Ok(Self { place, kind: TableKind::Lexicon, header: None, rows });
        }
        let is_named_csv =
            path.file_name().unwrap_or_default().to_string_lossy().to_lowercase().contains(".csv");
        let delimiter = delimited::find_delimiter(&text, is_named_csv);
        let mut rows = delimited::parse(&text, delimiter, &place)?;
        let header = header::take_header(&mut rows, column_names);
        Ok(Self { place, kind: TableKind::Delimited(delimiter.into()), header, rows })
    }

    /// The number of columns: that of the header, or else the number of cells that most rows have.
    pub fn width(&self) -> usize {
        match &self.header {
            Some(header) => header.cells.len(),
            None => row::usual_width(&self.rows),
        }
    }
}

/// The text of a file, with LF for its line ends.
fn read_limited(path: &Path) -> Result<String> {
    let place = Place::file(path);
    let mut bytes = Vec::new();
    let mut stream = Reader::open(path)?.into_stream().take(MAX_BYTES + 1);
    stream.read_to_end(&mut bytes).map_err(|error| place.io(error))?;
    if stream.limit() == 0 {
        return Err(place.error("the limit for a table is 1 GB of text; give a larger corpus as two files"));
    }
    let text = String::from_utf8(bytes).map_err(|cause| place.error(cause))?;
    Ok(if text.contains("\r\n") { text.replace("\r\n", "\n") } else { text })
}
