//! Writing the fields of a k-best entry. Writing to a vector cannot fail, so nothing here returns an error.

use std::io::Write;

use crate::io::{Escape, tokens, write_number};
use crate::lattice::{Candidate, Segment};
use crate::model::Weights;
use crate::text::Span;

/// Appends the four fields of an entry, with no line end.
pub fn write_entry(out: &mut Vec<u8>, id: usize, candidate: &Candidate, weights: &Weights) {
    _ = write!(out, "{id} ||| ");
    for word in tokens(&candidate.text) {
        out.extend_from_slice(Escape::K_BEST.apply(word).as_bytes());
        out.push(b' ');
    }
    out.extend_from_slice(b" |||");
    for (name, columns) in weights.features().filter(|(_, columns)| !columns.is_empty()) {
        out.push(b' ');
        out.extend_from_slice(name.as_bytes());
        out.push(b'=');
        for &value in &candidate.values[columns] {
            out.push(b' ');
            write_number(out, value);
        }
    }
    for (name, value) in candidate.sparse.iter() {
        _ = write!(out, " {}= {value}", Escape::K_BEST.apply(name));
    }
    out.extend_from_slice(b" ||| ");
    write_number(out, candidate.score);
}

/// Appends a field such as `0-1=0 2=1-2`, which pairs source spans with target spans. Both ends are included.
pub fn write_segmentation(out: &mut Vec<u8>, segments: &[Segment]) {
    out.extend_from_slice(b" |||");
    for segment in segments {
        _ = write!(out, " {}={}", format_span(segment.source), format_span(segment.target));
    }
}

/// Appends a field of aligned word positions, each written `source-target`.
pub fn write_alignment(out: &mut Vec<u8>, segments: &[Segment]) {
    out.extend_from_slice(b" |||");
    for [source, target] in segments.iter().flat_map(|segment| &segment.links) {
        _ = write!(out, " {source}-{target}");
    }
}

fn format_span(Span { start, end }: Span) -> String {
    if end > start + 1 { format!("{start}-{}", end - 1) } else { start.to_string() }
}
