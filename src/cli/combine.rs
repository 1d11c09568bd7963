use std::path::{Path, PathBuf};

use crate::consensus::{Combination, Combiner, SystemOutput, SystemWeights, read_system_outputs};
use crate::io::{parse_number, yaml};
use crate::metrics::{self, Options, Scorer, Tokenizer, references_of};
use crate::model::{Assignment, Weights, load_language_model};
use crate::records::{SILENT, stage};
use crate::text::{Mode, Modes, Pipeline};
use crate::tune::{Learner, Source, TuningLoop, optimizers};
use crate::workflows::check_output;
use crate::{Error, Place, Result};

use super::options::{metric_named, up_to};
use super::terminal::{Display, print};

/// Combine several systems' translations, word by word, into better ones
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  beamtune combine a.en b.en c.en\n  \
    beamtune combine a.en b.en c.en --dev a.dev.en b.dev.en c.dev.en --ref dev.en")]
pub struct Combine {
    /// Each system's output or k-best file
    #[arg(value_name = "HYP", required = true, num_args = 2..)]
    systems: Vec<PathBuf>,
    /// What the text is like: raw, tokenized or characters
    #[arg(long, value_name = "MODE", default_value = "raw")]
    text: Modes,
    /// How many entries to take from each k-best list
    #[arg(long, value_name = "K", default_value_t = 10, value_parser = up_to(100))]
    k_best: usize,
    /// The system that decides the word order, by file or by number from 1 [default: the most central, line by line]
    #[arg(long, value_name = "SYSTEM")]
    backbone: Option<String>,
    /// Count a system's votes twice, or WEIGHT times
    #[arg(long, value_name = "SYSTEM[=WEIGHT]", conflicts_with = "weights")]
    prefer: Vec<String>,
    /// A language model of the target language, ARPA or compiled
    #[arg(long, value_name = "F")]
    lm: Option<PathBuf>,
    /// Weights from an earlier --weights-out [default: a plain vote]
    #[arg(long, value_name = "W")]
    weights: Option<PathBuf>,
    /// Write the weights that were used
    #[arg(long, value_name = "W")]
    weights_out: Option<PathBuf>,
    /// Write each line's columns, with every word's share of the vote
    #[arg(long, value_name = "F")]
    network_out: Option<PathBuf>,
    /// The same systems' outputs for a dev set, in the same order
    #[arg(long, value_name = "HYP", num_args = 1.., requires = "references", help_heading = "Tuning")]
    dev: Vec<PathBuf>,
    /// Tune on these references: those of --dev, or without it those of the inputs
    #[arg(long = "ref", value_name = "F", num_args = 1.., help_heading = "Tuning")]
    references: Vec<PathBuf>,
    /// The optimizer
    #[arg(long, value_name = "NAME", default_value = "mert", help_heading = "Tuning")]
    optimizer: String,
    /// The metric
    #[arg(long, value_name = "NAME", default_value = "bleu", help_heading = "Tuning")]
    metric: String,
    /// The most times that the optimizer runs
    #[arg(long, value_name = "N", default_value_t = 10, help_heading = "Tuning")]
    max_iterations: usize,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Tuning")]
    seed: u64,
}

/// All that tuning needs.
struct Dev {
    opinions: Vec<Vec<SystemOutput>>,
    references: Vec<Vec<String>>,
    scorer: Scorer,
    optimizer: Learner,
}

