//! Named weights and their YAML file.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::error::{Place, Result, unknown};
use crate::text::yaml::{self, Document, Value};
use crate::text::{parse_number, tokens};

const VERSION: u64 = 1;
/// Far above any useful weight, and low enough that no score overflows.
const MAX_MAGNITUDE: f64 = 1e15;

/// One weight for each value of each feature.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Weights {
    features: Arc<IndexMap<String, Range<usize>>>,
    /// The weights, feature after feature.
    pub values: Vec<f64>,
    /// Which of them tuning must leave alone.
    pub frozen: Vec<bool>,
}

/// Weights that a user gave for a feature (`LM0`) or for one of its values (`TranslationModel0[2]`).
#[derive(Clone, Debug)]
pub struct Assignment {
    /// The feature or value.
    pub name: String,
    /// Its weights.
    pub values: Vec<f64>,
    /// Where the user wrote them.
    pub place: Place,
}

impl Weights {
    /// Appends the weights of a feature. Returns false, and adds nothing, if its name is taken.
    pub fn push(&mut self, name: &str, values: &[f64], frozen: bool) -> bool {
        let is_new = !self.features.contains_key(name);
        if is_new {
            let start = self.values.len();
            Arc::make_mut(&mut self.features).insert(name.into(), start..start + values.len());
            self.values.extend(values);
            self.frozen.resize(self.values.len(), frozen);
        }
        is_new
    }

    /// The features in order, each with the positions of its weights.
    pub fn features(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        self.features.iter().map(|(name, range)| (name.as_str(), range.clone()))
    }

    /// A name for each single weight.
    pub fn labels(&self) -> Vec<String> {
        let labels = self.features().flat_map(|(name, range)| {
            (0..range.len()).map(move |i| if range.len() == 1 { name.into() } else { format!("{name}[{i}]") })
        });
        labels.collect()
    }

    /// The positions of a feature's weights.
    pub fn columns(&self, name: &str) -> Option<Range<usize>> {
        self.features.get(name).cloned()
    }

    /// The positions of a feature's weights, or of the one weight that `name[i]` picks.
    pub fn find(&self, name: &str) -> Option<Range<usize>> {
        self.columns(name).or_else(|| {
            let (feature, index) = name.strip_suffix(']')?.rsplit_once('[')?;
            let position = self.columns(feature)?.nth(index.parse().ok()?)?;
            Some(position..position + 1)
        })
    }

    fn require(&self, name: &str, place: &Place) -> Result<Range<usize>> {
        self.find(name)
            .ok_or_else(|| place.error(unknown("weight", name, self.features().map(|(name, _)| name))))
    }

    /// Sets the weights that are given, and keeps the others.
    pub fn assign(&mut self, assignments: &[Assignment]) -> Result<()> {
        let mut seen = hashbrown::HashSet::new();
        for Assignment { name, values, place } in assignments {
            let range = self.require(name, place)?;
            if !seen.insert(name) {
                return Err(place.error(format!("`{name}` is given twice")));
            }
            if values.len() != range.len() {
                return Err(place.error(format!(
                    "`{name}` takes {} weights, not {}",
                    range.len(),
                    values.len()
                )));
            }
            self.values[range].copy_from_slice(values);
        }
        Ok(())
    }

    /// Keeps tuning from changing a feature's weights, or a single one.
    pub fn freeze(&mut self, name: &str, place: &Place) -> Result<()> {
        let range = self.require(name, place)?;
        self.frozen[range].fill(true);
        Ok(())
    }

    /// The same features with other weights.
    pub fn with_values(&self, values: Vec<f64>) -> Self {
        Self { features: self.features.clone(), values, frozen: self.frozen.clone() }
    }

    /// The model score of these feature values.
    #[inline]
    pub fn dot<T: Copy + Into<f64>>(&self, values: &[T]) -> f64 {
        self.values.iter().zip(values).map(|(weight, &value)| weight * value.into()).sum()
    }

    /// How far `other` is: the sum of the differences' magnitudes, relative to the size of the free weights.
    pub fn distance(&self, other: &Self) -> f64 {
        let free = || (0..self.values.len()).filter(|&i| !self.frozen[i]);
        let size = |weights: &Self| free().map(|i| weights.values[i].abs()).sum::<f64>();
        let change: f64 = free().map(|i| (self.values[i] - other.values[i]).abs()).sum();
        change / size(self).max(size(other)).max(f64::MIN_POSITIVE)
    }

    /// Writes a weights file, with every digit.
    pub fn write(&self, path: &Path) -> Result<()> {
        let mut file = IndexMap::from([("version", Value::from(VERSION))]);
        file.extend(self.features().map(|(name, range)| match &self.values[range] {
            &[single] => (name, single.into()),
            several => (name, several.into()),
        }));
        yaml::write(path, &file)
    }
}

impl Assignment {
    /// Takes a number, a list of numbers, or numbers separated by spaces.
    pub fn new(name: &str, value: &Value, place: Place) -> Result<Self> {
        let items = value.as_sequence().map_or(std::slice::from_ref(value), Vec::as_slice);
        let as_text = |item: &Value| match item {
            Value::Number(number) => Ok(number.to_string()),
            Value::String(text) => Ok(text.clone()),
            _ => Err(place.error(format!("`{name}` takes a number or a list of numbers"))),
        };
        let text = items.iter().map(as_text).collect::<Result<Vec<_>>>()?.join(" ");
        let weight = |token| match parse_number(token) {
            Ok(weight) if weight.abs() <= MAX_MAGNITUDE => Ok(weight),
            Ok(_) => Err(place.error(format!("{name}: a weight may not exceed {MAX_MAGNITUDE:e}"))),
            Err(cause) => Err(place.error(format!("{name}: {cause}"))),
        };
        let values = tokens(&text).map(weight).collect::<Result<_>>()?;
        Ok(Self { name: name.into(), values, place })
    }

    /// Reads `NAME=WEIGHTS` from a command line.
    pub fn parse(assignment: &str) -> Result<Self> {
        let place = Place::named(&format!("--weight {assignment}"));
        let (name, value) = yaml::parse_assignment(assignment, &place)?;
        Self::new(name, &value, place)
    }

    /// Reads a weights file.
    pub fn read(path: &Path) -> Result<Vec<Self>> {
        let document = Document::read(path)?;
        yaml::check_version(&document, VERSION)?;
        let mut file: IndexMap<String, Value> = document.parse()?;
        file.shift_remove("version");
        if file.is_empty() {
            return Err(Place::file(path).error("holds no weights"));
        }
        Self::all(&file, &document)
    }

    /// The entries of a mapping that stands in `document`.
    pub fn all(mapping: &IndexMap<String, Value>, document: &Document) -> Result<Vec<Self>> {
        mapping.iter().map(|(name, value)| Self::new(name, value, document.place_of(name))).collect()
    }
}
