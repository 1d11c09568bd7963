//! Chooses the final translations by minimum Bayes risk (MBR), at a scale that is tuned on the dev set.

use crate::consensus::{Mbr, MbrSpace, check_scale, default_scale};
use crate::error::Result;
use crate::experiment::config::Config;
use crate::metrics::Scorer;
use crate::model::Weights;
use crate::records::{MbrScale, Observer, stage};
use crate::text::Sentence;
use crate::tune::{Decoding, argmax};

/// The scales to try, as multiples of the usual one. A tie goes to the first, whose choices are nearest to
/// the model's own.
const SCALE_FACTORS: [f64; 6] = [2.0, 1.0, 0.5, 0.25, 0.125, 0.0625];

/// The checked `mbr` section.
pub struct MbrStage {
    mbr: Mbr,
    /// The scale that the user chose, if any.
    fixed_scale: Option<f64>,
    /// The options that make `beamtune decode` choose in the same way, apart from the scale.
    decode_options: String,
}

impl MbrStage {
    /// Checks the `mbr` section, if there is one.
    pub fn new(config: &Config) -> Result<Option<Self>> {
        let Some(section) = &config.mbr else { return Ok(None) };
        let is_lattice = section.space == MbrSpace::Lattice;
        let default_metric = if is_lattice { "bleu" } else { config.metric_name() };
        let metric = section.metric.as_deref().unwrap_or(default_metric);
        let mbr = Mbr::with_own_metrics(section.space, &config.own_code.metrics(), metric, section.size)
            .map_err(|cause| config.place_of("mbr").error(cause))?;
        let mut fixed_scale = None;
        if let Some(scale) = section.scale {
            fixed_scale = Some(check_scale(scale).map_err(|cause| config.place_of("scale").error(cause))?);
        }
        let space = if is_lattice { "lattice" } else { "k-best" };
        let decode_options =
            format!("--mbr {space} --mbr-metric {} --mbr-size {}", metric.replace(' ', ""), section.size);
        Ok(Some(Self { mbr, fixed_scale, decode_options }))
    }

    /// Returns the scale that scores best on the dev set, and the translations that it chooses there.
    pub fn tune(
        &self,
        dev: &Decoding,
        scorer: &Scorer,
        weights: &Weights,
        observer: &dyn Observer,
    ) -> Result<(MbrScale, Vec<String>)> {
        let scales = match self.fixed_scale {
            Some(scale) => vec![scale],
            None => SCALE_FACTORS.map(|factor| factor * default_scale(weights)).to_vec(),
        };
        let translate = || self.translate(dev, weights, &scales, observer);
        let mut outputs = stage(observer, "tune MBR", Some(dev.sentences.len()), translate)?;
        let scores: Vec<f64> = outputs.iter().map(|output| scorer.corpus_score(output)).collect();
        scorer.metric().take_failure()?;
        let best = argmax(scores.iter().map(|score| scorer.metric().sign() * score));
        let tuned = MbrScale {
            scale: scales[best],
            tried: scales.iter().zip(scores).map(|(&scale, score)| [scale, score]).collect(),
            options: format!("{} --mbr-scale {}", self.decode_options, scales[best]),
        };
        Ok((tuned, outputs.swap_remove(best)))
    }

    /// Returns a translation of the set for each scale. Each sentence is searched only once.
    pub fn translate(
        &self,
        set: &Decoding,
        weights: &Weights,
        scales: &[f64],
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<String>>> {
        let by_sentence = set.map_sentences(weights, observer, |decoder, line| {
            let texts = |sentence: &Sentence| {
                let decoded = decoder.search(sentence);
                Vec::from_iter(
                    self.mbr.choose_paths(decoded.lattice(), scales).iter().map(|path| decoded.text(path)),
                )
            };
            let Some(running) = decoder.running_text(line) else { return texts(line) };
            let by_word = Vec::from_iter(running.words().iter().map(texts));
            (0..scales.len()).map(|scale| running.write(by_word.iter().map(|texts| &*texts[scale]))).collect()
        })?;
        self.mbr.metric().take_failure()?;
        let at_scale = |scale: usize| by_sentence.iter().map(|choices| choices[scale].clone()).collect();
        Ok((0..scales.len()).map(at_scale).collect())
    }
}
