//! Records to HTML: one file that needs no network.
//!
//! The page is the files of `page/`, joined, with the records as JSON beside them. All drawing happens in the
//! browser, one script per view, and text from a corpus only ever becomes text nodes.

mod room;

use serde::Serialize;
use serde_json::json;

use crate::records::{Comparison, Recording, Summary};

/// No page of a run is larger than this many bytes.
pub const MAX_BYTES: usize = 2_900_000;

macro_rules! joined {
    ($($file:literal),+) => { concat!($(include_str!(concat!("page/", $file))),+) };
}

const STYLE: &str = joined!("page.css", "parts.css", "drawings.css");
const TOOLS: &str = joined!("elements.js", "plot.js");
const RUN_SCRIPT: &str = joined!(
    "differences.js",
    "run.js",
    "views/outcome.js",
    "views/loop.js",
    "views/space.js",
    "views/mert.js",
    "views/pro.js",
    "views/step.js",
    "views/search.js",
    "views/translations.js",
    "views/learning.js",
    "start.js"
);

/// The page of one run. What does not fit in [`MAX_BYTES`] is left out, and the page says so.
pub fn run_page(summary: &Summary, mut recording: Recording) -> String {
    let page = |recording: &Recording, left_out: &[usize]| {
        let stopped = summary.stop_reason.to_string();
        let data = RunData { summary, stopped, recording, left_out };
        assemble(joined!("run.html"), RUN_SCRIPT, &data)
    };
    let extras = room::Extras::take_from(&mut recording);
    let room = MAX_BYTES.saturating_sub(page(&recording, &extras.lines()).len());
    let left_out = extras.put_back(&mut recording, summary.best_after, room);
    page(&recording, &left_out)
}

/// The page of a study's result table.
pub(crate) fn comparison_page(table: &Comparison) -> String {
    let data = json!({ "comparison": table, "cells": table.cells(), "notes": table.notes() });
    assemble(joined!("comparison.html"), joined!("views/comparison.js"), &data)
}

#[derive(Serialize)]
struct RunData<'a> {
    summary: &'a Summary,
    stopped: String,
    recording: &'a Recording,
    /// The lines of the sentences for which there was no room.
    left_out: &'a [usize],
}

fn assemble(body: &str, script: &str, data: &impl Serialize) -> String {
    let data = format!("<script id=\"data\" type=\"application/json\">{}</script>", script_json(data));
    // The data goes in last, so that nothing in it can be taken for a marker.
    joined!("page.html")
        .replacen("<!-- style -->", &format!("<style>\n{STYLE}</style>"), 1)
        .replacen("<!-- body -->", body, 1)
        .replacen(
            "<!-- script -->",
            &format!("{data}\n<script>\n\"use strict\";\n{TOOLS}{script}</script>"),
            1,
        )
}

/// JSON that cannot end or upset the script element that holds it.
fn script_json(data: &impl Serialize) -> String {
    serde_json::to_string(data).unwrap_or_default().replace('<', "\\u003c")
}
