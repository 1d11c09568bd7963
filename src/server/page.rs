//! Assembles the page of `beamtune serve` from the files of `page/`, and from the report's styles and drawings.
//!
//! The page holds no data. It asks the API for the model, and then for every answer that it draws.

use crate::report::Page;

/// Joins files of `page/` into one string at compile time.
macro_rules! lab_files {
    ($($file:literal),+) => { concat!($(include_str!(concat!("page/", $file))),+) };
}

const SCRIPT: &str = lab_files!(
    "storage.js",
    "requests.js",
    "lab.js",
    "drawings/options.js",
    "drawings/lattice.js",
    "drawings/shares.js",
    "decode/verdict.js",
    "decode/decode.js",
    "tune/progress.js",
    "tune/line-search.js",
    "tune/tune.js",
    "translate/marks.js",
    "translate/line.js",
    "translate/translate.js",
    "start.js"
);

/// Returns the whole page, which loads nothing from elsewhere.
pub(super) fn html() -> String {
    let page = Page {
        name: "lab",
        connections: "'self'",
        style: lab_files!("lab.css"),
        body: lab_files!("lab.html"),
        script: SCRIPT,
    };
    page.html()
}
