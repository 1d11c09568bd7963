use std::path::PathBuf;

use crate::io::yaml;
use crate::lattice::k_best_file;
use crate::metrics::Scorer;
use crate::model::{Assignment, Weights};
use crate::records::{SparseSummary, StopReason, stage};
use crate::tune::{Answers, Learner, Pool, Task, optimizers, weights_from_totals};
use crate::workflows::check_output;
use crate::{Error, Place, Result};

use super::options::Judge;
use super::terminal::{Display, print, say};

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
    #[arg(long, value_name = "NAME", default_value = "mert", help = optimizers::names().join(", "))]
    optimizer: String,
    /// One of its settings, as in restarts=20, l2=0.5 or held_out=0.1
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    judge: Judge,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The weights file to write
    #[arg(long, value_name = "W")]
    out: PathBuf,
    #[command(flatten)]
    additions: super::options::AdditionsArgs,
}

impl Optimize {
    pub fn execute(self) -> Result<()> {
        let additions = self.additions.additions();
        let inputs = self.k_best.iter().chain(&self.references).chain(&self.weights);
        check_output(&self.out, inputs.chain(additions.files()))?;
        let (metric, learner) = (self.judge.metric()?, self.learner()?);
        let given = self.weights.as_deref().map(Assignment::read).transpose()?;

        let display = Display::default();
        let mut lists = stage(&display, "read lists", None, || k_best_file::read(&self.k_best))?;
        let references = Judge::references(&self.references, &self.k_best[0], &lists)?;
        if let Some(objection) = metric.objection(&references) {
            return Err(Place::file(&self.references[0]).error(objection));
        }
        additions.apply(&mut lists, &self.k_best[0], given.as_deref().unwrap_or_default())?;
        let mut start = lists.weights(given.as_deref().unwrap_or_default())?;
        if given.is_none() {
            start = weights_from_totals(&lists, &start);
        }
        self.freeze.iter().try_for_each(|name| start.freeze(name, &Place::named("--freeze")))?;

        let scorer = Scorer::new(metric, &references);
        let mut pool =
            Pool::new(&scorer, references.len(), start.values.len()).holding_out(learner.learning.held_out);
        pool.merge(lists.sentences);
        if pool.is_flat() {
            return Err(Error::Refused(StopReason::FlatMetric.to_string()));
        }
        let task = Task::new(&pool, &start, self.seed, 0, &display);
        let weights = stage(&display, "optimise", None, || task.solve(&learner))?;
        weights.write(&self.out)?;
        report(&pool, &learner, [&start, &weights])
    }

    fn learner(&self) -> Result<Learner> {
        let setting = |text: &String| {
            yaml::parse_assignment(text, &Place::named("--set")).map(|(key, value)| (key.to_owned(), value))
        };
        let (settings, place) =
            (self.set.iter().map(setting).collect::<Result<_>>()?, Place::named("--optimizer"));
        let learner = optimizers::by_name(&self.optimizer, yaml::mapping(&settings), &place)?;
        learner.objection_to_lists().map_or(Ok(learner), |cause| Err(place.error(cause)))
    }
}

fn report(pool: &Pool, learner: &Learner, [start, weights]: [&Weights; 2]) -> Result<()> {
    let (name, answers) = (pool.metric().name(), Answers::new(pool, learner.learning.unreachable));
    let (unreachable, sentences) = (answers.unreachable, pool.lists().len());
    say(&format!("no candidate matches a reference in {unreachable} of {sentences} sentences"));
    answers.losses(pool, weights).inspect(|losses| say(&losses.to_string()));
    SparseSummary::new(&weights.sparse.strongest()).inspect(|sparse| say(&sparse.to_string()));

    let line = |lists: &[crate::tune::List], what: &str| {
        let [before, after] = [start, weights].map(|weights| pool.score_of(lists, &pool.point(weights)));
        let (size, signature) =
            (lists.iter().map(|list| list.len()).sum::<usize>(), pool.scorer().signature());
        (size > 0).then(|| format!("{name} {after:.2} on {size} {what}, from {before:.2}  {signature}"))
    };
    print([line(pool.lists(), "entries"), line(pool.held_out(), "held-out entries")].into_iter().flatten())
}
