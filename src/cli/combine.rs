use std::path::{Path, PathBuf};

use super::options::up_to;
use super::terminal::{Display, print, say};
use crate::io::parse_number;
use crate::records::Monitor;
use crate::text::Modes;
use crate::tune::Learner;
use crate::workflows::{CombineOptions, CombineTuning, DevScore, ParallelTexts, combine};
use crate::{Place, Result};

/// Combine several systems' translations, word by word, into better ones
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  beamtune combine a.en b.en c.en\n  \
    beamtune combine a.en b.en c.en --dev a.dev.en b.dev.en c.dev.en --ref dev.en")]
pub struct Combine {
    /// Each system's output or k-best file
    #[arg(value_name = "HYP", required = true, num_args = 2..)]
    systems: Vec<PathBuf>,
    /// What the text is like: raw, tokenized or characters
    #[arg(long, value_name = "MODE", default_value_t = CombineOptions::default().text)]
    text: Modes,
    /// How many entries to take from each k-best list
    #[arg(long, value_name = "K", default_value_t = CombineOptions::default().k_best, value_parser = up_to(100))]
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
    #[arg(long, value_name = "NAME", help_heading = "Tuning")]
    #[arg(default_value_t = CombineTuning::default().optimizer.name().to_owned())]
    optimizer: String,
    /// The metric
    #[arg(long, value_name = "NAME", default_value_t = CombineTuning::default().metric, help_heading = "Tuning")]
    metric: String,
    /// The most times that the optimizer runs
    #[arg(long, value_name = "N", default_value_t = CombineTuning::default().max_iterations, help_heading = "Tuning")]
    max_iterations: usize,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = CombineTuning::default().seed, help_heading = "Tuning")]
    seed: u64,
}

impl Combine {
    pub fn execute(self) -> Result<()> {
        let votes = self.parse_votes()?;
        let backbone = match &self.backbone {
            Some(system) => Some(self.parse_system(system, "--backbone")?),
            None => None,
        };
        let tuning = CombineTuning {
            optimizer: Learner::named(&self.optimizer)?,
            metric: self.metric,
            own_metric: None,
            max_iterations: self.max_iterations,
            seed: self.seed,
        };
        let if_given = |files: Vec<PathBuf>| (!files.is_empty()).then_some(ParallelTexts::Files(files));
        let options = CombineOptions {
            text: self.text,
            k_best: self.k_best,
            backbone,
            votes,
            language_model: self.lm,
            weights_file: self.weights,
            weights_out: self.weights_out,
            network_out: self.network_out,
            references: if_given(self.references),
            dev: if_given(self.dev),
            tuning,
        };
        let combined =
            combine(&ParallelTexts::Files(self.systems), &options, &Monitor::new(Display::default()))?;
        if let Some(DevScore { metric, score, signature, stop_reason }) = combined.dev {
            say(&format!("{stop_reason}\ndev {metric} {score:.2}  {signature}"));
        }
        print(combined.translations)
    }

    /// Reads the `--prefer` options into the number of times that each system's votes count.
    fn parse_votes(&self) -> Result<Vec<f64>> {
        let mut votes = vec![1.0; self.systems.len()];
        for preference in &self.prefer {
            // A file's name may itself contain `=`.
            let (system, weight) = match preference.rsplit_once('=') {
                // `combine` refuses NaN with a message that says what a weight must be.
                Some((system, weight)) if !Path::new(preference).exists() => {
                    (system, parse_number(weight).unwrap_or(f64::NAN))
                }
                _ => (preference.as_str(), CombineOptions::PREFERRED_VOTES),
            };
            votes[self.parse_system(system, "--prefer")?] = weight;
        }
        Ok(votes)
    }

    /// The index of the system that `option` names by its file or by its number from 1.
    fn parse_system(&self, system: &str, option: &str) -> Result<usize> {
        if let Some(index) = self.systems.iter().position(|path| path == Path::new(system)) {
            return Ok(index);
        }
        let count = self.systems.len();
        if let Ok(number) = system.parse::<usize>()
            && (1..=count).contains(&number)
        {
            return Ok(number - 1);
        }
        let cause = format!("`{system}` is neither one of the inputs nor a number from 1 to {count}");
        Err(Place::named(option).error(cause))
    }
}
