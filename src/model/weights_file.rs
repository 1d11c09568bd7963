//! Reads and writes the YAML file of weights.
//!
//! The file maps the name of each dense feature to a number or a list of numbers. The sparse weights are the
//! lines of one string, each a name and a weight, so that a million of them are read quickly.

use std::path::Path;

use indexmap::IndexMap;

use super::{NamedWeights, Weights};
use crate::error::{Place, Result};
use crate::io::tokens;
use crate::io::yaml::{self, Document, Value};

const VERSION: u64 = 1;
/// The key of the string that holds the sparse weights.
const SPARSE_KEY: &str = "sparse";
const MAX_MEGABYTES: u64 = 2000;

impl Weights {
    /// Writes a weights file, with enough digits for every weight to read back exactly.
    pub fn write(&self, path: &Path) -> Result<()> {
        yaml::write(path, &self.file_entries())
    }

    /// The keys and values of a weights file.
    pub(crate) fn file_entries(&self) -> IndexMap<&str, Value> {
        let mut entries = IndexMap::from([("version", Value::from(VERSION))]);
        for (name, range) in self.features() {
            let value: Value = match &self.values[range] {
                [] => continue,
                &[single] => single.into(),
                several => several.into(),
            };
            entries.insert(name, value);
        }
        let sparse_lines: String = self
            .sparse
            .by_magnitude()
            .into_iter()
            .map(|(name, weight)| format!("{name} {weight:?}\n"))
            .collect();
        if !sparse_lines.is_empty() {
            entries.insert(SPARSE_KEY, sparse_lines.into());
        }
        entries
    }
}

impl NamedWeights {
    /// Reads a weights file.
    pub fn read(path: &Path) -> Result<Vec<Self>> {
        let document = Document::read_up_to(path, MAX_MEGABYTES)?;
        yaml::check_version(&document, VERSION)?;
        let mut entries: IndexMap<String, Value> = document.parse()?;
        entries.shift_remove("version");
        if entries.is_empty() {
            return Err(Place::file(path).error("holds no weights"));
        }
        Self::from_mapping(&entries, &document)
    }

    /// Reads every entry of a mapping of weights. Errors name the entry's line in `document`.
    pub fn from_mapping(mapping: &IndexMap<String, Value>, document: &Document) -> Result<Vec<Self>> {
        let mut assignments = Vec::new();
        for (name, value) in mapping {
            let place = document.place_of(name);
            if name == SPARSE_KEY
                && let Some(lines) = value.as_str()
            {
                assignments.extend(parse_sparse_lines(lines, &place)?);
            } else {
                assignments.push(Self::new(name, value, place)?);
            }
        }
        Ok(assignments)
    }
}

/// Parses lines that each hold a name and a weight. In the file, they start right below `key_place`.
fn parse_sparse_lines(lines: &str, key_place: &Place) -> Result<Vec<NamedWeights>> {
    let mut assignments = Vec::new();
    for (line, number) in lines.lines().zip(1..) {
        let place = key_place.below(number);
        match tokens(line).collect::<Vec<_>>()[..] {
            [] => {}
            [name, weight] => {
                assignments
                    .push(NamedWeights { is_sparse: true, ..NamedWeights::from_text(name, weight, place)? });
            }
            _ => return Err(place.error("expected a sparse feature's name and its weight")),
        }
    }
    Ok(assignments)
}