impl Combine {
    pub fn execute(self) -> Result<()> {
        for output in self.weights_out.iter().chain(&self.network_out) {
            let inputs = self.systems.iter().chain(&self.dev).chain(&self.references);
            check_output(output, inputs.chain(&self.lm).chain(&self.weights))?;
        }
        let (mut panel, text) = (self.panel()?, Pipeline::new(self.text, Default::default()));
        let opinions = read_system_outputs(&self.systems, self.k_best, &text)?;
        let dev = (!self.references.is_empty()).then(|| self.read_dev(&text)).transpose()?;
        let model = self.lm.as_deref().map(load_language_model).transpose()?;
        let (language_model, display) = (model.as_ref(), Display::default());
        if let Some(dev) = dev.as_ref().filter(|_| self.weights.is_none()) {
            panel =
                stage(&display, "weigh systems", None, || panel.fitted(&dev.opinions, &text, &dev.scorer))?;
        }
        let mut weights = Combiner { panel: &panel, language_model }.weights();
        if let Some(path) = &self.weights {
            weights.assign(&Assignment::read(path)?)?;
        }
        let panel = panel.with_trust(&weights.values[weights.find(Combiner::TRUST).unwrap_or_default()]);
        let combiner = Combiner { panel: &panel, language_model };
        if let Some(dev) = &dev {
            let source =
                stage(&display, "align dev", None, || Combination::new(combiner, &text, &dev.opinions));
            weights = self.tune(&source, dev, weights, &display)?;
        }

        let combination = Combination::new(combiner, &text, &opinions);
        if let Some(path) = &self.weights_out {
            weights.write(path)?;
        }
        if let Some(path) = &self.network_out {
            crate::io::write_whole(path, |out| combination.write_columns(out))?;
        }
        print(combination.k_best(&weights, 1, SILENT)?.iter().map(|list| &list[0].text))
    }

    fn panel(&self) -> Result<SystemWeights> {
        let mut trust = vec![1.0; self.systems.len()];
        for preference in &self.prefer {
            let split = preference.rsplit_once('=').filter(|_| !Path::new(preference).exists());
            let (system, weight) = split.unwrap_or((preference, "2"));
            let weight = parse_number(weight).ok().filter(|weight| (1e-6..=1e6).contains(weight));
            trust[self.index(system, "--prefer")?] = weight.ok_or_else(|| {
                Place::named("--prefer").error("a weight is a number from 0.000001 to 1000000")
            })?;
        }
        let backbone = self.backbone.as_ref().map(|system| self.index(system, "--backbone")).transpose()?;
        Ok(SystemWeights::new(&trust, backbone))
    }

    fn index(&self, system: &str, option: &str) -> Result<usize> {
        let count = self.systems.len();
        let by_number = || system.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < count);
        let cause = format!("`{system}` is neither one of the inputs nor a number from 1 to {count}");
        let found = self.systems.iter().position(|path| path == Path::new(system)).or_else(by_number);
        found.ok_or_else(|| Place::named(option).error(cause))
    }

    fn read_dev(&self, text: &Pipeline) -> Result<Dev> {
        let dev = if self.dev.is_empty() { &self.systems } else { &self.dev };
        if dev.len() != self.systems.len() {
            let (wanted, given) = (self.systems.len(), dev.len());
            return Err(Error::Refused(format!(
                "--dev needs a file for each of the {wanted} systems, not {given}"
            )));
        }
        let tokenize = (self.text.target == Mode::Tokenized).then_some(Tokenizer::None);
        let metric = metric_named(&self.metric, &Options { tokenize, ..Options::default() })?;
        let settings = yaml::mapping(&Default::default());
        let optimizer = optimizers::by_name(&self.optimizer, settings, &Place::named("--optimizer"))?;
        let mut opinions = read_system_outputs(dev, self.k_best, text)?;
        let mut firsts = opinions.iter().map(|all| all[0].text.clone()).collect();
        let references = references_of((&dev[0], &mut firsts), &self.references)?;
        opinions.truncate(references.len());
        if let Some(objection) = metric.objection(&references) {
            return Err(Place::file(&self.references[0]).error(objection));
        }
        Ok(Dev { scorer: Scorer::new(metric, &references), opinions, references, optimizer })
    }

    fn tune(&self, source: &Combination, dev: &Dev, start: Weights, display: &Display) -> Result<Weights> {
        let Dev { references, scorer, optimizer, .. } = dev;
        if self.dev.is_empty() {
            display.say("note: tuning on the inputs themselves; a fair score needs other sentences");
        }
        let tuner = TuningLoop {
            source,
            scorer,
            optimizer,
            k_best: 100,
            max_iterations: self.max_iterations,
            seed: self.seed,
            observer: display,
        };
        let tuned = tuner.tune(start)?;
        metrics::mismatch(&tuned.best.translations, references)
            .inspect(|it| display.say(&format!("note: {it}")));
        display.say(&format!(
            "{}\ndev {} {:.2}  {}",
            tuned.stop_reason,
            scorer.metric().name(),
            tuned.best.score,
            scorer.signature()
        ));
        Ok(tuned.best.weights)
    }
}
