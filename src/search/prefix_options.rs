//! The ways to produce each part of a prefix: options that fit it, and synthetic phrase pairs for the rest.
//!
//! Wuebker, Green, DeNero, Hasan and Luong (2016) extract synthetic pairs from a word alignment of the prefix.
//! We allow every small pair, and price it by what the phrase table knows of its single words.

use std::ops::Range;

use compact_str::CompactString;
use hashbrown::HashMap;

use super::options::{OptionId, TranslationOptions};
use super::weighted_system::WeightedSystem;
use crate::features::{GivenTarget, Target};
use crate::records::Origin;
use crate::text::{Prefix, Sentence, Span, WordId};

// These are log probabilities, like the phrase table's scores.
/// For any synthetic pair, so that the model's own pairs come first.
const SYNTHETIC_PAIR: f64 = -2.0;
/// For a word of the prefix that its source words do not explain.
const INSERTION: f64 = -6.0;
/// For a source word that explains no word of the prefix.
const DELETION: f64 = -3.0;
/// For passing over a protected piece that the prefix does not hold there.
const PIECE_DELETION: f64 = -40.0;
/// For a link between two words of which the table lacks one.
const UNKNOWN_LINK: f64 = -5.0;
/// The weight of these log probabilities, as a share of the size of all weights.
const WEIGHT_SHARE: f64 = 0.2;

/// An option of the sentence that agrees with the prefix from some token on. It may run past the prefix's end.
pub(super) struct FittingOption {
    pub span: Span,
    pub id: OptionId,
    pub target_len: usize,
}

/// The evidence that a source word translates to a word of the prefix.
#[derive(Clone, Copy)]
struct Link<'a> {
    log_probability: f64,
    /// The form that the word of the prefix then has.
    form: &'a str,
}

/// All that can produce the tokens of one prefix.
pub(super) struct PrefixOptions<'a> {
    prefix: &'a Prefix,
    source: &'a Sentence,
    /// The options that fit from each token of the prefix on.
    pub fitting: Vec<Vec<FittingOption>>,
    /// By source position, and then by position in the prefix.
    links: Vec<Vec<Option<Link<'a>>>>,
    /// The penalty for copying each source word. A synthetic pair pays it too, or it would swallow unknown words.
    copy_penalties: Vec<f64>,
    weight: f64,
}

impl<'a> PrefixOptions<'a> {
    pub fn new(
        weighted: &'a WeightedSystem,
        options: &'a TranslationOptions,
        source: &'a Sentence,
        prefix: &'a Prefix,
    ) -> Self {
        let table = &weighted.system.model.table;
        let length = source.tokens().len();
        let mut positions: HashMap<WordId, Vec<usize>> = HashMap::new();
        for (position, token) in prefix.tokens.iter().enumerate() {
            for id in token.forms.iter().filter_map(|form| table.target_words().find(form)) {
                positions.entry(id).or_default().push(position);
            }
        }
        let mut this = Self {
            prefix,
            source,
            fitting: prefix.tokens.iter().map(|_| Vec::new()).collect(),
            links: vec![vec![None; prefix.tokens.len()]; length],
            copy_penalties: vec![0.0; length],
            weight: WEIGHT_SHARE * weighted.weights.tunable_size(),
        };
        this.link_by_table(weighted, &positions);
        for start in 0..length as u32 {
            for (span, ids) in options.within(Span { start, end: length as u32 }) {
                for id in ids.clone() {
                    let target = options.get(id).target.resolve(table, options.given());
                    this.add_where_it_fits(span, id, target, &positions);
                    if let Target::Given(given) = target
                        && id == ids.start
                        && span.len() == 1
                    {
                        this.copy_penalties[start as usize] = given.penalty;
                    }
                }
            }
        }
        this
    }

