//! How likely a word is to be right: logistic regression on what the search knows of it (Blatz et al. 2004).

use std::path::Path;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::error::{Place, Result};
use crate::io::result_files::CONFIDENCE;
use crate::io::{read_text, write_atomically};

/// The number of clues.
pub const CLUES: usize = 14;

/// The values of the clues for one token, in the order of [`DEFAULTS`].
pub type Evidence = [f64; CLUES];

/// Each clue's name, with the coefficient that it has unless a run has fitted another. These were fitted on the
/// dev sets of Multi30k and the Bible, which have no protected pieces. That coefficient is set by judgement.
const DEFAULTS: [(&str, f64); CLUES] = [
    ("bias", -0.33),
    ("posterior", -0.64),
    ("flat-posterior", 3.24),
    ("neighbours-posterior", 0.54),
    ("sentence-posterior", 0.76),
    ("sentence-length", -0.19),
    ("protected", 3.0),
    ("copied", -2.8),
    ("guessed", -0.63),
    ("unlinked", -0.01),
    ("phrase-scores", 0.19),
    ("phrase-count", -0.05),
    ("language-model", 0.24),
    ("word-frequency", 0.19),
];

/// The precision of the Gaussian prior that holds each coefficient near its default on a small dev set.
const PRIOR_PRECISION: f64 = 10.0;
const NEWTON_STEPS: usize = 30;
/// The number of Gauss-Seidel sweeps that solve for one Newton step.
const SWEEPS: usize = 500;

/// A token of a translation whose reference is known.
pub struct JudgedToken {
    /// What the search knew of it.
    pub evidence: Evidence,
    /// 1 if it is right, and 0 if it is wrong. Tokens that the reference has too few of share what there is.
    pub rightness: f64,
}

/// Turns a token's evidence into the probability that it is right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConfidenceModel {
    coefficients: [f64; CLUES],
}

#[derive(Serialize, Deserialize)]
struct StoredModel {
    version: u64,
    #[serde(default)]
    coefficients: IndexMap<String, f64>,
}

impl Default for ConfidenceModel {
    fn default() -> Self {
        Self { coefficients: DEFAULTS.map(|(_, coefficient)| coefficient) }
    }
}

impl ConfidenceModel {
    const VERSION: u64 = 1;

    /// The probability that a token with this evidence is right.
    pub fn probability(&self, evidence: &Evidence) -> f64 {
        1.0 / (1.0 + (-dot(&self.coefficients, evidence)).exp())
    }

    /// The likeliest model, by Newton's method with the bound on the Hessian of Böhning and Lindsay (1988), under
    /// which no step can overshoot.
    pub fn fit(tokens: &[JudgedToken]) -> Self {
        let mut hessian = [[0.0; CLUES]; CLUES];
        for (clue, row) in hessian.iter_mut().enumerate() {
            row[clue] = PRIOR_PRECISION;
            for token in tokens {
                add_scaled(row, &token.evidence, token.evidence[clue] / 4.0);
            }
        }
        let mut model = Self::default();
        for _ in 0..NEWTON_STEPS {
            let mut gradient: Evidence =
                std::array::from_fn(|clue| PRIOR_PRECISION * (DEFAULTS[clue].1 - model.coefficients[clue]));
            for token in tokens {
                add_scaled(
                    &mut gradient,
                    &token.evidence,
                    token.rightness - model.probability(&token.evidence),
                );
            }
            let mut step = [0.0; CLUES];
            for clue in (0..CLUES).cycle().take(SWEEPS * CLUES) {
                step[clue] += (gradient[clue] - dot(&hessian[clue], &step)) / hessian[clue][clue];
            }
            add_scaled(&mut model.coefficients, &step, 1.0);
        }
        model
    }

    /// The model that is stored beside a translation model, or else the default.
    pub fn read(model: &Path) -> Result<Self> {
        let path = model.join(CONFIDENCE);
        if !path.exists() {
            return Ok(Self::default());
        }
        let place = Place::file(&path);
        let stored: StoredModel =
            serde_json::from_str(&read_text(&path)?).map_err(|error| place.error(error))?;
        if stored.version > Self::VERSION {
            return Err(place.error("this format version needs a newer beamtune"));
        }
        let mut coefficients = [0.0; CLUES];
        for (coefficient, (name, _)) in coefficients.iter_mut().zip(DEFAULTS) {
            *coefficient =
                *stored.coefficients.get(name).ok_or_else(|| place.error(format!("`{name}` is missing")))?;
        }
        Ok(Self { coefficients })
    }

    /// Stores it in a run's folder.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let names = DEFAULTS.iter().map(|&(name, _)| name.to_owned());
        let stored =
            StoredModel { version: Self::VERSION, coefficients: names.zip(self.coefficients).collect() };
        write_atomically(&folder.join(CONFIDENCE), |out| {
            serde_json::to_writer_pretty(&mut *out, &stored)?;
            writeln!(out)
        })
    }
}

fn dot(left: &Evidence, right: &Evidence) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

fn add_scaled(sums: &mut Evidence, values: &Evidence, factor: f64) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}
