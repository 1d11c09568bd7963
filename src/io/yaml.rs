//! YAML in and out. No other file calls `serde_yaml`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
pub use serde_yaml::Value;

use super::regex;
use crate::error::{Error, Place, Result, unknown};

const MAX_DEPTH: i32 = 128;

/// A YAML file that remembers its text, so that later complaints can name a line.
#[derive(Clone, Debug, Default)]
pub struct Document {
    place: Place,
    folder: PathBuf,
    text: String,
    /// Keys that were set from elsewhere, and from where.
    overrides: Vec<(String, Place)>,
}

impl Document {
    /// Reads a file of settings.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_up_to(path, 1)
    }

    /// Reads a file of at most so many megabytes.
    pub fn read_up_to(path: &Path, megabytes: u64) -> Result<Self> {
        let place = Place::file(path);
        if path.metadata().is_ok_and(|about| about.len() > megabytes * 1_000_000) {
            return Err(
                place.error(format!("too large for this kind of YAML file; the limit is {megabytes} MB"))
            );
        }
        let text = super::read_text(path)?;
        if let Some(index) = text.lines().position(is_too_deep) {
            return Err(place.line(index + 1).error(format!("nested more than {MAX_DEPTH} deep")));
        }
        Ok(Self { place, folder: path.parent().unwrap_or(path).to_owned(), text, overrides: Vec::new() })
    }

    /// The same document, in which `place` takes the blame for the last key of `key.path`.
    pub fn overridden(&self, path: &str, place: &Place) -> Self {
        let mut document = self.clone();
        document.overrides.insert(0, (path.rsplit('.').next().unwrap_or(path).into(), place.clone()));
        document
    }

    /// The document as a `T`. A key may stand only once in its mapping.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        let parsed = serde_yaml::from_str::<Value>(&self.text).and_then(|_| serde_yaml::from_str(&self.text));
        parsed.map_err(|error| self.locate(&error))
    }

    /// The first line that has `word` as a key or a value, or else the file as a whole.
    pub fn place_of(&self, word: &str) -> Place {
        if let Some((_, place)) = self.overrides.iter().find(|(key, _)| key == word) {
            return place.clone();
        }
        self.lines_with(word).next().map_or(self.place.clone(), |line| self.place.line(line))
    }

    /// The line of the last of some nested keys.
    pub fn place_within(&self, keys: &[&str]) -> Place {
        let line = keys.iter().try_fold(1, |outer, key| self.lines_with(key).find(|&line| line >= outer));
        line.map_or_else(|| self.place_of(keys.last().unwrap_or(&"")), |line| self.place.line(line))
    }

    /// The folder that the file's paths are relative to.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn lines_with(&self, word: &str) -> impl Iterator<Item = usize> {
        let is_boundary = |c: Option<char>| c.is_none_or(|c| c.is_whitespace() || "{}[],:'\"".contains(c));
        let has_word = move |line: &str| {
            let line = line.split(" #").next().filter(|code| !code.starts_with('#')).unwrap_or_default();
            line.match_indices(word).any(|(at, _)| {
                is_boundary(line[..at].chars().next_back())
                    && is_boundary(line[at + word.len()..].chars().next())
            })
        };
        self.text.lines().zip(1..).filter(move |(line, _)| has_word(line)).map(|(_, number)| number)
    }

    fn locate(&self, error: &serde_yaml::Error) -> Error {
        let (cause, line) = (reword(error), error.location().map_or(1, |location| location.line()));
        // The parser blames a repeated key on the start of its mapping.
        if let Some(key) = cause.split_once("duplicate entry with key ").map(|(_, key)| key.trim_matches('"'))
        {
            let again = self.lines_with(key).filter(|&other| other >= line).nth(1).unwrap_or(line);
            return self.place.line(again).error(format!("`{key}` is given twice"));
        }
        if let Some(index) = self.text.lines().take(line).position(|line| line.contains(":\u{a0}")) {
            return self
                .place
                .line(index + 1)
                .error("a no-break space follows the colon; type a plain space");
        }
        let indented_by_tab = self.text.lines().nth(line - 1).is_some_and(|line| line.starts_with('\t'));
        self.place.line(line).error(if indented_by_tab {
            "YAML is indented with spaces, not tabs"
        } else {
            &cause
        })
    }
}

