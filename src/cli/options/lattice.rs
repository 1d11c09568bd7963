use std::path::PathBuf;

use crate::io::parse_number;
use crate::io::{create_dir, write_whole};
use crate::lattice::Lattice;
use crate::{Place, Result};

/// The options with which `decode` writes its search graphs.
#[derive(clap::Args)]
#[command(next_help_heading = "Lattices")]
pub struct LatticeOptions {
    /// Write the search graph of line N, from 0, to a new folder: N.fst.txt and N.syms for OpenFst, N.dot for Graphviz
    #[arg(long, value_name = "DIR")]
    pub lattice_out: Option<PathBuf>,
    /// Leave out the arcs whose posterior, under --mbr-scale, is below P; the best path always stays
    #[arg(long, value_name = "P", default_value_t = 0.0, requires = "lattice_out", value_parser = probability)]
    lattice_prune: f64,
}

fn probability(text: &str) -> std::result::Result<f64, &'static str> {
    parse_number(text).ok().filter(|p| (0.0..=1.0).contains(p)).ok_or("expected a number from 0 to 1")
}

impl LatticeOptions {
    /// Makes the folder. An old one could mix two inputs' graphs, or lose somebody's files.
    pub fn prepare(&self) -> Result<()> {
        match &self.lattice_out {
            Some(dir) if dir.read_dir().is_ok_and(|mut files| files.next().is_some()) => {
                Err(Place::file(dir).error("is not empty; write the lattices to a new folder"))
            }
            dir => dir.as_deref().map_or(Ok(()), create_dir),
        }
    }

    pub fn write(&self, id: usize, lattice: &Lattice, scale: f64) -> Result<()> {
        let Some(dir) = &self.lattice_out else { return Ok(()) };
        let lattice = lattice.pruned(scale, self.lattice_prune);
        write_whole(&dir.join(format!("{id}.fst.txt")), |out| lattice.write_fst(out))?;
        write_whole(&dir.join(format!("{id}.syms")), |out| lattice.write_symbols(out))?;
        write_whole(&dir.join(format!("{id}.dot")), |out| lattice.write_dot(out, scale))
    }
}
