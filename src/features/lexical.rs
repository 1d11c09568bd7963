//! Sparse features of the words themselves, which the search scores as it goes
//! (Watanabe et al. 2007; Chiang, Knight and Wang 2009; Hasler, Haddow and Koehn 2012).

use std::sync::Arc;

use super::{AnyFeature, Feature, FeatureKind, Phrase, Scores, Step};
use crate::text::Vocabulary;

/// Stands before the first word of a sentence in the name of a bigram.
pub(super) const SENTENCE_START: &str = "<s>";
/// Stands after the last word of a sentence in the name of a bigram.
pub(super) const SENTENCE_END: &str = "</s>";

/// A phrase pair's source words, its target words and the links between them.
struct AlignedPair<'a> {
    source: &'a [&'a str],
    target: Vec<&'a str>,
    links: Vec<WordLink>,
}

/// The positions of two aligned words in their phrases.
struct WordLink {
    source: usize,
    target: usize,
}

/// A feature template, whose function gives the names of the sparse features that a phrase pair has.
struct Template(fn(&AlignedPair) -> Vec<String>);

impl Feature for Template {
    type State = ();
    type PhraseData = ();
    const RANKS_TABLE: bool = false;
    const IN_CONTEXT: bool = false;

    fn phrase(&self, phrase: &Phrase, scores: &mut Scores) {
        let links = phrase
            .links()
            .iter()
            .map(|&[source, target]| WordLink { source: source.into(), target: target.into() });
        let pair =
            AlignedPair { source: phrase.source, target: phrase.target().collect(), links: links.collect() };
        for name in self.0(&pair) {
            scores.add_sparse(&name);
        }
    }
}

/// A feature for each two words that are aligned.
fn word_pairs(pair: &AlignedPair) -> Vec<String> {
    let name = |link: &WordLink| {
        Some(["pair:", pair.source.get(link.source)?, "~", pair.target.get(link.target)?].concat())
    };
    pair.links.iter().filter_map(name).collect()
}

/// One feature for the whole phrase pair.
fn phrase_pair(pair: &AlignedPair) -> Vec<String> {
    vec![["phrase:", &pair.source.join("_"), "~", &pair.target.join("_")].concat()]
}

/// A feature for each source word that has no link.
fn deleted_words(pair: &AlignedPair) -> Vec<String> {
    unaligned_words("delete:", pair.source, |position| pair.links.iter().any(|link| link.source == position))
}

/// A feature for each target word that has no link.
fn inserted_words(pair: &AlignedPair) -> Vec<String> {
    unaligned_words("insert:", &pair.target, |position| pair.links.iter().any(|link| link.target == position))
}

fn unaligned_words(prefix: &str, words: &[&str], is_aligned: impl Fn(usize) -> bool) -> Vec<String> {
    let unaligned = words.iter().enumerate().filter(|&(position, _)| !is_aligned(position));
    unaligned.map(|(_, word)| [prefix, word].concat()).collect()
}

/// The name of the feature for two target words in a row.
pub(super) fn bigram(first: &str, second: &str) -> String {
    ["bigram:", first, "~", second].concat()
}

/// A feature for each two target words in a row.
///
/// The state encodes the last target word. It is 0 at the start of the sentence, one more than the word's id for
/// a word from the table, and the bitwise complement of the source position, which is negative, for a
/// copied word.
struct TargetBigrams {
    target_words: Arc<Vocabulary>,
}

impl TargetBigrams {
    /// The word that a state encodes.
    fn last_word<'a>(&'a self, state: i32, step: &Step<'a>) -> &'a str {
        match state {
            0 => SENTENCE_START,
            1.. => self.target_words.word(state as u32 - 1),
            _ => step.sentence[!state as usize],
        }
    }
}

impl Feature for TargetBigrams {
    type State = i32;
    type PhraseData = ();
    const SCORES_JUMPS: bool = false;
    const RANKS_TABLE: bool = false;

    fn phrase(&self, phrase: &Phrase, scores: &mut Scores) {
        for (first, second) in phrase.target().zip(phrase.target().skip(1)) {
            scores.add_sparse(&bigram(first, second));
        }
    }

    fn extend(&self, &state: &i32, step: &Step, phrase: &Phrase, (): &(), scores: &mut Scores) -> i32 {
        if let Some(first) = phrase.target().next() {
            scores.add_sparse(&bigram(self.last_word(state, step), first));
        }
        let next_state = match phrase.entry() {
            Some(entry) => entry.target().last().map_or(state, |&id| id as i32 + 1),
            None => !(step.span.start as i32),
        };
        if step.is_last() {
            let last = phrase.target().last().unwrap_or_else(|| self.last_word(state, step));
            scores.add_sparse(&bigram(last, SENTENCE_END));
        }
        next_state
    }
}

inventory::submit!(FeatureKind::sparse("word-pairs", |_, _| Ok(AnyFeature::new(Template(word_pairs)))));
inventory::submit!(FeatureKind::sparse("phrase-pairs", |_, _| Ok(AnyFeature::new(Template(phrase_pair)))));
inventory::submit!(FeatureKind::sparse("deleted-words", |_, _| Ok(AnyFeature::new(Template(deleted_words)))));
inventory::submit!(FeatureKind::sparse("inserted-words", |_, _| Ok(AnyFeature::new(Template(
    inserted_words
)))));
inventory::submit!(FeatureKind::sparse("target-bigrams", |_, model| {
    Ok(AnyFeature::new(TargetBigrams { target_words: model.table.target_words().clone() }))
}));
