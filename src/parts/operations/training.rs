//! The language model over [`Operations`].

use crate::model::LanguageModel;
use crate::parts::operations::sequence::Operations;
use crate::train::{AlignedCorpus, Sentences, kneser_ney};

const ORDER: usize = 5;

pub fn learn(corpus: &AlignedCorpus) -> LanguageModel {
    let Sentences { mut words, mut rows } = Sentences::default();
    let spellings = corpus.sides.each_ref().map(|side| Vec::from_iter(side.words.words()));
    for pair in corpus.pairs() {
        let [source, target] = [0, 1]
            .map(|side| Vec::from_iter(pair.words[side].iter().map(|&it| spellings[side][it as usize])));
        let links = (0..target.len()).flat_map(|t| pair.links(1, t).iter().map(move |&s| [s.into(), t]));
        let links: Vec<_> = links.collect();
        rows.push_with(|ids| {
            Operations::walk([&source, &target], &links, |name| ids.push(words.intern(name)))
        });
    }
    LanguageModel::new(&kneser_ney::estimate(&Sentences { words, rows }, ORDER))
}
