use std::path::PathBuf;

use crate::model::{Description, Model};
use crate::records::stage;
use crate::{Place, Result, features};

use super::options::ModelOptions;
use super::terminal::Display;

/// Write a model in binary form, which opens at once
#[derive(clap::Args)]
#[command(after_help = "Example:\n  beamtune compile --model moses.ini --out model")]
pub struct Compile {
    #[command(flatten)]
    model: ModelOptions,
    /// The model directory to make
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Compile {
    pub fn execute(self) -> Result<()> {
        let (description, weights) = self.model.read()?;
        // Tables can be compiled again, but a description or weights that were there may be the only copy.
        let is_same =
            |old: Description| old.is_compiled() && features::weights(&old).is_ok_and(|old| old == weights);
        let is_taken =
            [Description::FILE, Description::WEIGHTS_FILE].iter().any(|name| self.out.join(name).exists());
        if is_taken && !Description::read(&self.out).is_ok_and(is_same) {
            return Err(Place::file(&self.out)
                .error("holds another model or other weights; delete it or choose another folder"));
        }
        let display = Display::default();
        let model = stage(&display, "load model", None, || Model::load(&description))?;
        crate::io::create_dir(&self.out)?;
        stage(&display, "write", None, || {
            model.compile(&description, &self.out)?.write(&self.out, &weights)
        })?;
        display.say(&format!("{} phrase pairs are in {}", model.table.pair_count(), self.out.display()));
        Ok(())
    }
}
