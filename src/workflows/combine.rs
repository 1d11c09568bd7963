//! Combines several systems' translations, word by word, into better ones.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::input::ParallelTexts;
use super::metric::{note_mismatch, own_or_named};
use crate::consensus::{Combination, Combiner, SystemOutput, SystemWeights, read_system_outputs};
use crate::error::{Error, Place, Result};
use crate::io::{check_output, check_same_length, write_atomically};
use crate::metrics::{self, Metric, Scorer, Tokenizer};
use crate::model::{NamedWeights, Weights, load_language_model};
use crate::records::{Event, Monitor, Observer, StopReason, stage};
use crate::text::{Mode, Modes, Pipeline};
use crate::translator::Translator;
use crate::tune::optimizers::Mert;
use crate::tune::{CandidateSource, Learner, TuningLoop};

/// How many times a system's votes may count.
const VOTE_RANGE: RangeInclusive<f64> = 1e-6..=1e6;
/// The length of each sentence's list of combinations in tuning.
const TUNING_K_BEST: usize = 100;

/// How to combine. Systems are counted from 0.
#[derive(Clone, Debug)]
pub struct CombineOptions {
    /// What the text is like. The default is raw text.
    pub text: Modes,
    /// How many entries to take from each list, where a system's file holds k-best lists.
    pub k_best: usize,
    /// The system that decides the word order. The default is the most central one, line by line.
    pub backbone: Option<usize>,
    /// How many times each system's votes count. If it is empty, they all count once.
    pub votes: Vec<f64>,
    /// A language model of the target language, in ARPA format or compiled.
    pub language_model: Option<PathBuf>,
    /// The weights of an earlier combination. The default is a plain vote.
    pub weights_file: Option<PathBuf>,
    /// A file to write the weights to.
    pub weights_out: Option<PathBuf>,
    /// A file to write each line's confusion network to.
    pub network_out: Option<PathBuf>,
    /// The references to tune the weights on. Without them, nothing is tuned.
    pub references: Option<ParallelTexts>,
    /// The same systems' translations of the references' sentences. The default is the inputs themselves.
    pub dev: Option<ParallelTexts>,
    /// How to tune.
    pub tuning: CombineTuning,
}

impl CombineOptions {
    /// How many times the votes of a preferred system count, unless the user gives a number.
    pub const PREFERRED_VOTES: f64 = 2.0;
}

impl Default for CombineOptions {
    fn default() -> Self {
        Self {
            text: Modes::both(Mode::Raw),
            k_best: 10,
            backbone: None,
            votes: Vec::new(),
            language_model: None,
            weights_file: None,
            weights_out: None,
            network_out: None,
            references: None,
            dev: None,
            tuning: CombineTuning::default(),
        }
    }
}

/// How to tune the weights of a combination.
#[derive(Clone, Debug)]
pub struct CombineTuning {
    /// The optimizer, with its settings. The default is MERT.
    pub optimizer: Learner,
    /// The name of the metric.
    pub metric: String,
    /// A program's own metric, which is used in place of the named one.
    pub own_metric: Option<Arc<dyn Metric>>,
    /// The most times that the optimizer runs.
    pub max_iterations: usize,
    /// The seed of all random choices.
    pub seed: u64,
}

impl Default for CombineTuning {
    fn default() -> Self {
        Self {
            optimizer: Learner::new(Mert::default()),
            metric: "bleu".into(),
            own_metric: None,
            max_iterations: 10,
            seed: 1,
        }
    }
}

/// The outcome of system combination.
#[derive(Clone, Debug)]
pub struct Combined {
    /// The combined translation of each line.
    pub translations: Vec<String>,
    /// The weights that were used.
    pub weights: Weights,
    /// How they do on the dev set, if they were tuned.
    pub dev: Option<DevScore>,
}

/// How the tuning of a combination ended.
#[derive(Clone, Debug)]
pub struct DevScore {
    /// The metric's name.
    pub metric: String,
    /// The dev set's score under the tuned weights.
    pub score: f64,
    /// The settings behind that score, as sacreBLEU writes them.
    pub signature: String,
    /// Why there were no more iterations.
    pub stop_reason: StopReason,
}

/// Combines the translations of two or more systems. A system's file may hold k-best lists.
pub fn combine(systems: &ParallelTexts, options: &CombineOptions, monitor: &Monitor) -> Result<Combined> {
    check_outputs(systems, options)?;
    let mut system_weights = system_weights(systems.count(), options)?;
    let text = Pipeline::plain(options.text);
    let outputs = read_outputs(systems, options.k_best, &text)?;
    let dev_set = DevSet::read(systems, options, &text)?;
    let language_model = match &options.language_model {
        Some(path) => Some(load_language_model(path, monitor)?),
        None => None,
    };
    let language_model = language_model.as_ref();
    monitor.check_cancelled()?;

    if let Some(dev_set) = &dev_set
        && options.weights_file.is_none()
    {
        system_weights = stage(monitor, "weigh systems", None, || {
            system_weights.fit_trust(&dev_set.outputs, &text, &dev_set.scorer)
        })?;
    }
    let mut weights = Combiner { system_weights: &system_weights, language_model }.weights();
    if let Some(path) = &options.weights_file {
        weights.assign(&NamedWeights::read(path)?)?;
    }
    // A weights file also holds the systems' weights, which are needed before any network is built.
    let trust = &weights.values[weights.find(Combiner::TRUST).unwrap_or_default()];
    let system_weights = system_weights.with_trust(trust);
    let combiner = Combiner { system_weights: &system_weights, language_model };

    let mut dev = None;
    if let Some(dev_set) = &dev_set {
        let source =
            stage(monitor, "align dev", None, || Combination::new(combiner, &text, &dev_set.outputs));
        dev = Some(dev_set.tune(&source, &mut weights, options, monitor)?);
    }
    let combination = Combination::new(combiner, &text, &outputs);
    monitor.check_cancelled()?;
    if let Some(path) = &options.weights_out {
        weights.write(path)?;
    }
    if let Some(path) = &options.network_out {
        write_atomically(path, |out| combination.write_columns(out))?;
    }
    let lists = combination.k_best(&weights, 1, monitor)?;
    let translations = lists.into_iter().map(|mut list| list.swap_remove(0).text).collect();
    Ok(Combined { translations, weights, dev })
}

