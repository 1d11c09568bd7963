use std::path::PathBuf;

use super::terminal::print;
use crate::consensus::Space;
use crate::lattice::{Candidate, k_best_file};
use crate::metrics::Scorer;
use crate::model::Assignment;
use crate::tune::{Pool, first_best};
use crate::{Place, Result};
use rayon::prelude::*;

use super::options::{Judge, MbrOptions};

/// Print the entry of each k-best list that some weights prefer
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  beamtune rerank --k-best test.kbest --weights weights.yaml --ref test.en"
)]
pub struct Rerank {
    /// The k-best file
    #[arg(long, value_name = "F")]
    k_best: PathBuf,
    /// The weights file
    #[arg(long, value_name = "W")]
    weights: PathBuf,
    /// Reference files, with which to score the first entries, the chosen ones and the oracle
    #[arg(long = "ref", value_name = "F", num_args = 1..)]
    references: Vec<PathBuf>,
    #[command(flatten)]
    judge: Judge,
    #[command(flatten)]
    mbr: MbrOptions,
    #[command(flatten)]
    additions: super::options::AdditionsArgs,
}

impl Rerank {
    pub fn execute(self) -> Result<()> {
        let additions = self.additions.additions();
        if self.mbr.mbr == Some(Space::Lattice) {
            return Err(
                Place::named("--mbr").error("a k-best file is no lattice; use `decode --mbr lattice`")
            );
        }
        let (mbr, metric) = (self.mbr.read()?, self.judge.metric()?);
        let given = Assignment::read(&self.weights)?;
        let mut lists = k_best_file::read(&[&self.k_best])?;
        let read_references = || Judge::references(&self.references, &self.k_best, &lists);
        let scorer = (!self.references.is_empty())
            .then(read_references)
            .transpose()?
            .map(|it| Scorer::new(metric, &it));
        additions.apply(&mut lists, &self.k_best, &given)?;
        let weights = lists.weights(&given)?;
        // In the pool's precision, so that `optimize` and `rerank` agree on near ties.
        let score = |entry: &Candidate| {
            let values: Vec<_> = entry.values.iter().map(|&value| value as f32).collect();
            weights.dot(&values) + weights.sparse.dot(entry.sparse.iter())
        };
        let choose = |list: &Vec<Candidate>| match &mbr {
            Some(mbr) => mbr.rerank(list, score, self.mbr.scale(&weights)).to_owned(),
            None => list[first_best(list.iter().map(score))].text.clone(),
        };
        let chosen: Vec<String> = lists.sentences.par_iter().map(choose).collect();
        print(&chosen)?;
        scorer.inspect(|scorer| report(scorer, lists.sentences, &chosen));
        Ok(())
    }
}

fn report(scorer: &Scorer, lists: Vec<Vec<Candidate>>, chosen: &[String]) {
    let mut pool = Pool::new(scorer, lists.len(), 0);
    pool.merge(lists);
    let [first, oracle] =
        [vec![0; chosen.len()], pool.oracle()].map(|it| pool.metric().score(&pool.sum(&it)));
    let (name, score, signature) = (pool.metric().name(), scorer.corpus_score(chosen), scorer.signature());
    super::terminal::say(&format!(
        "{name} {score:.2}, first entries {first:.2}, oracle {oracle:.2}  {signature}"
    ));
}
