//! The names of the files and folders of a result, which is a run or a study.

use std::path::Path;

use serde::de::DeserializeOwned;

use crate::error::{Place, Result};
use crate::io::read_text;
use crate::model::Description;

/// The configuration with every default and override. It is written first, and marks the folder as ours.
pub const CONFIG: &str = "resolved.yaml";
/// A run's scores and weights. It is written last, so it marks the run as finished.
pub const SUMMARY: &str = "summary.json";
/// The translation of the dev set.
pub const DEV_OUTPUT: &str = "dev.out";
/// The translation of the test set.
pub const TEST_OUTPUT: &str = "test.out";
/// The report.
pub const PAGE: &str = "report.html";
/// The data from which a run's report is made.
pub const RECORDING: &str = "report.json";

/// A study's table. It is written last, so it marks the study as finished.
pub const TABLE_JSON: &str = "table.json";
/// The same table in Markdown.
pub const TABLE_MARKDOWN: &str = "table.md";
/// The same table in LaTeX.
pub const TABLE_LATEX: &str = "table.tex";

/// The folder of a model that the run trains. It stays in place, so that the next run can reuse it.
pub const MODEL: &str = "model";
/// The folder of sets that were held out or cut from a two-column file.
pub const SETS: &str = "sets";
/// The folder to which the results of other experiments are moved.
pub const EARLIER: &str = "earlier";
/// The folder of finished steps.
pub const JOURNAL: &str = "journal";
/// The file in the journal that holds the identity of the experiment that the results belong to.
pub const IDENTITY: &str = "identity";
/// The file whose lock keeps other runs out.
pub const LOCK: &str = ".lock";

/// Every file that a run or a study writes at the top of its folder.
pub const RESULTS: [&str; 11] = [
    TABLE_MARKDOWN,
    TABLE_LATEX,
    TABLE_JSON,
    PAGE,
    RECORDING,
    SUMMARY,
    Description::FILE,
    Description::WEIGHTS_FILE,
    DEV_OUTPUT,
    TEST_OUTPUT,
    CONFIG,
];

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
