//! A model of single words works through running text word by word.

use std::ops::Range;

use super::letters::{is_space, is_word_character};
use super::mode::Side;
use super::pipeline::Pipeline;
use super::sentence::Sentence;
use super::translation::{TranslatedPhrase, Translation, Word};
use super::write::is_kept_at_ends;
use crate::records::Origin;

/// A line that is cut into words, each of which is translated on its own.
pub struct RunningText<'a> {
    line: &'a str,
    ranges: Vec<Range<usize>>,
    words: Vec<Sentence>,
    /// Sounds have a space between them, and no punctuation.
    is_pronounced: bool,
}

impl Pipeline {
    /// The words of a line, unless the model takes the line as a whole.
    pub fn running_text<'a>(&self, sentence: &'a Sentence) -> Option<RunningText<'a>> {
        let line = sentence.line();
        if !self.tokenizer.layout.has_single_words || !self.listed_translations(sentence).is_empty() {
            return None;
        }
        let pieces =
            if self.writes_sounds() { Vec::new() } else { self.tokenizer.pieces(Side::Source, line) };
        let mut words = Vec::new();
        let mut start = 0;
        for piece in pieces {
            self.find_words(line, start..piece.range.start, &mut words);
            start = piece.range.end;
        }
        self.find_words(line, start..line.len(), &mut words);
        if words.first() == Some(&(0..line.len())) {
            return None;
        }
        let sentences = words.iter().map(|range| self.read(&line[range.clone()])).collect();
        Some(RunningText { line, ranges: words, words: sentences, is_pronounced: self.writes_sounds() })
    }

    /// A mark that the model knows belongs to a word if it stands inside it. An apostrophe may also stand at an end.
    fn find_words(&self, line: &str, part: Range<usize>, words: &mut Vec<Range<usize>>) {
        let is_known = |c: char| self.knows(Side::Source, c.encode_utf8(&mut [0; 4]));
        let is_outside = |c: char| !is_word_character(c) && !matches!(c, '\'' | '’');
        for chunk in line[part].split(|c| is_space(c) || !is_word_character(c) && !is_known(c)) {
            let word = chunk.trim_matches(is_outside);
            if word.contains(char::is_alphanumeric) {
                let start = word.as_ptr().addr() - line.as_ptr().addr();
                words.push(start..start + word.len());
            }
        }
    }
}

impl RunningText<'_> {
    /// The words to translate.
    pub fn words(&self) -> &[Sentence] {
        &self.words
    }

    /// The line with each word replaced by its translation.
    pub fn write<'t>(&self, translations: impl Iterator<Item = &'t str>) -> String {
        if self.is_pronounced {
            return Vec::from_iter(translations.filter(|sounds| !sounds.is_empty())).join(" ");
        }
        let is_kept = |c: &char| !c.is_control() && !c.is_whitespace() || is_kept_at_ends(*c);
        let mut text = String::with_capacity(self.line.len());
        let mut done = 0;
        for (range, translation) in self.ranges.iter().zip(translations) {
            text.extend(self.line[done..range.start].chars().filter(is_kept));
            text.push_str(translation);
            done = range.end;
        }
        text.extend(self.line[done..].chars().filter(is_kept));
        text
    }

    /// The same, with the source of each word. What stands between the words counts as copied.
    pub fn describe(&self, translations: Vec<Translation>) -> Translation {
        let mut whole = Translation {
            text: self.write(translations.iter().map(|word| &*word.text)),
            ..Translation::default()
        };
        let mut characters = 0;
        let mut done = 0;
        for (range, translation) in self.ranges.iter().zip(translations) {
            self.describe_copies(done..range.start, &mut characters, &mut whole.words);
            let source = characters..characters + self.line[range.clone()].chars().count();
            whole.score += translation.score;
            whole.omitted.extend(
                translation.omitted.iter().map(|range| source.start + range.start..source.start + range.end),
            );
            whole.unknown_letters += &translation.unknown_letters;
            let is_copied = translation.words.iter().all(|letter| letter.origin == Origin::Copied);
            whole.phrases.push(TranslatedPhrase {
                source: source.clone(),
                words: whole.words.len()..whole.words.len() + 1,
            });
            whole.words.push(Word {
                confidence: translation.words.iter().filter_map(|letter| letter.confidence).reduce(f64::min),
                text: translation.text,
                source: vec![source.clone()],
                origin: if is_copied { Origin::Copied } else { Origin::Table },
            });
            characters = source.end;
            done = range.end;
        }
        self.describe_copies(done..self.line.len(), &mut characters, &mut whole.words);
        whole
    }

    /// `characters` counts those of the line before `part`, and is moved past it.
    fn describe_copies(&self, part: Range<usize>, characters: &mut usize, words: &mut Vec<Word>) {
        for chunk in self.line[part].split_inclusive(is_space) {
            let text = chunk.trim_end_matches(is_space);
            if !text.is_empty() && !self.is_pronounced {
                let source = *characters..*characters + text.chars().count();
                words.push(Word {
                    text: text.into(),
                    source: vec![source],
                    confidence: Some(1.0),
                    origin: Origin::Copied,
                });
            }
            *characters += chunk.chars().count();
        }
    }
}
