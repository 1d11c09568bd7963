//! The line searches by which an optimizer climbed from the weights of one iteration.

use serde::{Deserialize, Serialize};

/// One ascent by line searches, from the weights that the optimizer was given.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Climb {
    /// The weights at the start.
    pub origin: Vec<f64>,
    /// How many sentences the scores cover, from the start of the dev set. The others are held out.
    pub sentences: usize,
    /// The metric of the scores. It is not the run's own if the optimizer minimises another loss.
    pub metric: String,
    /// This is 1 if a higher score is better, and -1 if a lower score is better.
    pub sign: f64,
    /// The score on the pool at the start.
    pub before: f64,
    /// The score on the pool at the end.
    pub after: f64,
    /// The directions of the moves. Each is what one unit of distance adds to the weights.
    pub directions: Vec<Vec<f64>>,
    /// Every line search that moved the weights. Each begins where the one before it ended.
    pub moves: Vec<ClimbMove>,
    /// What the optimizer did with the result.
    pub outcome: ClimbOutcome,
}

impl Climb {
    /// Tells whether every vector has `width` weights, and every move has a direction.
    pub fn is_well_formed(&self, width: usize) -> bool {
        self.directions.iter().chain([&self.origin]).all(|vector| vector.len() == width)
            && self.moves.iter().all(|step| step.direction < self.directions.len())
    }
}

/// One line search of a [`Climb`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClimbMove {
    /// An index into the climb's directions.
    pub direction: usize,
    /// How far the weights moved.
    pub distance: f64,
    /// The score before the move.
    pub before: f64,
    /// The score after the move.
    pub after: f64,
    /// The error surface: the corpus score is a step function of the distance. Each step is
    /// `[distance at its start, score]`, rounded. These are a sample, which is densest around the move.
    pub steps: Vec<[f64; 2]>,
    /// The distance at which the last step ends.
    pub end: f64,
    /// How many steps the search compared.
    pub step_count: usize,
}

/// What an optimizer did with the result of a [`Climb`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ClimbOutcome {
    /// It proposed the weights at the climb's end.
    Proposed,
    /// It proposed the end of a climb from a random point, which was better.
    Restart {
        /// That end's score on the pool.
        score: f64,
    },
    /// No climb ended better than the start, so it proposed no change.
    Discarded,
}
