//! All that a model knows about turning a line into a [`Sentence`], and target tokens into text.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::casing::{Casing, Truecaser};
use super::conventions::Conventions;
use super::guess::Guesser;
use super::layout::Layout;
use super::letters::{Alphabet, normalize};
use super::lexicon::Lexicon;
use super::mode::{Mode, Modes, Side};
use super::pieces::PieceFinder;
use super::sentence::Sentence;
use super::token::Token;
use super::tokenizer::Tokenizer;
use super::vocabulary::Vocabulary;
use super::word_forms::WordForms;
use crate::storage::{Array, stored_fields};

/// Reads lines for a model and writes its output. The default, for `tokenized` text, changes nothing.
#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    pub(super) tokenizer: Tokenizer,
    pub(super) truecaser: Truecaser,
    pub(super) conventions: Conventions,
    pub(super) lexicon: Lexicon,
    pub(super) guesser: Option<Guesser>,
    /// The forms that the model can translate.
    pub(super) source_words: Arc<Vocabulary>,
    /// The forms that it can write.
    pub(super) target_words: Arc<Vocabulary>,
}

/// What a model stores for its [`Pipeline`]. A model of tokenised text, or of format version 1, lacks some of it.
#[derive(Default)]
pub(crate) struct PipelineTables {
    pub truecaser: Option<Truecaser>,
    pub conventions: Option<ConventionTable>,
    pub word_forms: Option<WordForms>,
    pub source_words: Arc<Vocabulary>,
    pub target_words: Arc<Vocabulary>,
}

/// A corpus' layout and conventions in the form in which a model stores them.
pub(crate) struct ConventionTable {
    /// A [`Described`] as JSON.
    json: Array<u8>,
    lexicon: Lexicon,
}

#[derive(Default, Serialize, Deserialize)]
struct Described {
    layout: Layout,
    bracketed_words: BTreeSet<String>,
    conventions: Conventions,
}

impl Pipeline {
    /// A pipeline that has learned nothing and protects nothing. It only tokenises and detokenises.
    pub fn plain(modes: Modes) -> Self {
        Self { tokenizer: Tokenizer::plain(modes), ..Self::default() }
    }

    /// The pipeline of a stored model. It also protects the matches of the regular expressions in `protect`.
    pub(crate) fn open(modes: Modes, tables: PipelineTables, protect: &[String]) -> Result<Self, String> {
        let PipelineTables { truecaser, conventions, word_forms, source_words, target_words } = tables;
        let (Described { layout, bracketed_words, conventions }, lexicon) = match conventions {
            Some(table) => {
                (serde_json::from_slice(&table.json).map_err(|error| error.to_string())?, table.lexicon)
            }
            None => {
                let layout = Layout::of_vocabularies(modes, &source_words, &target_words);
                (Described { layout, ..Described::default() }, Lexicon::default())
            }
        };
        let mut piece_finder = PieceFinder::new(modes, protect)?;
        piece_finder.bracketed_words = bracketed_words;
        let tokenizer = Tokenizer { modes, layout, piece_finder: Some(piece_finder) };
        let truecaser = truecaser.unwrap_or_default();
        Ok(Self {
            tokenizer,
            truecaser,
            conventions,
            lexicon,
            guesser: word_forms.map(Guesser::new),
            source_words,
            target_words,
        })
    }

    /// What a model has to store of the capitals, unless no side is raw.
    pub(crate) fn truecaser(&self) -> Option<&Truecaser> {
        self.modes().uses(Mode::Raw).then_some(&self.truecaser)
    }

    /// What it has to store of all else, unless both sides are tokenised.
    pub(crate) fn convention_table(&self) -> Option<ConventionTable> {
        let described = Described {
            layout: self.tokenizer.layout,
            bracketed_words: self
                .tokenizer
                .piece_finder
                .iter()
                .flat_map(|finder| finder.bracketed_words.clone())
                .collect(),
            conventions: self.conventions.clone(),
        };
        let json = serde_json::to_vec(&described).ok().filter(|_| !self.is_pass_through())?;
        Some(ConventionTable { json: json.into(), lexicon: self.lexicon.clone() })
    }

    /// The modes of the two languages.
    pub fn modes(&self) -> Modes {
        self.tokenizer.modes
    }

    /// Whether both sides are tokenised, so that tokens are taken and given as they are.
    pub fn is_pass_through(&self) -> bool {
        self.modes() == Modes::both(Mode::Tokenized)
    }

    /// Whether the model pairs words with their spelling or sounds.
    pub fn has_word_pairs(&self) -> bool {
        self.tokenizer.layout.has_word_pairs
    }

    /// Whether it writes the sounds of words, among which no letter may stand.
    pub fn writes_sounds(&self) -> bool {
        self.has_word_pairs() && self.modes().target == Mode::Tokenized
    }

    /// The pronunciations that the corpus lists for a sentence, each as forms with spaces between them.
    pub fn listed_translations(&self, sentence: &Sentence) -> Vec<&str> {
        if !self.writes_sounds() {
            return Vec::new();
        }
        let written = normalize(sentence.line.trim());
        let listed = Vec::from_iter(self.lexicon.find(&written));
        match self.tokenizer.layout.usual_case {
            Some(case) if listed.is_empty() => {
                self.lexicon.find(&self.alphabet(Side::Source).recase(&written, case)).collect()
            }
            _ => listed,
        }
    }

    /// Whether the phrase table has a source token at all.
    pub fn can_translate(&self, token: &Token) -> bool {
        self.source_words.find(&token.form).is_some()
    }

    pub(super) fn alphabet(&self, side: Side) -> Alphabet {
        self.tokenizer.layout.script(side).alphabet
    }

    pub(super) fn casing(&self, side: Side) -> &Casing {
        match side {
            Side::Source => &self.truecaser.source,
            Side::Target => &self.truecaser.target,
        }
    }

    /// Whether the model knows a form.
    pub(super) fn knows(&self, side: Side, form: &str) -> bool {
        match side {
            Side::Source => {
                self.source_words.find(form).is_some()
                    || self.guesser.as_ref().is_some_and(|guesser| guesser.forms.has_seen(form))
            }
            Side::Target => self.target_words.find(form).is_some(),
        }
    }
}

stored_fields!(ConventionTable: json, lexicon);
