//! Where translation options come from. The search itself does not care.

use compact_str::CompactString;

use super::options::OptionCollector;
use crate::features::GivenTarget;
use crate::io::tokens;
use crate::records::Origin;
use crate::text::{Pipeline, Sentence, Span, Suggestion, TokenKind};

/// Moses' value of the unknown-word penalty. It is so large that a word is copied only if nothing else can be done.
const UNKNOWN_WORD_PENALTY: f64 = -100.0;
/// What it costs to copy a word although a guess at it is certain. It costs nothing against the least reliable guess.
const CERTAIN_GUESS_PENALTY: f64 = -20.0;

/// Something that offers translations for spans of a sentence.
pub(super) trait OptionSource {
    /// The most tokens in a span that it will offer anything for, if that may exceed the longest phrase.
    fn longest_span(&self, _text: &Pipeline, _sentence: &Sentence) -> usize {
        0
    }

    /// Adds its options. Those of the sources before it are there already.
    fn add_options(&self, text: &Pipeline, sentence: &Sentence, collector: &mut OptionCollector);
}

/// The sources, in the order in which they are asked.
pub(super) const SOURCES: [&dyn OptionSource; 5] =
    [&Suggestions, &ListedWords, &PhraseTable, &CopiesOfGuessedWords, &Copies];

/// What the user supplies: the terms of a glossary, and learned pairs.
struct Suggestions;

impl OptionSource for Suggestions {
    fn longest_span(&self, _: &Pipeline, sentence: &Sentence) -> usize {
        sentence.suggestions().iter().map(|suggestion| suggestion.span.len() as usize).max().unwrap_or(0)
    }

    fn add_options(&self, _: &Pipeline, sentence: &Sentence, collector: &mut OptionCollector) {
        let (binding, free): (Vec<_>, Vec<_>) =
            sentence.suggestions().iter().partition(|suggestion| suggestion.is_binding);
        let target = |suggestion: &Suggestion| GivenTarget {
            words: suggestion.words.clone(),
            origin: suggestion.origin,
            penalty: suggestion.penalty,
        };
        for suggestion in &binding {
            collector.add_given(suggestion.span, target(suggestion));
        }
        for suggestion in binding {
            collector.reserve(suggestion.span);
        }
        for suggestion in free {
            collector.add_given(suggestion.span, target(suggestion));
        }
    }
}

/// A word that a pronunciation dictionary lists gets a listed pronunciation, and no other.
struct ListedWords;

impl OptionSource for ListedWords {
    fn longest_span(&self, text: &Pipeline, sentence: &Sentence) -> usize {
        if text.writes_sounds() && !text.listed_translations(sentence).is_empty() {
            sentence.tokens().len()
        } else {
            0
        }
    }

    fn add_options(&self, text: &Pipeline, sentence: &Sentence, collector: &mut OptionCollector) {
        let whole = Span { start: 0, end: sentence.tokens().len() as u32 };
        let listed = text.listed_translations(sentence);
        if whole.is_empty() || listed.is_empty() {
            return;
        }
        for sounds in listed {
            let words = tokens(sounds).map(CompactString::from).collect();
            collector.add_given(whole, GivenTarget { words, origin: Origin::Table, penalty: 0.0 });
        }
        collector.reserve(whole);
    }
}

struct PhraseTable;

impl OptionSource for PhraseTable {
    fn add_options(&self, _: &Pipeline, _: &Sentence, collector: &mut OptionCollector) {
        collector.add_table_rows();
    }
}

/// The tokens of a guess are translated like any others. The word as it was written competes with them.
struct CopiesOfGuessedWords;

impl OptionSource for CopiesOfGuessedWords {
    fn longest_span(&self, _: &Pipeline, sentence: &Sentence) -> usize {
        sentence.guesses().iter().map(|guess| guess.span.len() as usize).max().unwrap_or(0)
    }

    fn add_options(&self, _: &Pipeline, sentence: &Sentence, collector: &mut OptionCollector) {
        for guess in sentence.guesses() {
            let penalty = CERTAIN_GUESS_PENALTY * guess.certainty();
            collector.add_given(guess.span, GivenTarget::copy(&guess.word, penalty));
        }
    }
}

/// A token that has no option of its own is copied, even if longer phrases hold it. So every search ends.
struct Copies;

impl OptionSource for Copies {
    fn add_options(&self, text: &Pipeline, sentence: &Sentence, collector: &mut OptionCollector) {
        for (start, token) in (0..).zip(sentence.tokens()) {
            let span = Span { start, end: start + 1 };
            if !collector.has_options(span) {
                // Copying is the right thing to do with a protected piece, or with a mark that must stay paired.
                let is_failure = token.kind == TokenKind::Word || !text.checks_pairs();
                collector.add_given(
                    span,
                    GivenTarget::copy(&token.form, if is_failure { UNKNOWN_WORD_PENALTY } else { 0.0 }),
                );
            }
        }
    }
}
