//! The target tokens of a derivation with their links to the source, from which its text is written.

use std::sync::Arc;

use super::decoded::Decoded;
use super::options::{OptionTarget, pair_check};
use super::system::System;
use crate::features::{GivenTarget, Target};
use crate::lattice::ArcId;
use crate::records::Origin;
use crate::text::{Sentence, Span, TargetToken};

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
}

/// Appends the tokens of one phrase.
pub(super) fn push_tokens<'a>(
    sentence: &Sentence,
    span: Span,
    target: Target<'a>,
    tokens: &mut Vec<TargetToken<'a>>,
) {
    let first = tokens.len();
    let entry = match target {
        Target::Entry(entry) => entry,
        Target::Given(given) => {
            // Where only a part of a compound has no translation, that part is written as the model knows it.
            let is_whole_word = sentence.is_whole_word(span);
            let copy_of = (given.origin == Origin::Copied && is_whole_word).then_some(span.start);
            let token = |form| TargetToken { form, span, links: u64::MAX, copy_of, origin: given.origin };
            return tokens.extend(given.words.iter().map(|word| token(word.as_str())));
        }
    };
    // A table without word alignments links every word to its whole phrase.
    let links = if entry.alignment().is_empty() { u64::MAX } else { 0 };
    tokens.extend(entry.words().map(|form| TargetToken {
        form,
        span,
        links,
        copy_of: None,
        origin: Origin::Table,
    }));
    let tokens = &mut tokens[first..];
    for &[source, target] in entry.alignment() {
        tokens[usize::from(target)].links |= 1 << source.min(63);
    }
    for token in tokens.iter_mut().filter(|_| !sentence.guesses().is_empty()) {
        if token.linked().any(|position| sentence.guess_at(position).is_some()) {
            token.origin = Origin::Guessed;
        }
    }
    let source = &sentence.tokens()[span.range()];
    if source.iter().any(|token| token.piece().is_some()) {
        let originals = pair_check(source, entry, |pair| pair.match_pieces()).unwrap_or_default();
        for (token, original) in tokens.iter_mut().zip(originals) {
            if let Some(offset) = original {
                token.links = 1 << offset.min(63);
                token.origin = Origin::Copied;
                // A model without classes may know the number in another format.
                token.copy_of = (source[offset].form == token.form).then_some(span.start + offset as u32);
            }
        }
    }
}

/// Writes the text of any path through a lattice, after the search that made it is gone.
pub struct PathWriter {
    pub(super) system: Arc<System>,
    pub(super) sentence: Sentence,
    pub(super) given: Vec<GivenTarget>,
    pub(super) arcs: Vec<ArcPhrase>,
}

/// The phrase pair behind an arc.
pub(super) struct ArcPhrase {
    pub span: Span,
    pub target: OptionTarget,
}

impl PathWriter {
    /// The text of the path with these arcs.
    pub fn text(&self, arcs: &[ArcId]) -> String {
        let model = &self.system.model;
        let mut tokens = Vec::new();
        for ArcPhrase { span, target } in arcs.iter().map(|&arc| &self.arcs[arc as usize]) {
            push_tokens(&self.sentence, *span, target.resolve(&model.table, &self.given), &mut tokens);
        }
        model.text.write(&self.sentence, &tokens)
    }
}
