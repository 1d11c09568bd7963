//! The [`Translator`].

use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::derivation::{describe, join_derivations};
use super::forced::{ForcedDecoders, LONGEST_FORCED};
use super::mbr::MinimumRisk;
use super::options::{Plan, TranslatorOptions};
use super::rescoring::translations;
use super::supplied::Supplied;
use crate::error::{Error, Place, Result};
use crate::lattice::Lattice;
use crate::model::{Description, Model, Weights};
use crate::records::{Derivation, Event, Explanation, Monitor, Observer, stage};
use crate::search::{
    ConfidenceModel, Decoded, Decoder, MAX_K_BEST, Rescorable, System, best_combinations, check_length,
};
use crate::storage::{Checking, Stored, catch_damage};
use crate::text::{Sentence, Translation};

/// How many translations are searched for a runner-up. Different tokens can read the same once they are
/// turned into text, so the second entry of a list may not do.
const RUNNER_UP_CANDIDATES: usize = 100;

/// Scorers rerank the lists of this many lines at a time.
const RESCORED_TOGETHER: usize = 64;

/// A loaded model with weights. Clones share the model, and any number of threads can translate at once.
///
/// Its methods take a line as the user wrote it, and refuse one of more than
/// [`MAX_SENTENCE`](crate::search::MAX_SENTENCE) tokens. They check each part of a compiled table when they first
/// need it, so any of them can fail with an error that names a damaged file.
#[derive(Clone)]
pub struct Translator {
    /// Its tables are checked on first use, so every way into them must pass through [`catch_damage`].
    pub(super) system: Arc<System>,
    pub(super) beam: usize,
    pub(super) supplied: Supplied,
    weights: Arc<Weights>,
    pub(crate) decoder: Arc<Decoder>,
    pub(super) confidence: Option<ConfidenceModel>,
    pub(super) minimum_risk: Arc<Option<MinimumRisk>>,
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
        let system = catch_damage(|| {
            let model = Model::load_with(&plan.description, Checking::OnFirstUse)?;
            // A lattice shares these words, and callers read it outside of `catch_damage`.
            model.table.target_words().check_whole();
            System::new(plan.description, Arc::new(model))
        })?;
        let beam = plan.beam.unwrap_or(system.default_beam());
        Ok(Self {
            decoder: Arc::new(Decoder::new(&system, &plan.weights, beam)?),
            supplied: Supplied::new(&system.model, plan.glossary, plan.learned)?,
            system,
            beam,
            confidence: plan.confidence,
            weights: Arc::new(plan.weights),
            minimum_risk: Arc::new(plan.minimum_risk),
            forced_decoders: Arc::default(),
        })
    }

    /// Tells the observer what was irregular in the model's files, and how that was read.
    pub fn send_notes(&self, observer: &dyn Observer) {
        self.system.model.send_notes(observer);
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

    /// The same translator with another beam.
    pub fn with_beam(&self, beam: usize) -> Result<Self> {
        Self { beam, ..self.clone() }.with_weights(self.weights().clone())
    }

    /// The same translator with another distortion limit: 0 is monotone, and -1 sets no limit.
    pub fn with_distortion_limit(&self, limit: i64) -> Result<Self> {
        let mut description = self.description().clone();
        description.set_limits(Some(limit), None);
        let system = catch_damage(|| System::new(description, self.system.model.clone()))?;
        Self { system, ..self.clone() }.with_weights(self.weights().clone())
    }

    /// The same translator, but it gives each word a confidence.
    #[cfg(feature = "server")]
    pub(crate) fn with_confidence(&self, model: ConfidenceModel) -> Self {
        Self { confidence: Some(model), ..self.clone() }
    }

    /// The number of hypotheses that it keeps per stack.
    pub fn beam(&self) -> usize {
        self.beam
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
        let sentence = self.read(line)?;
        catch_damage(|| {
            if self.system.rescorers.is_empty() {
                return Ok(self.translate_sentence(&sentence));
            }
            Ok(self.rescored_best(&[line], vec![self.candidates_for_scorers(&sentence)])?.remove(0))
        })
    }

    /// Translates many lines in parallel, and returns their translations in order.
    pub fn translate_batch(
        &self,
        lines: &[impl AsRef<str> + Sync],
        monitor: &Monitor,
    ) -> Result<Vec<Translation>> {
        let sources = self.read_all(lines)?;
        if !self.system.rescorers.is_empty() {
            return stage(monitor, "decode", Some(lines.len()), || {
                catch_damage(|| self.rescored_batch(lines, &sources, monitor))
            });
        }
        let translate = |source| {
            monitor.check_cancelled()?;
            let translation = catch_damage(|| Ok(self.translate_sentence(&source)))?;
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
        catch_damage(|| self.rescored_derivations(line, &self.read(line)?, k))
    }

    /// The translations that the model's scorers choose among.
    fn candidates_for_scorers(&self, sentence: &Sentence) -> Vec<Translation> {
        translations(&self.decoder, sentence, self.system.rescorers.list_length(1), self.confidence.as_ref())
    }

    /// The best entry of each line's list, once the scorers have had their say.
    fn rescored_best<T: Rescorable>(
        &self,
        lines: &[impl AsRef<str>],
        mut lists: Vec<Vec<T>>,
    ) -> Result<Vec<T>> {
        self.system.rescorers.rerank(lines, &mut lists, &self.weights, 1)?;
        Ok(lists.into_iter().flatten().collect())
    }

    fn rescored_batch(
        &self,
        lines: &[impl AsRef<str>],
        sentences: &[Sentence],
        monitor: &Monitor,
    ) -> Result<Vec<Translation>> {
        let mut best = Vec::new();
        for (lines, sentences) in lines.chunks(RESCORED_TOGETHER).zip(sentences.chunks(RESCORED_TOGETHER)) {
            monitor.check_cancelled()?;
            let list_of = |sentence| {
                monitor.notify(&Event::Stepped);
                self.candidates_for_scorers(sentence)
            };
            best.extend(self.rescored_best(lines, sentences.par_iter().map(list_of).collect())?);
        }
        Ok(best)
    }

    fn rescored_derivations(&self, line: &str, sentence: &Sentence, k: usize) -> Result<Vec<Derivation>> {
        let rescorers = &self.system.rescorers;
        let mut list = self.derivations(sentence, rescorers.list_length(k));
        rescorers.rerank(&[line], std::slice::from_mut(&mut list), &self.weights, k)?;
        Ok(list)
    }

    fn derivations(&self, sentence: &Sentence, k: usize) -> Vec<Derivation> {
        let list_of = |sentence: &Sentence| {
            let decoded = self.decoder.search(sentence);
            let list = decoded.k_best_of(decoded.lattice().distinct_paths(), k);
            Vec::from_iter(list.iter().map(|(path, entry)| describe(&decoded, &self.weights, path, entry)))
        };
        let Some(running) = self.decoder.running_text(sentence) else { return list_of(sentence) };
        let lists = Vec::from_iter(running.words().iter().map(list_of));
        let combinations = best_combinations(&lists, |word| word.score, k);
        combinations.iter().map(|words| join_derivations(&running, words)).collect()
    }

    /// The graph of all translations of a line that the search kept. Its words are the model's tokens.
    pub fn lattice(&self, line: &str) -> Result<Lattice> {
        catch_damage(|| Ok(self.lattice_of(&self.read(line)?)))
    }

    pub(crate) fn lattice_of(&self, sentence: &Sentence) -> Lattice {
        let Some(running) = self.decoder.running_text(sentence) else {
            return self.decoder.search(sentence).lattice().clone();
        };
        let mut whole = Lattice::new(self.system.model.table.target_words());
        let mut offset = 0;
        for word in running.words() {
            whole.append(self.decoder.search(word).lattice(), offset);
            offset += word.tokens().len() as u32;
        }
        whole
    }

    /// Explains which translation of a line has the best model score, and why it is not the `given` one.
    pub fn explain(&self, line: &str, given: Option<&str>) -> Result<Explanation> {
        catch_damage(|| self.explain_line(line, given))
    }

    fn explain_line(&self, line: &str, given: Option<&str>) -> Result<Explanation> {
        let mut sentence = self.read(line)?;
        let mut tokens = sentence.legible_tokens();
        let mut list = self.rescored_derivations(line, &sentence, 2)?;
        if list.last().is_some_and(|second| second.text == list[0].text) {
            list = self.rescored_derivations(line, &sentence, RUNNER_UP_CANDIDATES)?;
        }
        let best = list.first().cloned().unwrap_or_default();
        let runner_up = list.into_iter().find(|other| other.text != best.text);
        if let Some(running) = self.decoder.running_text(&sentence) {
            tokens = running.words().iter().flat_map(Sentence::legible_tokens).collect();
            match running.words() {
                [word] => sentence = word.clone(),
                _ if given.is_none() => {}
                _ => {
                    return Err(Error::Refused(
                        "this model translates word by word; give the translation of one word".into(),
                    ));
                }
            }
        }

        let mut verdict = None;
        if let Some(given) = given {
            if !self.system.rescorers.is_empty() {
                return Err(Error::Refused("forced decoding cannot take a scorer into account".into()));
            }
            if sentence.tokens().len() > LONGEST_FORCED {
                return Err(Error::Refused(format!(
                    "forced decoding takes at most {LONGEST_FORCED} source tokens"
                )));
            }
            let target = self.decoder.read_target(&sentence, given);
            verdict = Some(self.forced_decoders()?.diagnose(&sentence, &target, &best));
        }
        Ok(Explanation { version: Explanation::VERSION, tokens, best, runner_up, given: verdict })
    }

    fn forced_decoders(&self) -> Result<&ForcedDecoders> {
        if let Some(decoders) = self.forced_decoders.get() {
            return Ok(decoders);
        }
        let decoders = ForcedDecoders::new(&self.system, &self.weights, self.beam)?;
        Ok(self.forced_decoders.get_or_init(|| decoders))
    }

    /// Turns a user's line into a sentence. It fails only if that has too many tokens.
    pub(crate) fn read(&self, line: &str) -> Result<Sentence> {
        let mut sentence = catch_damage(|| Ok(self.decoder.read(line)))?;
        check_length(sentence.tokens().len()).map_err(Error::Refused)?;
        self.supplied.suggest(&self.system.model, &self.weights, &mut sentence);
        Ok(sentence)
    }

    /// Does the same for many lines. An error names the first line that is too long.
    pub(super) fn read_all(&self, lines: &[impl AsRef<str> + Sync]) -> Result<Vec<Sentence>> {
        let results: Vec<_> = lines.par_iter().map(|line| self.read(line.as_ref())).collect();
        let with_place = |(result, number): (Result<Sentence>, usize)| {
            result.map_err(|error| match error {
                Error::Refused(cause) => Place::named("the input").line(number).error(cause),
                other => other,
            })
        };
        results.into_iter().zip(1..).map(with_place).collect()
    }

    /// Translates a sentence. Unless MBR or confidences need them, the search keeps no recombined arcs.
    pub(crate) fn translate_sentence(&self, sentence: &Sentence) -> Translation {
        let translate = |sentence: &Sentence| {
            let needs_lattice = self.minimum_risk.is_some() || self.confidence.is_some();
            self.choose(&if needs_lattice {
                self.decoder.search(sentence)
            } else {
                self.decoder.search_for_best(sentence)
            })
        };
        match self.decoder.running_text(sentence) {
            Some(running) => running.describe(running.words().iter().map(translate).collect()),
            None => translate(sentence),
        }
    }

    /// Chooses the translation from a finished search.
    pub(crate) fn choose(&self, decoded: &Decoded) -> Translation {
        let path = match self.minimum_risk.as_ref() {
            Some(risk) => risk
                .rule
                .choose_paths(decoded.lattice(), &[risk.scale(&self.weights)])
                .pop()
                .unwrap_or_default(),
            None => decoded.best_after_reranking(),
        };
        decoded.translation(&path, self.confidence.as_ref())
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
