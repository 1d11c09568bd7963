use std::path::PathBuf;

use beamtune::Result;
use beamtune::lattice::{Translation, k_best_file};
use beamtune::model::Assignment;
use beamtune::tune::first_best;

/// Print the entry of each k-best list that some weights prefer
#[derive(clap::Args)]
#[command(after_help = "Example:\n  beamtune rerank --k-best test.kbest --weights weights.yaml")]
pub struct Rerank {
    /// The k-best file
    #[arg(long, value_name = "F")]
    k_best: PathBuf,
    /// The weights file
    #[arg(long, value_name = "W")]
    weights: PathBuf,
}

impl Rerank {
    pub fn execute(self) -> Result<()> {
        let given = Assignment::read(&self.weights)?;
        let lists = k_best_file::read(&[self.k_best])?;
        let weights = lists.weights(&given)?;
        // In the pool's precision, so that `optimize` and `rerank` agree on near ties.
        let score = |entry: &Translation| {
            weights.dot(&entry.values.iter().map(|&value| value as f32).collect::<Vec<_>>())
        };
        super::print(lists.sentences.iter().map(|list| &list[first_best(list.iter().map(score))].text))
    }
}
