//! The [`Translator`].

use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::derivation::{best_path_spelling, describe};
use super::forced::{ForcedDecoders, LONGEST_FORCED};
use super::mbr::MinimumRisk;
use super::options::{Plan, TranslatorOptions};
use super::translation::{Details, Translation};
use crate::error::{Error, Place, Result};
use crate::io::tokens;
use crate::lattice::{self, Candidate, Lattice};
use crate::model::{Description, Weights};
use crate::records::{Derivation, Event, Explanation, Monitor, Observer, stage};
use crate::search::{Decoded, Decoder, MAX_K_BEST, System, check_length};
use crate::text::legible;

/// How many translations are searched for a runner-up. Different tokens can read the same once they are
/// turned into text, so the second entry of a list may not do.
const RUNNER_UP_CANDIDATES: usize = 100;

/// A loaded model with weights. Clones share the model, and any number of threads can translate at once.
///
/// Its methods take a line as the user wrote it, and refuse one of more than
/// [`MAX_SENTENCE`](crate::search::MAX_SENTENCE) tokens.
#[derive(Clone)]
pub struct Translator {
    pub(super) system: Arc<System>,
    pub(super) beam: usize,
    weights: Arc<Weights>,
    decoder: Arc<Decoder>,
    minimum_risk: Arc<Option<MinimumRisk>>,
    /// They are made when the first given translation is explained.
    forced_decoders: Arc<OnceLock<ForcedDecoders>>,
}

impl Translator {
    /// Opens a `moses.ini`, a model directory or a finished run's directory.
    pub fn open(model: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(model, &TranslatorOptions::default())
    }

    /// Opens a model with other weights or search settings than its own.
    pub fn open_with(model: impl AsRef<Path>, options: &TranslatorOptions) -> Result<Self> {
        Self::load(Plan::read(model.as_ref(), options)?)
    }

    pub(crate) fn load(plan: Plan) -> Result<Self> {
        let system = System::load(plan.description)?;
        let beam = plan.beam.unwrap_or(system.default_beam());
        Ok(Self {
            decoder: Arc::new(Decoder::new(&system, &plan.weights, beam)?),
            system,
            beam,
            weights: Arc::new(plan.weights),
            minimum_risk: Arc::new(plan.minimum_risk),
            forced_decoders: Arc::default(),
        })
    }

    /// A translator with the same model and settings, but other weights. Nothing is loaded again.
    pub fn with_weights(&self, weights: Weights) -> Result<Self> {
        if !weights.values.iter().all(|weight| weight.abs() <= Weights::MAX_MAGNITUDE) {
            return Err(Error::Refused("a weight must be a number, and may not exceed 10¹⁵".into()));
        }
        Ok(Self {
            decoder: Arc::new(Decoder::new(&self.system, &weights, self.beam)?),
            weights: Arc::new(weights),
            forced_decoders: Arc::default(),
            ..self.clone()
        })
    }

    /// The weights that it translates with.
    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    /// The model's features, tables, limits and text modes.
    pub fn description(&self) -> &Description {
        &self.system.description
    }

    /// Translates one line.
    pub fn translate(&self, line: &str) -> Result<Translation> {
        Ok(self.translate_tokens(self.tokenize(line)?))
    }

    /// Translates many lines in parallel, and returns their translations in order.
    pub fn translate_batch(
        &self,
        lines: &[impl AsRef<str> + Sync],
        monitor: &Monitor,
    ) -> Result<Vec<Translation>> {
        let sources = self.tokenize_all(lines)?;
        let translate = |source| {
            monitor.check_cancelled()?;
            let translation = self.translate_tokens(source);
            monitor.notify(&Event::Stepped);
            Ok(translation)
        };
        stage(monitor, "decode", Some(lines.len()), || {
            sources.into_par_iter().with_max_len(4).map(translate).collect()
        })
    }

    /// The `k` best distinct translations of a line by model score, best first.
    pub fn k_best(&self, line: &str, k: usize) -> Result<Vec<Derivation>> {
        Self::check_k_best(k)?;
        let source = self.tokenize(line)?;
        let decoded = self.search(&source);
        let list = decoded.k_best_of(decoded.lattice().distinct_paths(), k);
        Ok(list.iter().map(|(path, entry)| describe(&decoded, &self.weights, path, entry)).collect())
    }

    /// The graph of all translations of a line that the search kept. Its words are the model's tokens.
    pub fn lattice(&self, line: &str) -> Result<Lattice> {
        let source = self.tokenize(line)?;
        Ok(self.search(&source).lattice().clone())
    }

