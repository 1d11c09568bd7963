//! A sentence pair with its current alignment.

use super::forms::{WHOLE, Word};
use super::spelling::Pattern;
use crate::text::WordId;
use crate::train::align::fertility::Observation;
use crate::train::align::links::{Origin, Point, SoftLink, link_counts};
use crate::train::align::symmetrize::Symmetrization;

/// The words of a sentence pair, and what is known of their links. Each array of two is indexed by side.
#[derive(Default)]
pub struct Pair<'a> {
    pub words: [Vec<&'a Word>; 2],
    /// The ids of their whole forms.
    ids: [Vec<WordId>; 2],
    /// How many times the pair is part of the counts. It is 0 for a pair that they have not seen.
    pub weight: f32,
    /// The links with their expected counts.
    pub links: Vec<SoftLink>,
    /// The likeliest origin of each word. The lists are empty until the pair is first aligned.
    pub origins: [Vec<Origin>; 2],
    /// The links whose posterior is high, on average over the two directions.
    pub likely: Vec<Point>,
    /// The words that are spelled alike, with their similarity.
    pub cognates: Vec<SoftLink>,
}

impl<'a> Pair<'a> {
    /// A pair that is still to be aligned.
    pub fn new(words: [Vec<&'a Word>; 2]) -> Self {
        let mut cognates = Vec::new();
        for (source_word, s) in words[0].iter().zip(0..) {
            let pattern = Pattern::new(source_word.spelling);
            for (target_word, t) in words[1].iter().zip(0..) {
                let strength = pattern.similarity(&target_word.spelling);
                if strength > 0.0 {
                    cognates.push(SoftLink { point: [s, t], strength });
                }
            }
        }
        Self { cognates, ..Self::without_links(words) }
    }

    /// A pair whose links are given, and that was seen `weight` times.
    pub fn with_links(words: [Vec<&'a Word>; 2], points: impl Iterator<Item = Point>, weight: f32) -> Self {
        let links = Vec::from_iter(points.map(|point| SoftLink { point, strength: 1.0 }));
        let origins = [0, 1].map(|side| {
            let mut origins = vec![None; words[side].len()];
            for link in &links {
                origins[usize::from(link.point[side])] = Some(link.point[1 - side]);
            }
            origins
        });
        Self { weight, links, origins, ..Self::without_links(words) }
    }

    fn without_links(words: [Vec<&'a Word>; 2]) -> Self {
        let ids = words.each_ref().map(|side| side.iter().map(|word| word.forms[WHOLE]).collect());
        Self { words, ids, ..Self::default() }
    }

    /// The expected number of links of each word on one side.
    pub fn link_counts(&self, side: usize) -> Vec<f32> {
        link_counts(&self.links, side, self.words[side].len())
    }

    /// What the pair shows of the fertilities of one side's words.
    pub fn observation(&self, side: usize) -> Observation<'_> {
        Observation { words: &self.ids[side], origins: &self.origins[1 - side], weight: self.weight }
    }

    /// The pair's links, in ascending order.
    pub fn into_links(self, symmetrization: Symmetrization) -> Vec<Point> {
        match symmetrization {
            Symmetrization::Posterior => self.likely,
            _ => symmetrization.merge([&self.origins[0], &self.origins[1]]),
        }
    }
}
