//! Turns a derivation into what the user gets: its text, and the source and confidence of each word.

use super::confidence::ConfidenceModel;
use super::decoded::Decoded;
use super::target_tokens::{ArcPhrase, PathWriter};
use crate::lattice::Path;
use crate::text::{Prefix, TargetToken, Translation};

impl Decoded<'_> {
    /// A derivation's words as the user reads them.
    pub fn text(&self, path: &Path) -> String {
        let pipeline = &self.weighted.system.model.text;
        if pipeline.is_pass_through() {
            return self.lattice().text(&path.arcs);
        }
        pipeline.write(self.source, &self.target_tokens(&path.arcs))
    }

    /// The same text with the source of each word. With a model of confidence, each word also gets its confidence.
    pub fn translation(&self, path: &Path, confidence: Option<&ConfidenceModel>) -> Translation {
        self.describe(&self.target_tokens(&path.arcs), path, confidence)
    }

    /// The same for a search with a prefix, whose text is kept as it was typed.
    pub fn completion(
        &self,
        prefix: &Prefix,
        path: &Path,
        confidence: Option<&ConfidenceModel>,
    ) -> Translation {
        let mut tokens = self.target_tokens(&path.arcs);
        prefix.claim(self.source, &mut tokens);
        prefix.restore(self.source, &tokens, self.describe(&tokens, path, confidence))
    }

    fn describe(
        &self,
        tokens: &[TargetToken],
        path: &Path,
        confidence: Option<&ConfidenceModel>,
    ) -> Translation {
        let confidences = confidence.map_or(Vec::new(), |model| {
            self.evidence(path, tokens).iter().map(|evidence| model.probability(evidence)).collect()
        });
        let mut translation = self.weighted.system.model.text.describe(self.source, tokens, &confidences);
        translation.score = path.score;
        translation
    }

    /// Keeps what it takes to write the text of any path later.
    pub fn path_writer(&self) -> PathWriter {
        let options = &self.search.options;
        let arcs = self.extensions.iter().map(|extension| ArcPhrase {
            span: extension.span,
            target: options.get(extension.option).target,
        });
        PathWriter {
            system: self.weighted.system.clone(),
            sentence: self.source.clone(),
            given: options.given().to_vec(),
            arcs: arcs.collect(),
        }
    }
}
