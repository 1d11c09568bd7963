//! The file in which a model's folder keeps its learned pairs.
//!
//! It holds the user's own text, so it stays right when the model is trained again.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Place, Result};
use crate::io::{read_text, write_atomically};

const FILE: &str = "learned.json";
const VERSION: u32 = 1;

/// A line and its corrected translation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LearnedPair {
    /// The line.
    pub source: String,
    /// Its translation.
    pub target: String,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    version: u32,
    pairs: Vec<LearnedPair>,
}

/// The place of the file. A model that is named by a file, such as a `moses.ini`, has none.
fn path_in(model: &Path) -> Option<PathBuf> {
    model.is_dir().then(|| model.join(FILE))
}

/// The pairs that a model directory or a finished run has learned, oldest first.
pub fn learned_pairs(model: impl AsRef<Path>) -> Result<Vec<LearnedPair>> {
    let Some(path) = path_in(model.as_ref()).filter(|path| path.exists()) else { return Ok(Vec::new()) };
    let place = Place::file(&path);
    let contents: Contents = serde_json::from_str(&read_text(&path)?).map_err(|cause| place.error(cause))?;
    if contents.version != VERSION {
        return Err(place.error(format!("its version is {}, which needs a newer beamtune", contents.version)));
    }
    Ok(contents.pairs)
}

/// Replaces the pairs in a model's folder. A kill leaves either the old ones or the new ones.
pub(crate) fn store_learned_pairs(folder: &Path, pairs: Vec<LearnedPair>) -> Result<()> {
    let contents = Contents { version: VERSION, pairs };
    write_atomically(&folder.join(FILE), |out| Ok(serde_json::to_writer_pretty(out, &contents)?))
}
