//! The corpus as the parts of the recipe see it, before and after word alignment.

use std::cell::OnceCell;

use serde::Serialize;

use super::align::Alignment;
use super::aligned::AlignedCorpus;
use super::corpus::Sentences;
use super::stages::Stages;
use super::word_classes::{WordClasses, cluster};
use crate::error::Result;
use crate::storage::{hash_stored, hash_value};

/// The most word classes of each language.
const MAX_CLASSES: usize = 200;

/// The corpus with its words numbered, before word alignment.
pub(crate) struct NumberedText {
    /// The two sides of the sentence pairs.
    pub pairs: [Sentences; 2],
    /// The target text that models of the target language learn from, whether it is paired or not.
    pub target_text: Sentences,
    /// The user's own alignment of the pairs, if there is one.
    pub given_alignment: Option<Alignment>,
}

/// The corpus after word alignment.
pub(crate) struct AlignedText<'a> {
    /// The sentence pairs with their links.
    pub corpus: AlignedCorpus<'a>,
    /// A hash of `corpus`, to give as the input of a stage.
    pub corpus_key: u64,
    /// The same as [`NumberedText::target_text`].
    pub target_text: &'a Sentences,
    /// The two columns of the user's tag file: source words, and the tag of each.
    pub tags: Option<TaggedWords>,
    word_classes: OnceCell<[WordClasses; 2]>,
}

impl<'a> AlignedText<'a> {
    pub(super) fn new(text: &'a NumberedText, alignment: &Alignment, tags: Option<TaggedWords>) -> Self {
        let [source, target] = &text.pairs;
        Self {
            corpus: AlignedCorpus::new(&text.pairs, alignment),
            corpus_key: hash_value(&[hash_stored(source), hash_stored(target), hash_stored(alignment)]),
            target_text: &text.target_text,
            tags,
            word_classes: OnceCell::new(),
        }
    }

    /// The classes of the source and the target words. They are learned when a part first asks for them.
    pub fn word_classes(&self, stages: &mut Stages) -> Result<&[WordClasses; 2]> {
        if let Some(classes) = self.word_classes.get() {
            return Ok(classes);
        }
        let source_text = self.corpus.source();
        let target_text = self.target_text;
        let inputs = [hash_stored(source_text), hash_stored(target_text)];
        let output = stages.run("word-classes", &inputs, |observer| {
            let (source, target) = rayon::join(
                || cluster(source_text, MAX_CLASSES, observer),
                || cluster(target_text, MAX_CLASSES, observer),
            );
            Ok((source?, target?))
        })?;
        Ok(self.word_classes.get_or_init(|| output.table.into()))
    }
}

/// Source words, and the tag of each.
#[derive(Clone, Serialize)]
pub(crate) struct TaggedWords {
    pub words: Vec<String>,
    pub tags: Vec<String>,
}
