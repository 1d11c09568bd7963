use std::path::PathBuf;

use beamtune::consensus::Space;
use beamtune::lattice::{Translation, k_best_file};
use beamtune::model::Assignment;
use beamtune::tune::first_best;
use beamtune::{Place, Result};
use rayon::prelude::*;

use super::mbr_options::MbrOptions;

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
    #[command(flatten)]
    mbr: MbrOptions,
}

impl Rerank {
    pub fn execute(self) -> Result<()> {
        if self.mbr.mbr == Some(Space::Lattice) {
            return Err(
                Place::named("--mbr").error("a k-best file is no lattice; use `decode --mbr lattice`")
            );
        }
        let mbr = self.mbr.read()?;
        let given = Assignment::read(&self.weights)?;
        let lists = k_best_file::read(&[self.k_best])?;
        let weights = lists.weights(&given)?;
        // In the pool's precision, so that `optimize` and `rerank` agree on near ties.
        let score = |entry: &Translation| {
            weights.dot(&entry.values.iter().map(|&value| value as f32).collect::<Vec<_>>())
        };
        if let Some(mbr) = mbr {
            let pick = |list| mbr.rerank(list, score, self.mbr.scale(&weights));
            return super::print(lists.sentences.par_iter().map(Vec::as_slice).map(pick).collect::<Vec<_>>());
        }
        super::print(lists.sentences.iter().map(|list| &list[first_best(list.iter().map(score))].text))
    }
}
