//! Links that people made, and the alignment error rate against them (Och and Ney 2003).

use serde::Serialize;

use super::links::Point;
use crate::error::{Place, Result};
use crate::io::tokens;

/// The links that people gave to some sentence pairs.
pub(crate) struct GoldLinks {
    pairs: Vec<Vec<GoldLink>>,
    /// The number that the file gives to a sentence's first word.
    first_position: usize,
}

struct GoldLink {
    /// The source and the target position, as the file writes them.
    positions: [usize; 2],
    is_sure: bool,
}

/// How well links agree with gold links. The three rates are in percent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct AlignmentScore {
    /// The alignment error rate. Lower is better.
    pub error_rate: f64,
    /// The share of the links that are sure or possible gold links.
    pub precision: f64,
    /// The share of the sure gold links that were found.
    pub recall: f64,
    /// The number of pairs that were scored.
    pub pairs: usize,
    /// The number that the gold links give to a sentence's first word: 0 or 1.
    pub gold_base: usize,
}

impl GoldLinks {
    /// Parses a line for each of the first sentence pairs, whose sides have these `lengths`.
    ///
    /// Unless `first_position` is given, the links must show whether they count from 0 or from 1.
    pub fn parse(
        lines: &[String],
        place: &Place,
        lengths: &[[usize; 2]],
        first_position: Option<usize>,
    ) -> Result<Self> {
        let mut pairs = Vec::new();
        for (line, number) in lines.iter().zip(1..) {
            let parse = |token| {
                GoldLink::parse(token).ok_or_else(|| {
                    place.line(number).error(format!(
                        "`{token}` is no link; write a sure link as 2-1, and a possible one as 2p1 or 2?1"
                    ))
                })
            };
            let mut links = tokens(line).map(parse).collect::<Result<Vec<_>>>()?;
            // Some files list each sure link among the possible ones too.
            links.sort_unstable_by_key(|link| (link.positions, !link.is_sure));
            links.dedup_by_key(|link| link.positions);
            pairs.push(links);
        }
        if !pairs.iter().flatten().any(|link| link.is_sure) {
            return Err(place.error("has no sure link to score against"));
        }

        let has_zero = pairs.iter().flatten().any(|link| link.positions.contains(&0));
        let gold = Self { pairs, first_position: first_position.unwrap_or(usize::from(!has_zero)) };
        gold.check_positions(gold.first_position, place, lengths)?;
        if first_position.is_none() && !has_zero && gold.check_positions(0, place, lengths).is_ok() {
            return Err(place.error("these links could count from 0 or from 1; say which with --gold-base"));
        }
        Ok(gold)
    }

    /// Refuses the first link that lies outside its pair, if positions count from `first`.
    fn check_positions(&self, first: usize, place: &Place, lengths: &[[usize; 2]]) -> Result<()> {
        for ((links, &[source_length, target_length]), number) in self.pairs.iter().zip(lengths).zip(1..) {
            for &GoldLink { positions: [s, t], .. } in links {
                if !(first..first + source_length).contains(&s)
                    || !(first..first + target_length).contains(&t)
                {
                    return Err(place.line(number).error(format!(
                        "counted from {first}, {s}-{t} is no link of this pair, which has {source_length} and \
                         {target_length} words; links are SOURCE-TARGET, and count the words of the text mode"
                    )));
                }
            }
        }
        Ok(())
    }

    /// Scores the links of the same pairs, each in ascending order.
    pub fn score<'a>(&self, alignment: impl Iterator<Item = &'a [Point]>) -> AlignmentScore {
        let mut found = 0;
        let mut sure = 0;
        let mut found_sure = 0;
        let mut found_possible = 0;
        for (gold_links, links) in self.pairs.iter().zip(alignment) {
            found += links.len();
            for gold in gold_links {
                let point = gold.positions.map(|position| position - self.first_position);
                let is_found = links.binary_search_by_key(&point, |link| link.map(usize::from)).is_ok();
                sure += usize::from(gold.is_sure);
                found_sure += usize::from(is_found && gold.is_sure);
                found_possible += usize::from(is_found);
            }
        }
        let percent = |part: usize, whole: usize| 100.0 * part as f64 / whole.max(1) as f64;
        AlignmentScore {
            error_rate: 100.0 - percent(found_sure + found_possible, found + sure),
            precision: percent(found_possible, found),
            recall: percent(found_sure, sure),
            pairs: self.pairs.len(),
            gold_base: self.first_position,
        }
    }
}

impl GoldLink {
    fn parse(token: &str) -> Option<Self> {
        let (source, target) = token.split_once(['-', 'p', '?'])?;
        Some(Self { positions: [source.parse().ok()?, target.parse().ok()?], is_sure: token.contains('-') })
    }
}