/// The parser has a limit too, but takes quadratic time to reach it.
fn is_too_deep(line: &str) -> bool {
    let deeper = |depth: i32, byte: u8| {
        Some(depth + i32::from(b"[{".contains(&byte)) - i32::from(b"]}".contains(&byte)))
    };
    line.bytes().try_fold(0, |depth, byte| deeper(depth, byte).filter(|&depth| depth <= MAX_DEPTH)).is_none()
}

/// Drops the position from a complaint, and adds the nearest valid name to one about an unknown name.
fn reword(error: &serde_yaml::Error) -> String {
    static POSITION: LazyLock<Regex> = LazyLock::new(|| regex(r" at line \d+ column \d+"));
    static UNKNOWN: LazyLock<Regex> = LazyLock::new(|| regex(r"^(.*)unknown (field|variant) `(.*?)`,(.*)$"));
    let message = POSITION.replace_all(&error.to_string(), "").into_owned();
    let Some((_, [path, kind, name, expected])) = UNKNOWN.captures(&message).map(|found| found.extract())
    else {
        return message;
    };
    let what = if kind == "field" { "key" } else { "value" };
    format!("{path}{}", unknown(what, name, expected.split('`').skip(1).step_by(2)))
}

/// Converts a value that has no line of its own; `place` takes the blame.
pub fn from_value<T: DeserializeOwned>(value: Value, place: &Place) -> Result<T> {
    serde_yaml::from_value(value).map_err(|error| place.error(reword(&error)))
}

/// A string or a number as text.
pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Number(number) => Some(number.to_string()),
        other => other.as_str().map(str::to_owned),
    }
}

/// Named values as one value.
pub fn mapping(entries: &IndexMap<String, Value>) -> Value {
    Value::Mapping(entries.iter().map(|(key, value)| (key.as_str().into(), value.clone())).collect())
}

/// The opposite of [`from_value`].
pub fn to_value(whole: &impl Serialize, place: &Place) -> Result<Value> {
    serde_yaml::to_value(whole).map_err(|error| place.error(error))
}

/// A copy of `whole` that has each value at its `key.path`.
pub fn with_values<'a, T: Serialize + DeserializeOwned>(
    whole: &T,
    changes: impl IntoIterator<Item = (&'a str, Value)>,
    place: &Place,
) -> Result<T> {
    let mut root = to_value(whole, place)?;
    for (path, value) in changes {
        let mut slot = &mut root;
        for key in path.split('.') {
            if !slot.is_mapping() {
                *slot = Value::Mapping(Default::default());
            }
            slot = &mut slot[key];
        }
        *slot = value;
    }
    from_value(root, place)
}

/// The same for one value.
pub fn with_value<T: Serialize + DeserializeOwned>(
    whole: &T,
    path: &str,
    value: Value,
    place: &Place,
) -> Result<T> {
    with_values(whole, [(path, value)], place)
}

/// Reads a list of strings, for which a single string may stand.
pub fn one_or_many<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    input: D,
) -> std::result::Result<Vec<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a name or a list of names")]
    enum Names {
        One(String),
        Many(Vec<String>),
    }
    let names = match Names::deserialize(input)? {
        Names::One(name) => vec![name],
        Names::Many(names) => names,
    };
    Vec::deserialize(serde::de::IntoDeserializer::into_deserializer(names))
}

/// Splits `key=value`, as typed on a command line, and reads the value as YAML.
pub fn parse_assignment<'a>(assignment: &'a str, place: &Place) -> Result<(&'a str, Value)> {
    let (key, value) = assignment.split_once('=').ok_or_else(|| place.error("expected NAME=VALUE"))?;
    Ok((key.trim(), serde_yaml::from_str(value).map_err(|error| place.error(reword(&error)))?))
}

/// Writes `value` to a file.
pub fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    let text = serde_yaml::to_string(value).map_err(|error| Place::file(path).error(error))?;
    crate::io::write_text(path, &text)
}

/// Refuses a file whose format is newer than `supported`.
pub fn check_version(document: &Document, supported: u64) -> Result<()> {
    match document.parse::<Value>()?.get("version").map(Value::as_u64) {
        None => Ok(()),
        Some(Some(version)) if (1..=supported).contains(&version) => Ok(()),
        Some(_) => Err(document
            .place_of("version")
            .error(format!("this format version needs a newer beamtune; this one reads up to {supported}"))),
    }
}
