//! Lists the translation options that a search had.

use super::decoded::Decoded;
use crate::records::{ShownOption, SpanOptions};
use crate::text::{Span, legible};

impl Decoded<'_> {
    /// The options of every span that has any. At most `limit` of a span's are spelled out.
    pub fn shown_options(&self, limit: usize) -> Vec<SpanOptions> {
        let options = &self.search.options;
        let end = self.sentence.len() as u32;
        let mut all = Vec::new();
        for (span, ids) in (0..end).flat_map(|start| options.within(Span { start, end })) {
            let show = |id| {
                let phrase = options.phrase(self.weighted, &self.sentence[span.range()], id);
                let words = legible(&Vec::from_iter(phrase.target()).join(" "));
                ShownOption { words, score: options.get(id).estimate }
            };
            let count = ids.len();
            all.push(SpanOptions {
                span: [span.start, span.end],
                count,
                best: ids.take(limit).map(show).collect(),
            });
        }
        all
    }
}
