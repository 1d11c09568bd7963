use std::path::PathBuf;

use beamtune::lattice::k_best_file;
use beamtune::metrics::{self, Scorer, Tokenizer, read_references};
use beamtune::model::Assignment;
use beamtune::records::{StopReason, stage};
use beamtune::text::yaml;
use beamtune::tune::{Pool, Task, optimizers, weights_from_totals};
use beamtune::{Error, Place, Result};

use super::display::Display;

/// Learn weights from k-best files
#[derive(clap::Args)]
#[command(after_help = "Example:\n  beamtune optimize --k-best dev.kbest --ref dev.en --out weights.yaml")]
pub struct Optimize {
    /// K-best files, all for the same sentences
    #[arg(long, value_name = "F", required = true, num_args = 1..)]
    k_best: Vec<PathBuf>,
    /// Reference files
    #[arg(long = "ref", value_name = "F", required = true, num_args = 1..)]
    references: Vec<PathBuf>,
    /// The weights to start from [default: those that reproduce the lists' totals]
    #[arg(long, value_name = "W")]
    weights: Option<PathBuf>,
    /// A feature or single weight to leave as it is
    #[arg(long, value_name = "NAME")]
    freeze: Vec<String>,
    /// The optimizer
    #[arg(long, value_name = "NAME", default_value = "mert")]
    optimizer: String,
    /// One of its settings, as in restarts=20
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// The metric
    #[arg(long, value_name = "NAME", default_value = "bleu")]
    metric: String,
    /// How the metric splits text
    #[arg(long, value_name = "NAME", default_value = "none")]
    tokenize: Tokenizer,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The weights file to write
    #[arg(long, value_name = "W")]
    out: PathBuf,
}

impl Optimize {
    pub fn execute(self) -> Result<()> {
        super::check_output(&self.out, self.k_best.iter().chain(&self.references).chain(&self.weights))?;
        let options = metrics::Options { tokenize: Some(self.tokenize), ..Default::default() };
        let metric = metrics::by_name(&self.metric, &options)
            .map_err(|cause| Place::named("--metric").error(cause))?;
        let setting = |text: &String| {
            yaml::parse_assignment(text, &Place::named("--set")).map(|(key, value)| (key.to_owned(), value))
        };
        let settings = self.set.iter().map(setting).collect::<Result<_>>()?;
        let optimizer =
            optimizers::by_name(&self.optimizer, yaml::mapping(&settings), &Place::named("--optimizer"))?;
        let given = self.weights.as_deref().map(Assignment::read).transpose()?;

        let display = Display::default();
        let lists = stage(&display, "read lists", None, || k_best_file::read(&self.k_best))?;
        let references = read_references(&self.references, (&self.k_best[0], lists.sentences.len()))?;
        if let Some(objection) = metric.objection(&references) {
            return Err(Place::file(&self.references[0]).error(objection));
        }
        let mut start = lists.weights(given.as_deref().unwrap_or_default())?;
        if given.is_none() {
            start = weights_from_totals(&lists, &start);
        }
        self.freeze.iter().try_for_each(|name| start.freeze(name, &Place::named("--freeze")))?;
        let firsts: Vec<String> = lists.sentences.iter().map(|list| list[0].text.clone()).collect();
        metrics::mismatch(&firsts, &references).inspect(|mismatch| display.say(&format!("note: {mismatch}")));

        let scorer = Scorer::new(metric.clone(), &references);
        let mut pool = Pool::new(&scorer, references.len(), start.values.len());
        pool.merge(lists.sentences);
        if pool.is_flat() {
            return Err(Error::Refused(StopReason::FlatMetric.to_string()));
        }
        let task = Task::new(&pool, &start, self.seed, 0, &display);
        let weights = stage(&display, "optimise", None, || task.solve(&*optimizer))?;
        weights.write(&self.out)?;
        let (name, before, after) = (metric.name(), pool.score(&start), pool.score(&weights));
        super::print([format!(
            "{name} {after:.2} on {} entries, from {before:.2}  {}",
            pool.size(),
            scorer.signature()
        )])
    }
}
