//! Reads and writes YAML, with errors that name a line. No other module calls `serde_yaml`.

mod convert;
mod merge;
mod outline;

use std::io::BufRead;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use serde_yaml::Value;

pub use self::convert::one_or_many;
use self::convert::{convert, reword};
use self::merge::{MERGE_KEY, apply_merge_keys};
use self::outline::Outline;
use super::{Reader, write_text};
use crate::error::{Error, Place, Result};

/// How deeply brackets and braces may be nested in one line.
const MAX_DEPTH: i32 = 128;

/// A YAML file that remembers its text, so that later errors can name a line.
#[derive(Clone, Debug, Default)]
pub struct Document {
    place: Place,
    folder: PathBuf,
    text: String,
    /// The keys that were set from outside the file, the most recent first.
    overrides: Vec<Override>,
}

/// A key whose value was set from outside the file, such as on the command line.
#[derive(Clone, Debug)]
struct Override {
    key: String,
    place: Place,
}

impl Document {
    /// Reads a file of settings, which may be up to 1 MB long.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_up_to(path, 1)
    }

    /// Reads a file, and refuses it if it is longer than `megabytes`.
    pub fn read_up_to(path: &Path, megabytes: u64) -> Result<Self> {
        let place = Place::file(path);
        let max_bytes = megabytes * 1_000_000;
        let mut text = String::new();
        let mut stream = Reader::open(path)?.into_stream();
        while text.len() as u64 <= max_bytes
            && stream.read_line(&mut text).map_err(|error| place.io(error))? > 0
        {}
        if text.len() as u64 > max_bytes {
            let cause = format!("too large for this kind of YAML file; the limit is {megabytes} MB");
            return Err(place.error(cause));
        }
        Self::from_text(text, place, path.parent().unwrap_or(path))
    }

    /// Takes YAML or JSON text. `place` names it in errors, and its paths are relative to `folder`.
    pub fn from_text(text: String, place: Place, folder: &Path) -> Result<Self> {
        if let Some(index) = text.lines().position(is_too_deep) {
            return Err(place.line(index + 1).error(format!("nested more than {MAX_DEPTH} deep")));
        }
        Ok(Self { place, folder: folder.to_owned(), text, overrides: Vec::new() })
    }

    /// Returns a copy in which errors about the last key of a dotted path, such as `beam` in `search.beam`,
    /// point to `place` and not to a line of the file.
    pub fn with_override(&self, key_path: &str, place: &Place) -> Self {
        let key = key_path.rsplit('.').next().unwrap_or(key_path);
        let mut document = self.clone();
        document.overrides.insert(0, Override { key: key.into(), place: place.clone() });
        document
    }

    /// Parses the document as a `T`. A key may appear only once in its mapping.
    ///
    /// Merge keys (`<<`) are followed, and a number that stands where `T` has text is taken as it was written.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        // Parsing as a `Value` finds repeated keys, which a map inside `T` would accept.
        let mut value: Value =
            serde_yaml::from_str(&self.text).map_err(|error| self.explain_error(&error))?;
        if apply_merge_keys(&mut value).map_err(|cause| self.place_of(MERGE_KEY).error(cause))? {
            return convert(value, &self.text).map_err(|misfit| {
                let line = Outline::of(&self.text).nearest(&misfit.keys).line;
                self.place.line(line).error(format!("{}{}", misfit.prefix(), misfit.cause))
            });
        }
        // The text gives errors their exact lines, but some fields take numbers for text only from a value.
        serde_yaml::from_str(&self.text)
            .or_else(|error| convert(value, &self.text).map_err(|_| self.explain_error(&error)))
    }

    /// Returns a copy of `original` with some values replaced by ones that stand in this document.
    ///
    /// Each change names its value by a dotted path of keys, such as `search.beam`. An error points to `place`.
    pub fn with_values<'a, T: Serialize + DeserializeOwned>(
        &self,
        original: &T,
        changes: impl IntoIterator<Item = (&'a str, Value)>,
        place: &Place,
    ) -> Result<T> {
        let mut root = to_value(original, place)?;
        for (key_path, value) in changes {
            let mut slot = &mut root;
            for key in key_path.split('.') {
                if !slot.is_mapping() {
                    *slot = Value::Mapping(Default::default());
                }
                slot = &mut slot[key];
            }
            *slot = value;
        }
        convert(root, &self.text).map_err(|misfit| place.error(misfit.cause))
    }

    /// For each mapping in the list under the top-level `key`, the places of its own keys. If `key` was
    /// overridden further down in the file, the list is the one that stands there.
    pub fn places_in_list(&self, key: &str) -> Vec<IndexMap<String, Place>> {
        let outline = Outline::of(&self.text);
        let list = match self.overrides.iter().find(|entry| entry.key == key) {
            Some(entry) => outline.find(key, &|line| self.place.line(line) == entry.place),
            None => outline.get(key),
        };
        let places_of = |item: &Outline| {
            item.entries().map(|(key, value)| (key.to_owned(), self.place.line(value.line))).collect()
        };
        list.iter().flat_map(|list| list.entries()).map(|(_, item)| places_of(item)).collect()
    }

    /// Finds the first line that has `word` as a key or a value. Without one, the place is the whole file.
    pub fn place_of(&self, word: &str) -> Place {
        if let Some(found) = self.overrides.iter().find(|entry| entry.key == word) {
            return found.place.clone();
        }
        match self.lines_with(word).next() {
            Some(line) => self.place.line(line),
            None => self.place.clone(),
        }
    }

    /// Finds the line of a nested key. `keys` leads to it from the outermost mapping.
    pub fn place_within(&self, keys: &[&str]) -> Place {
        let mut line = 1;
        for key in keys {
            match self.lines_with(key).find(|&candidate| candidate >= line) {
                Some(found) => line = found,
                None => return self.place_of(keys.last().unwrap_or(&"")),
            }
        }
        self.place.line(line)
    }

    /// The folder that the file's paths are relative to.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The numbers of the lines, counted from 1, that have `word` as a key or a value.
    fn lines_with(&self, word: &str) -> impl Iterator<Item = usize> {
        self.text.lines().zip(1..).filter(move |(line, _)| has_word(line, word)).map(|(_, number)| number)
    }

    /// Turns the parser's error into one that names the line and, for common slips, the real cause.
    fn explain_error(&self, error: &serde_yaml::Error) -> Error {
        let cause = reword(error);
        let line = error.location().map_or(1, |location| location.line());
        if let Some((_, quoted_key)) = cause.split_once("duplicate entry with key ") {
            // The parser reports a repeated key at the start of its mapping.
            let key = quoted_key.trim_matches('"');
            let second_line = self.lines_with(key).filter(|&other| other >= line).nth(1).unwrap_or(line);
            return self.place.line(second_line).error(format!("`{key}` is given twice"));
        }
        if let Some(index) = self.text.lines().take(line).position(|text| text.contains(":\u{a0}")) {
            let cause = "a no-break space follows the colon; type a plain space";
            return self.place.line(index + 1).error(cause);
        }
        if self.text.lines().nth(line - 1).is_some_and(|text| text.starts_with('\t')) {
            return self.place.line(line).error("YAML is indented with spaces, not tabs");
        }
        self.place.line(line).error(cause)
    }
}