    /// Links words by all the table's translations of single source words, whatever the table limit is.
    fn link_by_table(&mut self, weighted: &'a WeightedSystem, positions: &HashMap<WordId, Vec<usize>>) {
        let table = &weighted.system.model.table;
        let is_unknown = Vec::from_iter(
            self.prefix.tokens.iter().map(|token| table.target_words().find(&token.forms[0]).is_none()),
        );
        for (from, id) in table.source_words().find_all(self.source.forms()).into_iter().enumerate() {
            let rows = table.rows_of(&[id]).unwrap_or_default();
            for (to, token) in self.prefix.tokens.iter().enumerate() {
                if rows.is_empty() || is_unknown[to] {
                    let both = rows.is_empty() && is_unknown[to];
                    let log_probability = if both { 0.0 } else { UNKNOWN_LINK };
                    self.link(from, to, Link { log_probability, form: &token.forms[0] });
                }
            }
            for entry in rows.map(|row| table.entry(row)) {
                for (&word, places) in entry.target().iter().filter_map(|word| positions.get_key_value(word))
                {
                    let sum = f64::from(entry.scores().iter().sum::<f32>());
                    let log_probability = sum / entry.scores().len().max(1) as f64;
                    for &to in places {
                        self.link(from, to, Link { log_probability, form: table.target_words().word(word) });
                    }
                }
            }
        }
    }

    fn link(&mut self, from: usize, to: usize, link: Link<'a>) {
        let is_piece = self.source.tokens()[from].piece().is_some();
        let kept = &mut self.links[from][to];
        if self.prefix.tokens[to].piece_of == is_piece.then_some(from)
            && kept.is_none_or(|kept| link.log_probability > kept.log_probability)
        {
            *kept = Some(link);
        }
    }

    fn add_where_it_fits(
        &mut self,
        span: Span,
        id: OptionId,
        target: Target<'a>,
        positions: &HashMap<WordId, Vec<usize>>,
    ) {
        let tokens = &self.prefix.tokens;
        match target {
            Target::Entry(entry) => {
                let places = |word: &WordId| positions.get(word).map_or(&[][..], Vec::as_slice);
                let words = entry.target();
                for &start in words.first().map_or(&[][..], places) {
                    let is_new =
                        self.fitting[start].last().is_none_or(|last| last.id != id || last.span != span);
                    if is_new
                        && words.iter().zip(start..tokens.len()).all(|(word, to)| places(word).contains(&to))
                    {
                        self.fitting[start].push(FittingOption { span, id, target_len: words.len() });
                    }
                }
            }
            Target::Given(given) => {
                let Some(first) = given.words.first() else { return };
                for start in 0..tokens.len() {
                    if given
                        .words
                        .iter()
                        .zip(&tokens[start..])
                        .all(|(word, token)| token.forms.contains(word))
                    {
                        self.fitting[start].push(FittingOption { span, id, target_len: given.words.len() });
                        self.link(span.start as usize, start, Link { log_probability: 0.0, form: first });
                    }
                }
            }
        }
    }

    fn best_link(&self, span: Span, to: usize) -> Option<Link<'a>> {
        span.range()
            .filter_map(|from| self.links[from][to])
            .max_by(|a, b| a.log_probability.total_cmp(&b.log_probability))
    }

    /// What a synthetic pair scores in place of the phrase table's features.
    pub fn synthetic_score(&self, span: Span, target: Range<usize>) -> f64 {
        let mut log_probability = SYNTHETIC_PAIR;
        for to in target.clone() {
            log_probability +=
                self.best_link(span, to).map_or(INSERTION, |link| link.log_probability.max(INSERTION));
        }
        for from in span.range() {
            let best = self.links[from][target.clone()]
                .iter()
                .flatten()
                .map(|link| link.log_probability)
                .reduce(f64::max);
            let floor = if self.source.tokens()[from].piece().is_some() { PIECE_DELETION } else { DELETION };
            log_probability += best.map_or(floor, |best| best.max(floor));
        }
        self.weight * log_probability + self.copy_penalties[span.range()].iter().sum::<f64>()
    }

    /// The target side of a synthetic pair.
    pub fn synthetic_target(&self, span: Span, target: Range<usize>) -> GivenTarget {
        let form = |to: usize| match self.best_link(span, to) {
            Some(link) => CompactString::from(link.form),
            None => self.prefix.tokens[to].forms[0].clone(),
        };
        GivenTarget { words: target.map(form).collect(), origin: Origin::Prefix, penalty: 0.0 }
    }
}
