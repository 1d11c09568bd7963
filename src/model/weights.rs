//! Named weights and their YAML file.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;

use serde::{Deserialize, Serialize};

use super::SparseWeights;
use crate::error::{Place, Result, unknown};
use crate::io::yaml::{self, Document, Value};
use crate::io::{parse_number, tokens};

const VERSION: u64 = 1;
/// The key of the sparse weights. They are lines of one string, so that a million are read in a moment.
const SPARSE: &str = "sparse";

/// One weight for each value of each feature.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Weights {
    features: Arc<IndexMap<String, Range<usize>>>,
    /// The weights, feature after feature.
    pub values: Vec<f64>,
    /// Which of them tuning must leave alone.
    pub frozen: Vec<bool>,
    /// The weights of sparse features.
    pub sparse: SparseWeights,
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
    /// Whether the name may be that of a sparse feature, which no model declares.
    pub is_sparse: bool,
}

impl Weights {
    /// Far above any useful weight, and low enough that no score overflows.
    pub const MAX_MAGNITUDE: f64 = 1e15;
    /// The most dense weights. Every candidate has a value for each, so memory grows with their number.
    pub const MAX_DENSE: usize = 2000;

    /// Says why there is no room for so many more weights, if there is none.
    pub fn check_room(&self, more: usize) -> std::result::Result<(), String> {
        match self.values.len() + more {
            ..=Self::MAX_DENSE => Ok(()),
            _ => Err(format!(
                "the limit is {} dense feature values; a name with `:` is sparse",
                Self::MAX_DENSE
            )),
        }
    }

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

    /// Whether any feature is sparse, and so has no positions.
    pub fn has_sparse_features(&self) -> bool {
        self.features.values().any(Range::is_empty)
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
        for Assignment { name, values, place, is_sparse } in assignments {
            if !seen.insert(name) {
                return Err(place.error(format!("`{name}` is given twice")));
            }
            if let (true, None, &[weight]) = (is_sparse, self.find(name), &values[..]) {
                self.sparse.set(name, weight);
                continue;
            }
            let range = self.require(name, place)?;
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

    /// The same features with other dense weights.
    pub fn with_values(&self, values: Vec<f64>) -> Self {
        Self { values, ..self.clone() }
    }

    /// The weights that lie this share of the way to `other`.
    pub fn towards(&self, other: &Self, share: f64) -> Self {
        let mix = |old: &[f64], new: &[f64]| old.iter().zip(new).map(|(a, b)| a + share * (b - a)).collect();
        let [ours, theirs] = self.sparse.beside(&other.sparse);
        let sparse = ours.with_values(mix(ours.values(), theirs.values()));
        Self { sparse, ..self.with_values(mix(&self.values, &other.values)) }
    }

    /// The model score of these dense feature values.
    #[inline]
    pub fn dot<T: Copy + Into<f64>>(&self, values: &[T]) -> f64 {
        self.values.iter().zip(values).map(|(weight, &value)| weight * value.into()).sum()
    }

    /// How far `other` is: the sum of the differences' magnitudes, relative to the size of the free weights.
    pub fn distance(&self, other: &Self) -> f64 {
        let [ours, theirs] = self.sparse.beside(&other.sparse);
        let dense =
            (0..self.values.len()).filter(|&i| !self.frozen[i]).map(|i| (&self.values[i], &other.values[i]));
        let pairs = dense.chain(ours.values().iter().zip(theirs.values()));
        let sum = |of: fn(f64, f64) -> f64| pairs.clone().map(|(&a, &b)| of(a, b).abs()).sum::<f64>();
        sum(|a, b| a - b) / sum(|a, _| a).max(sum(|_, b| b)).max(f64::MIN_POSITIVE)
    }

    /// Writes a weights file, with every digit.
    pub fn write(&self, path: &Path) -> Result<()> {
        let mut file = IndexMap::from([("version", Value::from(VERSION))]);
        file.extend(self.features().filter(|(_, range)| !range.is_empty()).map(|(name, range)| {
            match &self.values[range] {
                &[single] => (name, single.into()),
                several => (name, several.into()),
            }
        }));
        let lines = self.sparse.strongest().into_iter().map(|(name, weight)| format!("{name} {weight:?}\n"));
        file.extend(
            Some(lines.collect::<String>()).filter(|it| !it.is_empty()).map(|it| (SPARSE, it.into())),
        );
        yaml::write(path, &file)
    }
}

impl Assignment {
    /// Takes a number, a list of numbers, or numbers separated by spaces.
    pub fn new(name: &str, value: &Value, place: Place) -> Result<Self> {
        let items = value.as_sequence().map_or(std::slice::from_ref(value), Vec::as_slice);
        let as_text = |item| {
            yaml::scalar(item)
                .ok_or_else(|| place.error(format!("`{name}` takes a number or a list of numbers")))
        };
        let text = items.iter().map(as_text).collect::<Result<Vec<_>>>()?.join(" ");
        Self::of_text(name, &text, place)
    }

    fn of_text(name: &str, text: &str, place: Place) -> Result<Self> {
        let weight = |token| match parse_number(token) {
            Ok(weight) if weight.abs() <= Weights::MAX_MAGNITUDE => Ok(weight),
            Ok(_) => Err(place.error(format!("{name}: a weight may not exceed 10¹⁵"))),
            Err(cause) => Err(place.error(format!("{name}: {cause}"))),
        };
        let values = tokens(text).map(weight).collect::<Result<_>>()?;
        Ok(Self { name: name.into(), values, place, is_sparse: name.contains(':') })
    }

    /// Reads lines of a name and a weight, which follow the line `above`.
    fn of_sparse_lines(lines: &str, above: &Place) -> Result<Vec<Self>> {
        let parse = |(line, number): (&str, usize)| match tokens(line).collect::<Vec<_>>()[..] {
            [name, weight] => {
                Ok(Self { is_sparse: true, ..Self::of_text(name, weight, above.below(number))? })
            }
            _ => Err(above.below(number).error("expected a sparse feature's name and its weight")),
        };
        lines.lines().zip(1..).filter(|(line, _)| !line.trim_ascii().is_empty()).map(parse).collect()
    }

    /// Reads `NAME=WEIGHTS` from a command line.
    pub fn parse(assignment: &str) -> Result<Self> {
        let place = Place::named(&format!("--weight {assignment}"));
        let (name, value) = yaml::parse_assignment(assignment, &place)?;
        Self::new(name, &value, place)
    }

    /// Reads a weights file.
    pub fn read(path: &Path) -> Result<Vec<Self>> {
        let document = Document::read_up_to(path, 2000)?;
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
        let mut all = Vec::new();
        for (name, value) in mapping {
            match value.as_str().filter(|_| name == SPARSE) {
                Some(lines) => all.extend(Self::of_sparse_lines(lines, &document.place_of(name))?),
                None => all.push(Self::new(name, value, document.place_of(name))?),
            }
        }
        Ok(all)
    }
}
