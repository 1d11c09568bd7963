//! The names of the files and folders of a result, which is a model, a run or a study.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::split::regex;

/// The file that makes a folder a model.
pub const DESCRIPTION: &str = "model.yaml";
/// A model's weights.
pub const WEIGHTS: &str = "weights.yaml";

/// The coefficients of the words' confidences, which a run has fitted.
pub const CONFIDENCE: &str = "confidence.json";
/// The configuration with every default and override. It is written first, and marks a run's or a study's folder.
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

/// The folder of the model that a run starts from, whether the run trained it or took it from elsewhere.
pub const MODEL: &str = "model";
/// The folder of sets that were held out or cut from a two-column file.
pub const SETS: &str = "sets";
/// The folder with a copy of each file that the configuration names.
pub const INPUTS: &str = "inputs";
/// The folder to which the results of other experiments are moved.
pub const EARLIER: &str = "earlier";
/// The folder of finished steps.
pub const JOURNAL: &str = "journal";

/// Every file that a run or a study writes at the top of its folder. The marks of being finished come first.
pub const RESULTS: [&str; 12] = [
    SUMMARY,
    TABLE_JSON,
    TABLE_MARKDOWN,
    TABLE_LATEX,
    PAGE,
    RECORDING,
    DESCRIPTION,
    WEIGHTS,
    CONFIDENCE,
    DEV_OUTPUT,
    TEST_OUTPUT,
    CONFIG,
];

/// Every folder that a run or a study makes, apart from those of a study's variants.
pub const FOLDERS: [&str; 5] = [MODEL, SETS, INPUTS, EARLIER, JOURNAL];

/// The extension of a compiled table.
pub const TABLE_EXTENSION: &str = "bin";

/// Whether a file is a compiled table, going by its name.
pub fn is_table(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == TABLE_EXTENSION)
}

/// Whether a file is the table of a training stage. Its name has a hash of the stage's inputs.
pub fn is_stage_file(path: &Path) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| regex(r"^[a-z-]+\.stage-[0-9a-f]{16}\.bin$"));
    NAME.is_match(&path.file_name().unwrap_or_default().to_string_lossy())
}
