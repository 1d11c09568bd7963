//! Assembles a page from its template, styles, scripts and data.

use serde::Serialize;
use serde_json::json;

use super::budget::OptionalParts;
use super::json::script_json;
use crate::records::{Comparison, Recording, Summary};

/// No page of a run is larger than this many bytes.
pub const MAX_BYTES: usize = 2_900_000;

/// Joins files of `page/` into one string at compile time.
macro_rules! page_files {
    ($($file:literal),+) => { concat!($(include_str!(concat!("page/", $file))),+) };
}

const STYLE: &str = page_files!("page.css", "parts.css", "drawings.css");
/// Functions from plain data to elements. They keep no state, and know nothing of the page around them.
const DRAWINGS_SCRIPT: &str = page_files!(
    "drawings/elements.js",
    "drawings/plot.js",
    "drawings/saving.js",
    "drawings/slider.js",
    "drawings/differences.js",
    "drawings/weights.js",
    "drawings/charts.js",
    "drawings/candidates.js",
    "drawings/line-search.js",
    "drawings/pairs.js",
    "drawings/stacks.js",
    "drawings/alignment.js"
);
const ADDRESS_SCRIPT: &str = page_files!("address.js");
const RUN_SCRIPT: &str = page_files!(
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

/// Returns the page of one run. Whatever does not fit in [`MAX_BYTES`] is left out, and the page says so.
///
/// A run of a study has a `variant`. Its page names it, and links to the study's page two folders up.
pub fn run_page(summary: &Summary, mut recording: Recording, variant: Option<&str>) -> String {
    let page = |recording: &Recording, left_out: &[usize]| {
        let stopped = summary.stop_reason.to_string();
        let data = RunData { summary, stopped, variant, recording, left_out };
        assemble(page_files!("run.html"), RUN_SCRIPT, &data)
    };
    let optional_parts = OptionalParts::take_from(&mut recording);
    let spare_bytes = MAX_BYTES.saturating_sub(page(&recording, &optional_parts.lines()).len());
    let left_out = optional_parts.put_back(&mut recording, summary.best_after, spare_bytes);
    page(&recording, &left_out)
}

/// Returns the page that shows a study's result table.
pub(crate) fn comparison_page(table: &Comparison) -> String {
    let compares_methods: Vec<bool> = table.rows.iter().map(|row| table.compares_methods(row)).collect();
    let data = json!({
        "comparison": table,
        "set": table.set(),
        "compares_methods": compares_methods,
        "cells": table.cells(),
        "notes": table.notes(),
    });
    assemble(page_files!("comparison.html"), page_files!("views/comparison.js"), &data)
}

#[derive(Serialize)]
struct RunData<'a> {
    summary: &'a Summary,
    stopped: String,
    variant: Option<&'a str>,
    recording: &'a Recording,
    /// The line numbers of the sentences that did not fit in the page.
    left_out: &'a [usize],
}

fn assemble(body: &str, script: &str, data: &impl Serialize) -> String {
    let data = format!("<script id=\"data\" type=\"application/json\">{}</script>", script_json(data));
    let body = format!("{body}{data}");
    Page { name: "report", connections: "'none'", style: "", body: &body, script }.html()
}

/// What a page adds to the frame, the styles and the drawings that all pages share.
pub(crate) struct Page<'a> {
    /// The word after "beamtune" in the title.
    pub name: &'a str,
    /// Where its script may send requests, as a content security policy writes it.
    pub connections: &'a str,
    pub style: &'a str,
    pub body: &'a str,
    pub script: &'a str,
}

impl Page<'_> {
    /// Returns the page as one file.
    pub(crate) fn html(&self) -> String {
        let Page { name, connections, style, body, script } = self;
        let script = format!("<script>\n\"use strict\";\n{DRAWINGS_SCRIPT}{ADDRESS_SCRIPT}{script}</script>");
        // The body goes in last, so that nothing in its data can be taken for a marker.
        page_files!("page.html")
            .replace("{name}", name)
            .replacen("{connections}", connections, 1)
            .replacen("<!-- style -->", &format!("<style>\n{STYLE}{style}</style>"), 1)
            .replacen("<!-- script -->", &script, 1)
            .replacen("<!-- body -->", body, 1)
    }
}
