use std::path::PathBuf;

use super::options::ModelArgs;
use super::terminal::{Display, say};
use crate::Result;
use crate::records::Monitor;
use crate::workflows::compile;

/// Write a model in binary form, which opens at once
#[derive(clap::Args)]
#[command(after_help = "Example:\n  beamtune compile --model moses.ini --out model")]
pub struct Compile {
    #[command(flatten)]
    model: ModelArgs,
    /// The model directory to make
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Compile {
    pub fn execute(self) -> Result<()> {
        let monitor = Monitor::new(Display::default());
        let compiled = compile(&self.model.model, &self.out, &self.model.options()?, &monitor)?;
        say(&format!("{} phrase pairs are in {}", compiled.phrase_pairs, self.out.display()));
        Ok(())
    }
}