/// Whether a line has `word` outside its comment, with white space or YAML's punctuation on both sides.
fn has_word(line: &str, word: &str) -> bool {
    let is_boundary = |neighbor: Option<char>| {
        neighbor.is_none_or(|character| character.is_whitespace() || "{}[],:'\"".contains(character))
    };
    let content = if line.starts_with('#') { "" } else { line.split(" #").next().unwrap_or_default() };
    content.match_indices(word).any(|(start, _)| {
        let before = content[..start].chars().next_back();
        let after = content[start + word.len()..].chars().next();
        is_boundary(before) && is_boundary(after)
    })
}

/// Whether a line nests more deeply than [`MAX_DEPTH`].
///
/// The parser has a limit too, but takes quadratic time to reach it.
fn is_too_deep(line: &str) -> bool {
    let mut depth = 0;
    for byte in line.bytes() {
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            _ => {}
        }
        if depth > MAX_DEPTH {
            return true;
        }
    }
    false
}

/// Converts a YAML value to a `T`. The value has no line of its own, so an error points to `place`.
pub fn from_value<T: DeserializeOwned>(value: Value, place: &Place) -> Result<T> {
    serde_yaml::from_value(value).map_err(|error| place.error(reword(&error)))
}

/// Converts named values to a `T`. An error points to the place that `place_of` gives for the key at fault.
pub fn from_entries<T: DeserializeOwned>(
    entries: &IndexMap<String, Value>,
    place_of: impl Fn(&str) -> Place,
) -> Result<T> {
    convert(mapping(entries), "")
        .map_err(|misfit| place_of(misfit.keys.first().map_or("", String::as_str)).error(misfit.cause))
}

/// Returns a string or a number as text, and `None` for any other value.
pub fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::Number(number) => Some(number.to_string()),
        other => other.as_str().map(str::to_owned),
    }
}

/// Makes a YAML mapping from named values.
pub fn mapping(entries: &IndexMap<String, Value>) -> Value {
    Value::Mapping(entries.iter().map(|(key, value)| (key.as_str().into(), value.clone())).collect())
}

/// Converts anything that can be serialised to a YAML value. It is the opposite of [`from_value`].
pub fn to_value(value: &impl Serialize, place: &Place) -> Result<Value> {
    serde_yaml::to_value(value).map_err(|error| place.error(error))
}

/// Splits `key=value`, as typed on a command line, and reads the value as YAML.
pub fn parse_assignment<'a>(assignment: &'a str, place: &Place) -> Result<(&'a str, Value)> {
    let (key, value) = assignment.split_once('=').ok_or_else(|| place.error("expected NAME=VALUE"))?;
    let value = serde_yaml::from_str(value).map_err(|error| place.error(reword(&error)))?;
    Ok((key.trim(), value))
}

/// Writes `value` to a YAML file.
pub fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    let text = serde_yaml::to_string(value).map_err(|error| Place::file(path).error(error))?;
    write_text(path, &text)
}

/// Refuses a file whose format is newer than `supported`. A file without a `version` key is accepted.
pub fn check_version(document: &Document, supported: u64) -> Result<()> {
    let root: Value = document.parse()?;
    let Some(version) = root.get("version") else {
        return Ok(());
    };
    if version.as_u64().is_some_and(|version| (1..=supported).contains(&version)) {
        return Ok(());
    }
    let cause = format!("this format version needs a newer beamtune; this one reads up to {supported}");
    Err(document.place_of("version").error(cause))
}
