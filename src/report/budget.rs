//! Keeps a page small whatever the corpus. Its large parts are added in order of importance, while they fit.

use std::mem::take;

use serde::Serialize;

use super::json::script_json;
use crate::records::{Climb, LineSearch, RankingPairs, RecordedSentence, Recording, Stack};

/// The parts of a recording that a page can do without.
pub(super) struct OptionalParts {
    /// The optimizer's trace in each frame.
    traces: Vec<OptimizerTrace>,
    sentences: Vec<RecordedSentence>,
}

/// What the optimizer showed of its work in one frame.
#[derive(Serialize)]
struct OptimizerTrace {
    climb: Option<Climb>,
    line_search: Option<LineSearch>,
    pairs: Option<RankingPairs>,
}

/// The error surface of one move of a climb.
struct DeferredSurface {
    frame: usize,
    /// The index of the move in its climb.
    position: usize,
    /// How much the move changed the score.
    change: f64,
    steps: Vec<[f64; 2]>,
}

/// The stacks of a search that is added only after all the sentences.
struct DeferredSearch {
    /// The index of the sentence among those in the page.
    sentence: usize,
    frame: usize,
    stacks: Vec<Stack>,
}

/// Counts the bytes that a page may still grow by.
struct Budget {
    bytes: usize,
}

impl Budget {
    /// Takes the bytes for a part and for the comma after it, and returns whether there were enough.
    fn try_spend(&mut self, part: &impl Serialize) -> bool {
        let size = script_json(part).len() + 1;
        let fits = size <= self.bytes;
        if fits {
            self.bytes -= size;
        }
        fits
    }
}

impl OptionalParts {
    /// Removes the optional parts from a recording.
    pub fn take_from(recording: &mut Recording) -> Self {
        let traces = recording
            .frames
            .iter_mut()
            .map(|frame| OptimizerTrace {
                climb: frame.climb.take(),
                line_search: frame.line_search.take(),
                pairs: frame.pairs.take(),
            })
            .collect();
        Self { traces, sentences: take(&mut recording.sentences) }
    }

    /// Returns the line numbers of all the sentences.
    pub fn lines(&self) -> Vec<usize> {
        self.sentences.iter().map(|sentence| sentence.line).collect()
    }

    /// Puts parts back until they take `bytes`, and returns the line numbers of the sentences that did not fit.
    ///
    /// The optimizer's traces come first, and may take half. Next come the sentences, each with its searches
    /// in the first frame and in `best_frame`. The searches in the other frames come last.
    pub fn put_back(self, recording: &mut Recording, best_frame: usize, bytes: usize) -> Vec<usize> {
        let mut budget = Budget { bytes: bytes / 2 };
        put_back_traces(self.traces, recording, &mut budget);
        budget.bytes += bytes - bytes / 2;

        let mut left_out = Vec::new();
        let mut deferred = Vec::new();
        for mut sentence in self.sentences {
            let mut searches = Vec::new();
            for (frame, attempt) in sentence.attempts.iter_mut().enumerate() {
                if frame != 0 && frame != best_frame {
                    let stacks = take(&mut attempt.stacks);
                    searches.push(DeferredSearch { sentence: recording.sentences.len(), frame, stacks });
                }
            }
            if budget.try_spend(&sentence) {
                recording.sentences.push(sentence);
                deferred.extend(searches);
            } else {
                left_out.push(sentence.line);
            }
        }
        for DeferredSearch { sentence, frame, stacks } in deferred {
            if budget.try_spend(&stacks) {
                recording.sentences[sentence].attempts[frame].stacks = stacks;
            }
        }
        left_out
    }
}

/// Puts back the traces that fit. The error surfaces come last, starting with the moves that changed most.
fn put_back_traces(traces: Vec<OptimizerTrace>, recording: &mut Recording, budget: &mut Budget) {
    let mut deferred = Vec::new();
    for (frame, mut trace) in traces.into_iter().enumerate() {
        let mut surfaces = Vec::new();
        for (position, step) in trace.climb.iter_mut().flat_map(|climb| &mut climb.moves).enumerate() {
            let change = (step.after - step.before).abs();
            surfaces.push(DeferredSurface { frame, position, change, steps: take(&mut step.steps) });
        }
        if budget.try_spend(&trace) {
            let frame = &mut recording.frames[frame];
            frame.climb = trace.climb;
            frame.line_search = trace.line_search;
            frame.pairs = trace.pairs;
            deferred.extend(surfaces);
        }
    }
    deferred.sort_by(|first, second| second.change.total_cmp(&first.change));
    for DeferredSurface { frame, position, steps, .. } in deferred {
        if let Some(climb) = &mut recording.frames[frame].climb
            && budget.try_spend(&steps)
        {
            climb.moves[position].steps = steps;
        }
    }
}
