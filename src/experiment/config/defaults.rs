//! The value that a setting has when the user leaves it out, where that depends on other settings.

use indexmap::IndexSet;

use super::schema::Config;
use crate::metrics::{self, Tokenizer};
use crate::search::DEFAULT_BEAM;
use crate::text::{Mode, Modes};

/// The metrics of a table when nobody names any.
pub const USUAL_METRICS: [&str; 3] = ["bleu", "chrf", "ter"];

impl Config {
    /// How many hypotheses each stack keeps.
    pub(crate) fn beam(&self) -> usize {
        self.search.beam.unwrap_or(DEFAULT_BEAM)
    }

    /// The length of each sentence's k-best list.
    pub(crate) fn k_best(&self) -> usize {
        let default = if self.text.is_some_and(Modes::is_spelling) { 20 } else { 100 };
        self.tuning.k_best.unwrap_or(default)
    }

    pub(crate) fn optimizer_name(&self) -> &str {
        self.tuning.optimizer.as_deref().unwrap_or("mert")
    }

    /// The name of the metric to tune for.
    pub(crate) fn metric_name(&self) -> &str {
        let by_characters = self.text.is_some_and(|modes| modes.target == Mode::Characters);
        self.tuning.metric.as_deref().unwrap_or(if by_characters { "cer" } else { "bleu" })
    }

    /// The settings of every metric. Tokenised text is taken as it is, raw text is split as sacreBLEU splits
    /// it, and a script without spaces is split into characters.
    pub(crate) fn metric_options(&self) -> metrics::Options {
        let modes = self.text.unwrap_or_default();
        let tokenize = match modes.target {
            Mode::Tokenized => Some(Tokenizer::None),
            Mode::Characters if !modes.is_spelling() => Some(Tokenizer::Char),
            _ => None,
        };
        metrics::Options { tokenize, ..Default::default() }
    }

    /// The names of the result table's metrics. The default is the tuning metric and then the usual ones.
    pub(crate) fn table_metrics(&self) -> Vec<String> {
        if !self.metrics.is_empty() {
            return self.metrics.clone();
        }
        let names = [self.metric_name()].into_iter().chain(USUAL_METRICS);
        let distinct: IndexSet<String> = names.map(str::to_lowercase).collect();
        distinct.into_iter().collect()
    }
}
