//! Parsing one line of a k-best file.

use std::ops::Range;

use super::fields::Fields;
use crate::io::{Escape, parse_number, tokens};
use crate::lattice::Candidate;
use crate::model::{SparseCounter, Term, Weights};

/// The feature that holds the total of a line without features.
const TOTAL_FEATURE: &str = "Total";

/// A parsed line.
pub(super) struct Line {
    /// The id of the sentence that the line translates.
    pub id: u64,
    pub candidate: Candidate,
    /// The sparse values. They join the candidate once all names in its block of the file are known.
    pub terms: Vec<Term>,
    pub has_total: bool,
}

/// Parses lines, and collects the features that they name.
#[derive(Default)]
pub(super) struct LineParser {
    pub dense: Weights,
    pub sparse: SparseCounter,
    /// The dense features of the latest line, in order. The next line nearly always has the same ones.
    expected: Vec<DenseFeature>,
    /// The values of the feature that is being parsed.
    numbers: Vec<f64>,
}

struct DenseFeature {
    name: String,
    columns: Range<usize>,
}

impl LineParser {
    /// Parses the fields of a line. The error is a message for the user.
    pub fn parse(&mut self, fields: Fields) -> Result<Line, String> {
        let Fields { id, words, values, total } = fields;
        let id = id.parse().map_err(|_| format!("`{id}` is not a sentence id"))?;
        let mut text = String::with_capacity(words.len() + 1);
        for word in tokens(words) {
            text.push_str(&Escape::K_BEST.undo(word));
            text.push(' ');
        }
        text.pop();
        let values = match values {
            Some(values) => self.parse_values(values)?,
            None => self.parse_values(&format!("{TOTAL_FEATURE}= {}", total.unwrap_or_default()))?,
        };
        let score = total.map_or(Ok(0.0), parse_number)?;
        let candidate = Candidate { text, values, score, ..Default::default() };
        Ok(Line { id, candidate, terms: self.sparse.take(), has_total: total.is_some() })
    }

    /// Parses the field of feature values. A token with `=` starts a feature, and bare numbers continue it.
    ///
    /// Returns the dense values, and leaves the sparse ones in `self.sparse`.
    fn parse_values(&mut self, field: &str) -> Result<Vec<f64>, String> {
        let mut values = vec![0.0; self.dense.values.len()];
        let mut dense_count = 0;
        let mut tokens = tokens(field).peekable();
        while let Some(token) = tokens.next() {
            let Some((name, first_value)) = token.rsplit_once('=').filter(|(name, _)| !name.is_empty())
            else {
                return Err(format!("expected `Name=` before `{token}`"));
            };
            self.numbers.clear();
            if !first_value.is_empty() {
                self.numbers.push(parse_value(first_value)?);
            }
            while let Some(number) = tokens.next_if(|next| !next.bytes().any(|byte| byte == b'=')) {
                self.numbers.push(parse_value(number)?);
            }

            let width = self.numbers.len();
            let is_expected = self
                .expected
                .get(dense_count)
                .is_some_and(|feature| feature.name == name && feature.columns.len() == width);
            if !is_expected {
                if width == 0 {
                    return Err(format!("`{name}=` has no value"));
                }
                if width == 1 && name.contains([':', '_']) {
                    self.sparse.add(&Escape::K_BEST.undo(name), self.numbers[0] as f32);
                    continue;
                }
                self.expected.truncate(dense_count);
                let columns = declare(&mut self.dense, name, width)?;
                self.expected.push(DenseFeature { name: name.into(), columns });
                values.resize(self.dense.values.len(), 0.0);
            }
            values[self.expected[dense_count].columns.clone()].copy_from_slice(&self.numbers);
            dense_count += 1;
        }
        Ok(values)
    }
}

/// Parses a feature value, which must also be finite in single precision.
#[inline]
fn parse_value(number: &str) -> Result<f64, String> {
    let value = parse_number(number)?;
    if !(value as f32).is_finite() {
        return Err(format!("{number} is too large"));
    }
    Ok(value)
}

/// The columns of a dense feature with `width` values. The feature is added if its name is new.
pub(super) fn declare(features: &mut Weights, name: &str, width: usize) -> Result<Range<usize>, String> {
    if features.columns(name).is_none() {
        features.check_dense_limit(width)?;
        features.push(name, &vec![0.0; width], false);
    }
    let columns = features.columns(name).unwrap_or_default();
    if columns.len() != width {
        return Err(format!("`{name}` has {width} values here, but {} elsewhere", columns.len()));
    }
    Ok(columns)
}
