//! Estimates the language model over operations.

use super::sequence::for_each_operation;
use crate::error::Result;
use crate::model::LanguageModel;
use crate::records::Observer;
use crate::train::{AlignedCorpus, Sentences, kneser_ney};

const ORDER: usize = 5;

/// Writes each sentence pair as a sentence whose words are operations, and models those sentences.
pub fn learn(corpus: &AlignedCorpus, observer: &dyn Observer) -> Result<LanguageModel> {
    let Sentences { mut words, mut rows } = Sentences::default();
    let source_words: Vec<&str> = corpus.source().words.words().collect();
    let target_words: Vec<&str> = corpus.target().words.words().collect();
    for pair in corpus.pairs() {
        observer.check_cancelled()?;
        let source: Vec<&str> = pair.source.iter().map(|&word| source_words[word as usize]).collect();
        let target: Vec<&str> = pair.target.iter().map(|&word| target_words[word as usize]).collect();
        let links: Vec<_> =
            (0..target.len()).flat_map(|t| pair.sources_of(t).iter().map(move |&s| [s.into(), t])).collect();
        rows.push_with(|ids| {
            for_each_operation(&source, &target, &links, |name| ids.push(words.intern(name)))
        });
    }
    let ngrams = kneser_ney::estimate(&Sentences { words, rows }, ORDER);
    observer.check_cancelled()?;
    Ok(LanguageModel::new(&ngrams))
}
