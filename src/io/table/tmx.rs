//! Reads a translation memory in TMX 1.1 to 1.4, as a table with a column for each language.
//!
//! An inline code such as `<ph>%s</ph>` leaves its text in the segment. Only the entities that XML itself
//! defines are known, so a file can neither expand without bounds nor refer to another file.

use indexmap::IndexSet;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::row::{LimitedRows, MAX_COLUMNS, Row};
use crate::error::{Place, Result};

/// The most elements that may be open at once.
const MAX_DEPTH: usize = 64;
/// The most segments that a unit may have in one language.
const MAX_ALTERNATIVES: usize = 16;

/// The contents of a translation memory.
pub(super) struct Memory {
    /// The tag of each column's language. The source language comes first. Its column may be empty,
    /// as when the file names `en` as its source and the segments are in `en-us`.
    pub languages: Vec<String>,
    /// A row for each unit. A unit with several segments in one language has a row for each of them.
    pub rows: Vec<Row>,
}

pub(super) fn is_xml(text: &str) -> bool {
    let text = text.trim_start();
    let opening = &text[..text.floor_char_boundary(1 << 12)];
    text.starts_with("<?xml") || text.starts_with('<') && opening.contains("<tmx")
}

pub(super) fn parse(text: &str, place: &Place) -> Result<Memory> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut parser = Parser { line: 1, ..Parser::default() };
    loop {
        let start = reader.buffer_position() as usize;
        let here = place.line(parser.line);
        match reader.read_event().map_err(|error| here.error(invalid_xml(&error)))? {
            Event::Start(element) => parser.open(&element).map_err(|cause| here.error(cause))?,
            Event::End(element) => parser.close(element.local_name().as_ref(), place)?,
            Event::Text(piece) => parser.add_text(&piece),
            Event::CData(piece) => parser.add_text(&piece),
            Event::GeneralRef(name) if parser.segment.is_some() => {
                let entity = format!("&{};", &*name);
                let cause =
                    |_| here.error(format!("`{entity:.40}` is no entity of XML; write the character itself"));
                parser.add_text(&unescape(&entity).map_err(cause)?);
            }
            Event::Eof if parser.depth > 0 => return Err(here.error("the file is cut short")),
            Event::Eof => {
                return Ok(Memory { languages: Vec::from_iter(parser.languages), rows: parser.rows.rows });
            }
            _ => {}
        }
        let consumed = text.as_bytes().get(start..reader.buffer_position() as usize).unwrap_or_default();
        parser.line += memchr::memchr_iter(b'\n', consumed).count();
    }
}

#[derive(Default)]
struct Parser {
    line: usize,
    depth: usize,
    /// The language that the file names as its source.
    source_language: Option<String>,
    /// The tags of the languages so far, in small letters.
    languages: IndexSet<String>,
    rows: LimitedRows,
    /// The line in which the open unit starts.
    unit_line: usize,
    /// The open unit's segments in each language.
    unit: Vec<Vec<String>>,
    /// The language of the open variant.
    column: Option<usize>,
    /// The text of the open segment.
    segment: Option<String>,
}

impl Parser {
    fn open(&mut self, element: &BytesStart) -> std::result::Result<(), String> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(format!("the limit is {MAX_DEPTH} elements inside each other"));
        }
        match element.local_name().as_ref() {
            name if self.depth == 1 && name != "tmx" => {
                return Err(format!("this XML is `{name:.40}`; export the translations as TMX or CSV"));
            }
            name @ ("header" | "tu") => {
                if name == "tu" {
                    self.unit_line = self.line;
                }
                if self.source_language.is_none() {
                    self.source_language = attribute(element, "srclang")?.filter(|tag| tag != "*all*");
                }
            }
            "tuv" => {
                let tag = attribute(element, "lang")?.ok_or("a `tuv` has no `xml:lang`")?;
                self.column = Some(self.column_of(tag));
                if self.languages.len() > MAX_COLUMNS {
                    return Err(format!("the limit is {MAX_COLUMNS} languages"));
                }
            }
            "seg" => self.segment = Some(String::new()),
            _ => {}
        }
        Ok(())
    }

    fn add_text(&mut self, piece: &str) {
        if let Some(segment) = &mut self.segment {
            segment.push_str(piece);
        }
    }

    fn close(&mut self, name: &str, place: &Place) -> Result<()> {
        self.depth = self.depth.saturating_sub(1);
        match name {
            "seg" => {
                if let Some(segment) = self.segment.take()
                    && let Some(column) = self.column
                {
                    self.unit.resize(self.unit.len().max(column + 1), Vec::new());
                    self.unit[column].push(segment);
                    if self.unit[column].len() > MAX_ALTERNATIVES {
                        let cause =
                            format!("the limit is {MAX_ALTERNATIVES} segments of a unit in one language");
                        return Err(place.line(self.line).error(cause));
                    }
                }
            }
            "tuv" => self.column = None,
            "tu" => {
                let unit = std::mem::take(&mut self.unit);
                for alternative in 0..unit.iter().map(Vec::len).max().unwrap_or(0) {
                    let cell =
                        |segments: &Vec<String>| segments.get(alternative).or(segments.first()).cloned();
                    let cells = unit.iter().map(|segments| cell(segments).unwrap_or_default()).collect();
                    self.rows.push(Row { line: self.unit_line, cells }, place)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The column of a language. The first column is kept for the source language, if the file names one.
    fn column_of(&mut self, tag: String) -> usize {
        if self.languages.is_empty()
            && let Some(source) = &self.source_language
        {
            self.languages.insert(source.clone());
        }
        self.languages.insert_full(tag).0
    }
}

/// Words a failure of the XML reader, whose details are in the error's source.
fn invalid_xml(error: &dyn std::error::Error) -> String {
    format!("invalid XML: {:.200}", error.source().unwrap_or(error).to_string())
}

/// The value of an attribute in small letters, whatever prefix its name has.
fn attribute(element: &BytesStart, name: &str) -> std::result::Result<Option<String>, String> {
    for attribute in element.attributes().with_checks(false) {
        let attribute = attribute.map_err(|error| invalid_xml(&error))?;
        if attribute.key.local_name().as_ref() == name {
            let value =
                attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|cause| cause.to_string())?;
            return Ok(Some(value.to_lowercase()));
        }
    }
    Ok(None)
}
