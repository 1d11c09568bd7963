//! Fits the words' confidences to the dev set.

use rayon::prelude::*;

use super::context::RunContext;
use crate::error::Result;
use crate::model::Weights;
use crate::search::{ConfidenceModel, Decoder};

/// About this many sentences are used, from all over the dev set. They are plenty for so few coefficients.
const SAMPLE: usize = 200;

/// Translates a sample of the dev set with the tuned weights, and learns which words agree with the references.
pub fn fit_confidence(run: &RunContext, weights: &Weights) -> Result<ConfidenceModel> {
    let stride = run.dev.source.len().div_ceil(SAMPLE).max(1);
    let mut judged = Vec::new();
    let mut first_line = 0;
    for search in run.dev_searches() {
        let decoder = Decoder::new(search.system, weights, search.beam)?;
        let judge = |(line, references): (&String, &Vec<String>)| {
            let sentence = decoder.read(line);
            // A reference says nothing about the single words of a line that is translated word by word.
            if decoder.running_text(&sentence).is_some_and(|running| running.words().len() != 1) {
                return Vec::new();
            }
            let references =
                Vec::from_iter(references.iter().map(|text| decoder.read_target(&sentence, text)));
            decoder.search(&sentence).judge(&references)
        };
        run.observer.check_cancelled()?;
        let pairs = search.sentences.par_iter().zip(&run.dev.references[first_line..]);
        judged.par_extend(pairs.step_by(stride).flat_map_iter(judge));
        first_line += search.sentences.len();
    }
    Ok(ConfidenceModel::fit(&judged))
}
