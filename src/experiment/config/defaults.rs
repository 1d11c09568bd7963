//! The value that a setting has when the user leaves it out, where that depends on other settings.

use indexmap::IndexSet;

use super::schema::Config;
use crate::error::OWN_PREFIX;
use crate::metrics;
use crate::model::Weights;
use crate::search::DEFAULT_BEAM;
use crate::translator::TuningDefaults;

/// The metrics of a table when nobody names any.
pub const USUAL_METRICS: [&str; 3] = ["bleu", "chrf", "ter"];

impl Config {
    /// How many hypotheses each stack keeps.
    pub(crate) fn beam(&self) -> usize {
        self.search.beam.unwrap_or(DEFAULT_BEAM)
    }

    /// The length of each sentence's k-best list.
    pub(crate) fn k_best(&self) -> usize {
        self.tuning.k_best.unwrap_or(self.tuning_defaults().k_best)
    }

    pub(crate) fn optimizer_name(&self) -> &str {
        self.tuning.optimizer.as_deref().unwrap_or(self.tuning_defaults().optimizer)
    }

    /// The name of the metric to tune for.
    pub(crate) fn metric_name(&self) -> &str {
        self.tuning.metric.as_deref().unwrap_or(self.tuning_defaults().metric)
    }

    /// The settings of every metric. Tokenised text is taken as it is, raw text is split as sacreBLEU splits
    /// it, and a script without spaces is split into characters.
    pub(crate) fn metric_options(&self) -> metrics::Options {
        metrics::Options { tokenize: self.tuning_defaults().tokenizer, ..Default::default() }
    }

    fn tuning_defaults(&self) -> TuningDefaults {
        TuningDefaults::new(self.text.unwrap_or_default(), &Weights::default())
    }

    /// The names of the result table's metrics. The default is the tuning metric and then the usual ones.
    pub(crate) fn table_metrics(&self) -> Vec<String> {
        if !self.metrics.is_empty() {
            return self.metrics.clone();
        }
        let mut distinct = IndexSet::new();
        let tuned_for = self.metric_name();
        if !tuned_for.starts_with(OWN_PREFIX) {
            distinct.insert(tuned_for.to_lowercase());
        } else if self.own_code.has(tuned_for) {
            distinct.insert(tuned_for.to_owned());
        }
        distinct.extend(USUAL_METRICS.map(String::from));
        distinct.into_iter().collect()
    }
}
