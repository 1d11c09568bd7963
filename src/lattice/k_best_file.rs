//! K-best files: `id ||| text ||| Name= values ... ||| total`, as Moses writes them.
//!
//! The reader also takes `name=value` pairs, lines without a total, further fields, and any first id.

mod line;
mod read;

use std::io::Write;

pub use read::{Lists, read};

use super::{Candidate, Segment};
use crate::io::{Escape, tokens, write_number};
use crate::model::Weights;
use crate::text::Span;

/// Appends the four fields of an entry, with no line end.
pub fn write_entry(out: &mut Vec<u8>, id: usize, translation: &Candidate, weights: &Weights) {
    _ = write!(out, "{id} ||| ");
    for word in tokens(&translation.text) {
        out.extend_from_slice(Escape::K_BEST.apply(word).as_bytes());
        out.push(b' ');
    }
    out.extend_from_slice(b" |||");
    for (name, range) in weights.features().filter(|(_, range)| !range.is_empty()) {
        [" ", name, "="].iter().for_each(|part| out.extend_from_slice(part.as_bytes()));
        for &value in &translation.values[range] {
            out.push(b' ');
            write_number(out, value);
        }
    }
    for (name, value) in translation.sparse.iter() {
        _ = write!(out, " {}= {value}", Escape::K_BEST.apply(name));
    }
    out.extend_from_slice(b" ||| ");
    write_number(out, translation.score);
}

/// Appends a field such as `0-1=0 2=1-2`: source and target spans, with both ends included.
pub fn write_segmentation(out: &mut Vec<u8>, segments: &[Segment]) {
    let span = |Span { start, end }| {
        if end > start + 1 { format!("{start}-{}", end - 1) } else { start.to_string() }
    };
    out.extend_from_slice(b" |||");
    segments.iter().for_each(|segment| _ = write!(out, " {}={}", span(segment.source), span(segment.target)));
}

/// Appends a field of `source-target` word positions.
pub fn write_alignment(out: &mut Vec<u8>, segments: &[Segment]) {
    out.extend_from_slice(b" |||");
    segments.iter().flat_map(|segment| &segment.links).for_each(|[s, t]| _ = write!(out, " {s}-{t}"));
}
