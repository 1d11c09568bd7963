//! Which dev sentences the report shows.

use std::ops::RangeInclusive;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::io::tokens;

const MOST_SENTENCES: usize = 100;
/// In characters. No view of a longer line could be read.
const LONGEST: usize = 2000;
/// In words. Long enough to be interesting, and short enough to fit a screen.
const HANDY: RangeInclusive<usize> = 5..=14;

/// The `report` section.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReportConfig {
    /// Lines of the dev set to show, counted from 1.
    pub sentences: Vec<usize>,
    /// How many sentences to show, with those.
    pub sample: usize,
}

impl Default for ReportConfig {
    fn default() -> Self {
        Self { sentences: Vec::new(), sample: 10 }
    }
}

impl ReportConfig {
    /// Indices into `source`: the named sentences, and then others from all over the set.
    pub(in crate::experiment) fn choose(&self, source: &[String]) -> Result<Vec<usize>, String> {
        if self.sample.max(self.sentences.len()) > MOST_SENTENCES {
            return Err(format!("a report shows at most {MOST_SENTENCES} sentences"));
        }
        let length = |index: usize| source[index].chars().count();
        let named =
            self.sentences.iter().map(|&line| match line.checked_sub(1).filter(|&i| i < source.len()) {
                None => Err(format!("the dev set has lines 1 to {}, and no sentence {line}", source.len())),
                Some(index) if length(index) > LONGEST => {
                    Err(format!("sentence {line} is too long to show: the limit is {LONGEST} characters"))
                }
                Some(index) => Ok(index),
            });
        let mut chosen: IndexSet<usize> = named.collect::<Result<_, _>>()?;

        let words = |index: usize| tokens(&source[index]).count();
        let usable =
            (0..source.len()).filter(|&i| words(i) > 0 && length(i) <= LONGEST && !chosen.contains(&i));
        let (handy, others): (Vec<usize>, _) = usable.partition(|&i| HANDY.contains(&words(i)));
        for group in [handy, others] {
            let wanted = self.sample.saturating_sub(chosen.len()).min(group.len());
            chosen.extend((0..wanted).map(|i| group[i * group.len() / wanted]));
        }
        Ok(chosen.into_iter().collect())
    }
}
