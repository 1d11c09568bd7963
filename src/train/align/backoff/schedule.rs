//! The order in which the hidden Markov models see a corpus.
//!
//! EM needs many rounds to settle, and few to take in more text. So it settles on a small sample, which then
//! doubles after each round until it is the whole corpus. A small corpus is its own sample.

use rayon::prelude::*;

use super::forms::{Forms, WHOLE};
use super::models::Models;
use super::pair::Pair;
use crate::error::Result;
use crate::records::Observer;
use crate::train::align::links::Point;
use crate::train::align::model2;
use crate::train::align::symmetrize::Symmetrization;
use crate::train::corpus::Sentences;

/// The most pairs of the first sample.
const MAX_SAMPLE: usize = 1000;
/// The rounds of EM on the first sample.
const SAMPLE_ROUNDS: usize = 10;
/// The rounds of EM on the whole corpus.
const FINAL_ROUNDS: usize = 2;
/// The rounds of IBM model 2 on the first sample.
const MODEL2_ROUNDS: usize = 4;

/// The links of each pair, learned from these pairs alone. No sentence may be empty.
pub fn learn_links(
    sides: &[Sentences; 2],
    symmetrization: Symmetrization,
    observer: &dyn Observer,
) -> Result<Vec<Vec<Point>>> {
    let forms_of =
        |side: &Sentences| Forms::new(&side.words, side.counts().into_iter().map(|count| count as f32));
    let forms: [Forms; 2] = rayon::join(|| forms_of(&sides[0]), || forms_of(&sides[1])).into();
    let new_pair = |&id: &usize| Pair::new([0, 1].map(|side| forms[side].of_sentence(&sides[side].rows[id])));

    // In this order the multiples of each power of 2 come first, so every sample is spread over the corpus.
    let mut order = Vec::from_iter(0..sides[0].rows.len());
    order.sort_by_key(|id| std::cmp::Reverse(id.trailing_zeros()));
    let mut pairs: Vec<Pair> = order.par_iter().map(new_pair).collect();

    let mut sizes = vec![pairs.len(); FINAL_ROUNDS];
    let mut size = pairs.len();
    while size > MAX_SAMPLE {
        size = size.div_ceil(2);
        sizes.push(size);
    }
    sizes.extend([size; SAMPLE_ROUNDS]);

    start_with_model2(&mut pairs[..size], observer)?;
    for &size in sizes.iter().rev() {
        Models::estimate(&forms, &pairs[..size]).realign(&mut pairs[..size], observer)?;
        for pair in &mut pairs[..size] {
            pair.weight = 1.0;
        }
    }

    let mut links: Vec<_> =
        pairs.into_par_iter().zip(order).map(|(pair, id)| (id, pair.into_links(symmetrization))).collect();
    links.sort_by_key(|&(id, _)| id);
    Ok(links.into_iter().map(|(_, points)| points).collect())
}

/// Gives the pairs their first origins, from which jumps and fertilities are counted. They get no links, because
/// EM would keep the mistakes that model 2 makes on so little text.
fn start_with_model2(pairs: &mut [Pair], observer: &dyn Observer) -> Result<()> {
    let stems = [0, 1].map(|side| {
        let line = |pair: &Pair| {
            Vec::from_iter(pair.words[side].iter().map(|word| word.forms[WHOLE - 1].to_string())).join(" ")
        };
        Sentences::new(&Vec::from_iter(pairs.iter().map(line)))
    });
    let origins = model2::align_both_ways(&stems, MODEL2_ROUNDS, observer)?;
    for (id, pair) in pairs.iter_mut().enumerate() {
        pair.origins = [0, 1].map(|side| origins[side][stems[side].rows.range(id)].to_vec());
        pair.weight = 1.0;
    }
    Ok(())
}
