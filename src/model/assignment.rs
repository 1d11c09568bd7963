//! Weights as a user gives them, by name, before they are matched with a model's features.

use hashbrown::HashSet;

use super::Weights;
use crate::error::{Place, Result};
use crate::io::yaml::{self, Value};
use crate::io::{parse_number, tokens};

/// Weights that a user gave for a feature (`LM0`) or for one of its values (`TranslationModel0[2]`).
#[derive(Clone, Debug)]
pub struct NamedWeights {
    /// The name of the feature, or of one of its values.
    pub name: String,
    /// The weights that were given.
    pub values: Vec<f64>,
    /// Where the user wrote them.
    pub place: Place,
    /// Whether the name may be that of a sparse feature, which no model declares.
    pub is_sparse: bool,
}

impl NamedWeights {
    /// Reads the weights from a YAML value: a number, a list of numbers, or numbers separated by spaces.
    pub fn new(name: &str, value: &Value, place: Place) -> Result<Self> {
        let items = value.as_sequence().map_or(std::slice::from_ref(value), Vec::as_slice);
        let Some(texts) = items.iter().map(yaml::scalar_text).collect::<Option<Vec<_>>>() else {
            return Err(place.error(format!("`{name}` takes a number or a list of numbers")));
        };
        Self::from_text(name, &texts.join(" "), place)
    }

    /// Reads the weights from numbers that are separated by spaces.
    pub(super) fn from_text(name: &str, text: &str, place: Place) -> Result<Self> {
        let parse_weight = |token| match parse_number(token) {
            Ok(weight) if weight.abs() <= Weights::MAX_MAGNITUDE => Ok(weight),
            Ok(_) => Err(place.error(format!("{name}: a weight may not exceed 10¹⁵"))),
            Err(cause) => Err(place.error(format!("{name}: {cause}"))),
        };
        let values = tokens(text).map(parse_weight).collect::<Result<_>>()?;
        Ok(Self { name: name.into(), values, place, is_sparse: name.contains(':') })
    }

    /// Parses `NAME=WEIGHTS`, as it is typed on a command line.
    pub fn parse(assignment: &str) -> Result<Self> {
        let place = Place::named(&format!("--weight {assignment}"));
        let (name, value) = yaml::parse_assignment(assignment, &place)?;
        Self::new(name, &value, place)
    }
}

impl Weights {
    /// Sets the weights that are given, and keeps the others.
    pub fn assign(&mut self, assignments: &[NamedWeights]) -> Result<()> {
        let mut seen = HashSet::new();
        for NamedWeights { name, values, place, is_sparse } in assignments {
            if !seen.insert(name) {
                return Err(place.error(format!("`{name}` is given twice")));
            }
            if *is_sparse
                && self.find(name).is_none()
                && let &[weight] = values.as_slice()
            {
                self.sparse.set(name, weight);
                continue;
            }
            let range = self.require(name, place)?;
            if values.len() != range.len() {
                let cause = format!("`{name}` takes {} weights, not {}", range.len(), values.len());
                return Err(place.error(cause));
            }
            self.values[range].copy_from_slice(values);
        }
        Ok(())
    }
}
