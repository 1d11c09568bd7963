//! Seeing what a run did: the page's data, `report`, `explain`, `run --step` and the lesson.
//! `browser.py`, beside this file, tests the page itself.

#[path = "../common/mod.rs"]
mod common;
mod explain;
mod lesson;
mod page;

/// Fails if a terminal would obey any of this text.
#[track_caller]
fn assert_harmless(text: &str) {
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
}
