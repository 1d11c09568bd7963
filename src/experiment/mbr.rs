//! The `mbr` section: the final translations are chosen by minimum Bayes risk, at a scale tuned on dev.

use serde::{Deserialize, Serialize};

use super::Config;
use crate::consensus::{Mbr, Space, check_scale, usual_scale};
use crate::error::Result;
use crate::metrics::Scorer;
use crate::model::Weights;
use crate::records::{MbrScale, Observer, stage};
use crate::tune::{Decoding, first_best};

/// The scales to try, as multiples of the usual one. The first, which is nearest to the model, wins a tie.
const FACTORS: [f64; 6] = [2.0, 1.0, 0.5, 0.25, 0.125, 0.0625];

/// The `mbr` section.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MbrConfig {
    /// The translations that risk is measured against.
    pub space: Space,
    /// The metric whose expected score counts. The default is that of tuning, or BLEU for a lattice.
    pub metric: Option<String>,
    /// The number of candidates.
    pub size: usize,
    /// What scores are multiplied by, unless it is to be tuned.
    pub scale: Option<f64>,
}

impl Default for MbrConfig {
    fn default() -> Self {
        Self { space: Space::default(), metric: None, size: Mbr::DEFAULT_SIZE, scale: None }
    }
}

/// The checked section.
pub(super) struct MbrStage {
    mbr: Mbr,
    scale: Option<f64>,
    /// The options that do the same in `decode`, but for the scale.
    options: String,
}

impl MbrStage {
    pub fn new(config: &Config) -> Result<Option<Self>> {
        let Some(MbrConfig { space, metric, size, scale }) = &config.mbr else { return Ok(None) };
        let (flag, usual) =
            if *space == Space::Lattice { ("lattice", "bleu") } else { ("k-best", config.metric_name()) };
        let metric = metric.as_deref().unwrap_or(usual);
        Ok(Some(Self {
            mbr: Mbr::new(*space, metric, *size).map_err(|cause| config.place_of("mbr").error(cause))?,
            scale: scale
                .map(check_scale)
                .transpose()
                .map_err(|cause| config.place_of("scale").error(cause))?,
            options: format!("--mbr {flag} --mbr-metric {} --mbr-size {size}", metric.replace(' ', "")),
        }))
    }

    /// The scale that scores best on the dev set, and its translations.
    pub fn tune(
        &self,
        dev: &Decoding,
        scorer: &Scorer,
        weights: &Weights,
        observer: &dyn Observer,
    ) -> Result<(MbrScale, Vec<String>)> {
        let scales = self
            .scale
            .map_or(FACTORS.map(|factor| factor * usual_scale(weights)).into(), |scale| vec![scale]);
        let work = || self.translate(dev, weights, &scales, observer);
        let mut outputs = stage(observer, "tune MBR", Some(dev.sentences.len()), work)?;
        let tried: Vec<_> =
            scales.iter().zip(&outputs).map(|(&scale, lines)| [scale, scorer.corpus_score(lines)]).collect();
        let best = first_best(tried.iter().map(|[_, score]| scorer.metric().sign() * score));
        let options = format!("{} --mbr-scale {}", self.options, scales[best]);
        Ok((MbrScale { scale: scales[best], tried, options }, outputs.swap_remove(best)))
    }

    /// A translation of the set for each scale. Each sentence is searched once.
    pub fn translate(
        &self,
        set: &Decoding,
        weights: &Weights,
        scales: &[f64],
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<String>>> {
        let choices = set.each(weights, observer, |decoder, line| {
            let chosen = self.mbr.decode(decoder.search(line).lattice(), scales);
            chosen.into_iter().map(|tokens| decoder.restore(tokens)).collect::<Vec<_>>()
        })?;
        Ok((0..scales.len()).map(|i| choices.iter().map(|sentence| sentence[i].clone()).collect()).collect())
    }
}