    /// Explains which translation of a line has the best model score, and why it is not the `given` one.
    pub fn explain(&self, line: &str, given: Option<&str>) -> Result<Explanation> {
        let source = self.tokenize(line)?;
        if given.is_some() && tokens(&source).count() > LONGEST_FORCED {
            let cause = format!("forced decoding takes at most {LONGEST_FORCED} source tokens");
            return Err(Error::Refused(cause));
        }
        let decoded = self.search(&source);
        let list = decoded.k_best_of(decoded.lattice().distinct_paths(), RUNNER_UP_CANDIDATES);
        let derivation = |(path, entry): &(_, _)| describe(&decoded, &self.weights, path, entry);
        let best = derivation(&list[0]);
        let runner_up = list.iter().find(|(_, entry)| entry.text != best.text).map(derivation);

        let mut verdict = None;
        if let Some(given) = given {
            let target = self.decoder.prepare_target(given);
            verdict = Some(self.forced_decoders()?.diagnose(&source, &target, &best));
        }
        let tokens = tokens(&source).map(legible).collect();
        Ok(Explanation { version: Explanation::VERSION, tokens, best, runner_up, given: verdict })
    }

    fn forced_decoders(&self) -> Result<&ForcedDecoders> {
        if let Some(decoders) = self.forced_decoders.get() {
            return Ok(decoders);
        }
        let decoders = ForcedDecoders::new(&self.system, &self.weights, self.beam)?;
        Ok(self.forced_decoders.get_or_init(|| decoders))
    }

    /// Turns a user's line into the model's tokens. It fails only if there are too many of them.
    pub(crate) fn tokenize(&self, line: &str) -> Result<String> {
        let source = self.decoder.prepare(line);
        check_length(&source).map_err(Error::Refused)?;
        Ok(source.into_owned())
    }

    /// Does the same for many lines. An error names the first line that is too long.
    pub(super) fn tokenize_all(&self, lines: &[impl AsRef<str> + Sync]) -> Result<Vec<String>> {
        let results: Vec<_> = lines.par_iter().map(|line| self.tokenize(line.as_ref())).collect();
        let with_place = |(result, number): (Result<String>, usize)| {
            result.map_err(|cause| Place::named("the input").line(number).error(cause))
        };
        results.into_iter().zip(1..).map(with_place).collect()
    }

    /// Translates a line of tokens. Without MBR, the search keeps no recombined arcs and reads no feature values.
    pub(crate) fn translate_tokens(&self, source: String) -> Translation {
        if self.minimum_risk.is_some() {
            return self.choose(&self.search(&source), None);
        }
        let decoder = self.decoder.clone();
        Translation::new(self.decoder.translate(&source), move || {
            let decoded = decoder.search(&source);
            let (path, entry) = best_entry(&decoded);
            Details::new(&decoded, &path, entry.score)
        })
    }

    /// Searches a line of tokens, and keeps the whole lattice.
    pub(crate) fn search<'s>(&'s self, source: &'s str) -> Decoded<'s> {
        self.decoder.search(source)
    }

    /// Chooses the translation from a whole lattice. A caller that has made a k-best list passes its first entry.
    pub(crate) fn choose(&self, decoded: &Decoded, first: Option<(lattice::Path, Candidate)>) -> Translation {
        let (path, entry) = match self.minimum_risk.as_ref() {
            Some(minimum_risk) => {
                let scale = minimum_risk.scale(&self.weights);
                let target = minimum_risk.rule.decode(decoded.lattice(), &[scale]).concat();
                let path = best_path_spelling(decoded.lattice(), &target).unwrap_or_default();
                let text = self.decoder.restore(target);
                let entry = Candidate { text, score: path.score, ..Candidate::default() };
                (path, entry)
            }
            None => first.unwrap_or_else(|| best_entry(decoded)),
        };
        let details = Details::new(decoded, &path, entry.score);
        Translation::new(entry.text, move || details)
    }

    /// Refuses a length that no k-best list can have.
    pub(crate) fn check_k_best(k: usize) -> Result<()> {
        if (1..=MAX_K_BEST).contains(&k) {
            return Ok(());
        }
        Err(Error::Refused(format!("the length of a k-best list must be from 1 to {MAX_K_BEST}")))
    }
}

impl fmt::Debug for Translator {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Translator").field("beam", &self.beam).finish_non_exhaustive()
    }
}

/// The derivation with the best model score.
fn best_entry(decoded: &Decoded) -> (lattice::Path, Candidate) {
    decoded.k_best_of(decoded.lattice().distinct_paths(), 1).pop().unwrap_or_default()
}
