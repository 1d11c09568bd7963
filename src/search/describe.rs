//! Turns a derivation into what the user gets: its text, and the source and confidence of each word.

use hashbrown::HashMap;

use super::decoded::Decoded;
use super::target_tokens::{ArcPhrase, PathWriter, push_tokens};
use crate::lattice::{ArcId, Path};
use crate::text::{Prefix, TargetToken, Translation};

impl Decoded<'_> {
    /// The target tokens along some arcs, with their links to the source.
    pub fn target_tokens(&self, arcs: &[ArcId]) -> Vec<TargetToken<'_>> {
        let mut tokens = Vec::with_capacity(2 * arcs.len());
        for &arc in arcs {
            push_tokens(
                self.source,
                self.lattice().arcs()[arc as usize].span,
                self.phrase(arc).target,
                &mut tokens,
            );
        }
        tokens
    }

    /// A derivation's words as the user reads them.
    pub fn text(&self, path: &Path) -> String {
        let pipeline = &self.weighted.system.model.text;
        if pipeline.is_pass_through() {
            return self.lattice().text(&path.arcs);
        }
        pipeline.write(self.source, &self.target_tokens(&path.arcs))
    }

    /// The same text with the source of each word. With a `scale`, which turns model scores into log
    /// probabilities, each word also gets its confidence.
    pub fn translation(&self, path: &Path, scale: Option<f64>) -> Translation {
        self.describe(&self.target_tokens(&path.arcs), path.score, scale)
    }

    /// The same for a search with a prefix, whose text is kept as it was typed.
    pub fn completion(&self, prefix: &Prefix, path: &Path, scale: Option<f64>) -> Translation {
        let mut tokens = self.target_tokens(&path.arcs);
        prefix.claim(self.source, &mut tokens);
        prefix.restore(self.source, &tokens, self.describe(&tokens, path.score, scale))
    }

    fn describe(&self, tokens: &[TargetToken], score: f64, scale: Option<f64>) -> Translation {
        let confidences = scale.map_or(Vec::new(), |scale| self.confidences(tokens, scale));
        let mut translation = self.weighted.system.model.text.describe(self.source, tokens, &confidences);
        translation.score = score;
        translation
    }

    /// The word posterior probability of each token (Ueffing and Ney 2007): the share of all paths in which the
    /// phrase that covers the token's source word has that token.
    fn confidences(&self, tokens: &[TargetToken], scale: f64) -> Vec<f64> {
        let lattice = self.lattice();
        let anchor = |token: &TargetToken| token.linked().next().unwrap_or(token.span.start as usize);
        let mut by_anchor: HashMap<usize, Vec<usize>> = HashMap::new();
        for (index, token) in tokens.iter().enumerate() {
            by_anchor.entry(anchor(token)).or_default().push(index);
        }
        let mut confidences = vec![0.0; tokens.len()];
        for ((id, arc), posterior) in (0..).zip(lattice.arcs()).zip(lattice.posteriors(scale).arcs) {
            for &index in arc.span.range().filter_map(|position| by_anchor.get(&position)).flatten() {
                if lattice.words(id).iter().any(|&word| lattice.word(word) == tokens[index].form) {
                    confidences[index] = f64::min(confidences[index] + posterior, 1.0);
                }
            }
        }
        confidences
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
