//! A signature records the settings behind a score, in the layout and the words of sacreBLEU.

use std::fmt::Display;

/// Puts the number of references before a metric's settings, and beamtune's version after them.
pub(super) fn signature(references: impl Display, settings: &str) -> String {
    format!("nrefs:{references}|{settings}|version:beamtune-{}", env!("CARGO_PKG_VERSION"))
}

pub(super) fn yes_no(flag: bool) -> &'static str {
    if flag { "yes" } else { "no" }
}

pub(super) fn case_name(lowercase: bool) -> &'static str {
    if lowercase { "lc" } else { "mixed" }
}
