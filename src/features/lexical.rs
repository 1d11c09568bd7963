//! Sparse features of the words themselves, which the search scores as it goes
//! (Watanabe et al. 2007; Chiang, Knight and Wang 2009; Hasler, Haddow and Koehn 2012).

use super::{AnyFeature, Feature, Kind, Phrase, Scores, Step};
use crate::text::Vocabulary;

/// What stands before and after a sentence in the name of a bigram.
pub(super) const EDGES: [&str; 2] = ["<s>", "</s>"];

/// A phrase pair's source words, target words and the links between them.
struct Aligned<'a> {
    source: &'a [&'a str],
    target: Vec<&'a str>,
    links: Vec<[usize; 2]>,
}

/// Gives the names of the features that a phrase pair has.
struct Template(fn(&Aligned) -> Vec<String>);

impl Feature for Template {
    type State = ();
    type PhraseData = ();
    const RANKS_TABLE: bool = false;
    const IN_CONTEXT: bool = false;

    fn phrase(&self, phrase: &Phrase, scores: &mut Scores) {
        let links = phrase.links().iter().map(|link| link.map(usize::from)).collect();
        let pair = Aligned { source: phrase.source, target: phrase.target().collect(), links };
        self.0(&pair).iter().for_each(|name| scores.add_sparse(name));
    }
}

fn word_pairs(pair: &Aligned) -> Vec<String> {
    let name = |&[s, t]: &[usize; 2]| Some(["pair:", pair.source.get(s)?, "~", pair.target.get(t)?].concat());
    pair.links.iter().filter_map(name).collect()
}

fn phrase_pair(pair: &Aligned) -> Vec<String> {
    vec![["phrase:", &pair.source.join("_"), "~", &pair.target.join("_")].concat()]
}

/// The words of one side that have no link.
fn unaligned(prefix: &str, pair: &Aligned, side: usize) -> Vec<String> {
    let words = [pair.source, &pair.target][side].iter().enumerate();
    let alone = words.filter(|(at, _)| pair.links.iter().all(|link| link[side] != *at));
    alone.map(|(_, word)| [prefix, word].concat()).collect()
}

pub(super) fn bigram(first: &str, second: &str) -> String {
    ["bigram:", first, "~", second].concat()
}

/// Its state is the last word: 0 at the start, 1 + a word's id, or less than 0 for a copy of a source word.
struct Bigrams(std::sync::Arc<Vocabulary>);

impl Feature for Bigrams {
    type State = i32;
    type PhraseData = ();
    const SCORES_JUMPS: bool = false;
    const RANKS_TABLE: bool = false;

    fn phrase(&self, phrase: &Phrase, scores: &mut Scores) {
        phrase.target().zip(phrase.target().skip(1)).for_each(|(a, b)| scores.add_sparse(&bigram(a, b)));
    }

    fn extend(&self, &last: &i32, step: &Step, phrase: &Phrase, (): &(), scores: &mut Scores) -> i32 {
        let word = |state: i32| match state {
            0 => EDGES[0],
            1.. => self.0.word(state as u32 - 1),
            _ => step.sentence[!state as usize],
        };
        if let Some(first) = phrase.target().next() {
            scores.add_sparse(&bigram(word(last), first));
        }
        let next = match phrase.entry {
            Some(entry) => entry.target().last().map_or(last, |&id| id as i32 + 1),
            None => !(step.span.start as i32),
        };
        if step.is_last() {
            scores.add_sparse(&bigram(word(next), EDGES[1]));
        }
        next
    }
}

inventory::submit!(Kind::sparse("word-pairs", |_, _| Ok(AnyFeature::new(Template(word_pairs)))));
inventory::submit!(Kind::sparse("phrase-pairs", |_, _| Ok(AnyFeature::new(Template(phrase_pair)))));
inventory::submit!(Kind::sparse("deleted-words", |_, _| {
    Ok(AnyFeature::new(Template(|pair| unaligned("delete:", pair, 0))))
}));
inventory::submit!(Kind::sparse("inserted-words", |_, _| {
    Ok(AnyFeature::new(Template(|pair| unaligned("insert:", pair, 1))))
}));
inventory::submit!(Kind::sparse("target-bigrams", |_, model| {
    Ok(AnyFeature::new(Bigrams(model.table.target_words().clone())))
}));
