//! Reads single derivations off a finished search.

use indexmap::IndexMap;

use crate::lattice::{ArcId, Candidate, Path};
use crate::model::Weights;
use crate::records::{Derivation, Origin, PhrasePair, WeightedFeature};
use crate::search::Decoded;
use crate::text::{RunningText, Sentence, TargetToken, TokenKind, legible};

/// The phrases of a derivation, in target order.
pub(crate) fn phrases(decoded: &Decoded, path: &Path) -> Vec<PhrasePair> {
    let source = decoded.source();
    let pair = |&arc: &ArcId| {
        let span = decoded.lattice().arcs()[arc as usize].span;
        let target = decoded.target_tokens(&[arc]);
        let shown = |token: &TargetToken| match token.copy_of {
            Some(position) if token.origin == Origin::Copied => source.legible_text_of(position as usize),
            _ => legible(token.form),
        };
        let is_linked =
            |position: usize| target.iter().any(|token| token.linked().any(|linked| linked == position));
        let omitted = span
            .range()
            .filter(|&position| source.tokens()[position].kind == TokenKind::Word && !is_linked(position));
        let has_origin = |origin: Origin| target.iter().map(move |token| token.origin == origin);
        let origin = if has_origin(Origin::Guessed).any(|is| is) {
            Origin::Guessed
        } else if !target.is_empty() && has_origin(Origin::Copied).all(|is| is) {
            Origin::Copied
        } else if let Some(origin @ (Origin::Glossary | Origin::Learned)) =
            target.first().map(|token| token.origin)
        {
            origin
        } else {
            Origin::Table
        };
        PhrasePair {
            span: [span.start, span.end],
            words: Vec::from_iter(target.iter().map(shown)).join(" "),
            origin,
            omitted: omitted.map(|position| position as u32).collect(),
        }
    };
    path.arcs.iter().map(pair).collect()
}

/// Says which unseen words of a sentence are read as which known ones.
fn guess_remarks(sentence: &Sentence) -> impl Iterator<Item = String> {
    sentence.guesses().iter().map(|guess| {
        let parts =
            Vec::from_iter(sentence.tokens()[guess.span.range()].iter().map(|token| token.form.as_str()))
                .join(" ");
        let word = sentence.text_of(guess.span.start as usize);
        format!(
            "Guess: `{word}` is unseen, and may be read as `{parts}` ({:.0}% reliable).",
            100.0 * guess.reliability
        )
    })
}

/// The derivation of running text, from one of each of its words. Positions count through all words' tokens.
pub(super) fn join_derivations(running: &RunningText, words: &[&Derivation]) -> Derivation {
    let text = running.write(words.iter().map(|word| &*word.text));
    let mut whole = Derivation { text, ..Derivation::default() };
    let mut offset = 0;
    for (word, sentence) in words.iter().zip(running.words()) {
        whole.phrases.extend(word.phrases.iter().map(|phrase| PhrasePair {
            span: phrase.span.map(|position| offset + position),
            omitted: phrase.omitted.iter().map(|position| offset + position).collect(),
            ..phrase.clone()
        }));
        whole.phrase_scores.extend(&word.phrase_scores);
        whole.remarks.extend_from_slice(&word.remarks);
        for (name, feature) in &word.features {
            whole.features.entry(name.clone()).or_insert(WeightedFeature { value: 0.0, ..*feature }).value +=
                feature.value;
        }
        whole.score += word.score;
        offset += sentence.tokens().len() as u32;
    }
    whole
}

/// Describes an entry of a k-best list in full, with its phrases and its named features.
pub(super) fn describe(decoded: &Decoded, weights: &Weights, path: &Path, entry: &Candidate) -> Derivation {
    let mut features = IndexMap::new();
    for ((label, &value), &weight) in weights.labels().into_iter().zip(&entry.values).zip(&weights.values) {
        features.insert(label, WeightedFeature { value, weight });
    }
    for (name, value) in entry.sparse.iter() {
        let weight = weights.sparse.get(name);
        if weight != 0.0 {
            features.insert(name.to_owned(), WeightedFeature { value: value.into(), weight });
        }
    }
    Derivation {
        text: entry.text.clone(),
        phrases: phrases(decoded, path),
        phrase_scores: path.arcs.iter().map(|&arc| decoded.lattice().arcs()[arc as usize].score).collect(),
        remarks: guess_remarks(decoded.source())
            .chain(path.arcs.iter().flat_map(|&arc| decoded.remarks(arc)))
            .collect(),
        features,
        score: entry.score,
    }
}
