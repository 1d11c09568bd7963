//! The names of the files and folders of a result, which is a run or a study.

use std::path::Path;

use serde::de::DeserializeOwned;

use crate::error::{Place, Result};
use crate::io::read_text;
pub use crate::io::result_files::*;

/// Reads one of a result's JSON files, unless its format is newer than `version`.
pub fn read_json<T: DeserializeOwned>(path: &Path, version: u64) -> Result<T> {
    let place = Place::file(path);
    let text = read_text(path)?;
    let json: serde_json::Value = serde_json::from_str(&text).map_err(|error| place.error(error))?;
    if json["version"].as_u64() > Some(version) {
        return Err(place.error("this format version needs a newer beamtune"));
    }
    // The text is parsed again, because a `Value` forgets the order of keys.
    serde_json::from_str(&text).map_err(|error| place.error(error))
}
