use std::path::PathBuf;

use crate::io::parse_number;
use crate::workflows::LatticeOutput;

/// The options with which `decode` writes its search graphs.
#[derive(clap::Args)]
#[command(next_help_heading = "Lattices")]
pub struct LatticeArgs {
    /// Write the search graph of line N, from 0, to a new folder: N.fst.txt and N.syms for OpenFst, N.dot for Graphviz
    #[arg(long, value_name = "DIR")]
    lattice_out: Option<PathBuf>,
    /// Leave out the arcs whose posterior, under --mbr-scale, is below P; the best path always stays
    #[arg(long, value_name = "P", default_value_t = LatticeOutput::new("").least_posterior, requires = "lattice_out", value_parser = probability)]
    lattice_prune: f64,
}

impl LatticeArgs {
    /// The lattices that are asked for, with posteriors under `scale`.
    pub fn output(self, scale: Option<f64>) -> Option<LatticeOutput> {
        Some(LatticeOutput { folder: self.lattice_out?, least_posterior: self.lattice_prune, scale })
    }
}

fn probability(text: &str) -> Result<f64, &'static str> {
    let number = parse_number(text).ok().filter(|number| (0.0..=1.0).contains(number));
    number.ok_or("expected a number from 0 to 1")
}