fn check_outputs(systems: &ParallelTexts, options: &CombineOptions) -> Result<()> {
    for output in options.weights_out.iter().chain(&options.network_out) {
        let texts = [systems].into_iter().chain(&options.dev).chain(&options.references);
        let inputs = texts.flat_map(ParallelTexts::paths);
        check_output(output, inputs.chain(&options.language_model).chain(&options.weights_file))?;
    }
    Ok(())
}

fn system_weights(system_count: usize, options: &CombineOptions) -> Result<SystemWeights> {
    if system_count < 2 {
        return Err(Error::Refused("a combination needs at least two systems".into()));
    }
    if options.backbone.is_some_and(|backbone| backbone >= system_count) {
        return Err(Error::Refused(format!("the backbone must be a system from 0 to {}", system_count - 1)));
    }
    let votes = if options.votes.is_empty() { vec![1.0; system_count] } else { options.votes.clone() };
    if votes.len() != system_count {
        return Err(Error::Refused(format!("`votes` needs a number for each of the {system_count} systems")));
    }
    if !votes.iter().all(|votes| VOTE_RANGE.contains(votes)) {
        return Err(Place::named("--prefer").error("a weight is a number from 0.000001 to 1000000"));
    }
    Ok(SystemWeights::new(&votes, options.backbone))
}

/// All systems' translations of each sentence, as tokens.
fn read_outputs(systems: &ParallelTexts, k_best: usize, text: &Pipeline) -> Result<Vec<Vec<SystemOutput>>> {
    Translator::check_k_best(k_best)?;
    let texts = match systems {
        ParallelTexts::Files(paths) => return read_system_outputs(paths, k_best, text),
        ParallelTexts::Lines(texts) => texts,
    };
    let mut sentences = vec![Vec::new(); texts.first().map_or(0, Vec::len)];
    for (system, lines) in texts.iter().enumerate() {
        let name = format!("system {system}");
        check_same_length((Path::new("system 0"), sentences.len()), (Path::new(&name), lines.len()))?;
        for (outputs, line) in sentences.iter_mut().zip(lines) {
            outputs.push(SystemOutput { system, share: 1.0, text: text.read_unpaired(line) });
        }
    }
    Ok(sentences)
}

/// The sentences that the weights are tuned on.
struct DevSet {
    outputs: Vec<Vec<SystemOutput>>,
    references: Vec<Vec<String>>,
    scorer: Scorer,
}

impl DevSet {
    /// Reads the dev set, if the options have references.
    fn read(systems: &ParallelTexts, options: &CombineOptions, text: &Pipeline) -> Result<Option<Self>> {
        let Some(reference_sets) = &options.references else {
            if options.dev.is_some() {
                return Err(Error::Refused("a dev set needs references".into()));
            }
            return Ok(None);
        };
        let dev = options.dev.as_ref().unwrap_or(systems);
        let wanted = systems.count();
        if dev.count() != wanted {
            let cause = format!("--dev needs a file for each of the {wanted} systems, not {}", dev.count());
            return Err(Error::Refused(cause));
        }
        let tokenize = (options.text.target == Mode::Tokenized).then_some(Tokenizer::None);
        let metric = own_or_named(
            &options.tuning.own_metric,
            &options.tuning.metric,
            &metrics::Options { tokenize, ..Default::default() },
        )?;

        let mut outputs = read_outputs(dev, options.k_best, text)?;
        let mut first_system = outputs.iter().map(|sentence| sentence[0].text.clone()).collect();
        let references = reference_sets.read_as_references(dev.name_or("the dev set"), &mut first_system)?;
        outputs.truncate(references.len());
        if let Err(cause) = metric.validate(&references) {
            return Err(Place::file(reference_sets.name_or("the references")).error(cause));
        }
        metric.check_scale(&references)?;
        Ok(Some(Self { outputs, scorer: Scorer::new(metric, &references), references }))
    }

    /// Replaces `weights` by the best ones that tuning finds from there.
    fn tune(
        &self,
        source: &Combination,
        weights: &mut Weights,
        options: &CombineOptions,
        monitor: &Monitor,
    ) -> Result<DevScore> {
        if options.dev.is_none() {
            monitor.notify(&Event::Notice(
                "tuning on the inputs themselves; a fair score needs other sentences",
            ));
        }
        let tuning_loop = TuningLoop {
            source,
            scorer: &self.scorer,
            learner: &options.tuning.optimizer,
            k_best: TUNING_K_BEST,
            max_iterations: options.tuning.max_iterations,
            seed: options.tuning.seed,
            observer: monitor,
        };
        let tuned = tuning_loop.tune(weights.clone())?;
        note_mismatch(&tuned.best.translations, &self.references, monitor);
        *weights = tuned.best.weights;
        Ok(DevScore {
            metric: self.scorer.metric().name(),
            score: tuned.best.score,
            signature: self.scorer.signature().to_owned(),
            stop_reason: tuned.stop_reason,
        })
    }
}
