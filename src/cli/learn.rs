use std::path::PathBuf;

use super::terminal::{json_line, print, say};
use crate::Result;
use crate::model::Description;
use crate::translator::learned_pairs;
use crate::workflows::{forget, learn};

/// Teach a model corrected translations, list them, or take them back
#[derive(clap::Args)]
#[command(after_help = "Example:\n  beamtune learn --model model --source chapter.de --target corrected.en")]
pub struct Learn {
    /// A model directory or a finished run's directory
    #[arg(long, value_name = "M")]
    model: PathBuf,
    /// The source lines
    #[arg(long, value_name = "F", required_unless_present = "list")]
    source: Option<PathBuf>,
    /// Their corrected translations
    #[arg(long, value_name = "F", required_unless_present_any = ["list", "forget"])]
    target: Option<PathBuf>,
    /// Take back the pairs of the source lines
    #[arg(long, conflicts_with = "target")]
    forget: bool,
    /// Print each learned pair as a line of JSON
    #[arg(long, conflicts_with_all = ["source", "target", "forget"])]
    list: bool,
}

impl Learn {
    pub fn execute(self) -> Result<()> {
        let Some(source) = self.source else {
            Description::read(&self.model)?;
            return print(learned_pairs(&self.model)?.iter().map(json_line));
        };
        match self.target {
            Some(target) => say(&format!("pairs learned: {}", learn(&self.model, source, target)?)),
            None => say(&format!("pairs taken back: {}", forget(&self.model, source)?)),
        }
        Ok(())
    }
}
