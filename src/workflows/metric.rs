//! The metrics and references that workflows score with.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Place, Result};
use crate::lattice::k_best_file::KBestFiles;
use crate::metrics::{self, Metric, Tokenizer};
use crate::records::{Event, Monitor, Observer};

/// The metric that scores the entries of k-best lists.
#[derive(Clone, Debug)]
pub struct ListMetric {
    /// Its name.
    pub name: String,
    /// How it splits text. By default it splits only at white space, since most lists are tokenised.
    pub tokenizer: Tokenizer,
    /// A program's own metric, which is used in place of the named one.
    pub own: Option<Arc<dyn Metric>>,
}

impl Default for ListMetric {
    fn default() -> Self {
        Self { name: "bleu".into(), tokenizer: Tokenizer::None, own: None }
    }
}

impl ListMetric {
    pub(super) fn build(&self) -> Result<Arc<dyn Metric>> {
        let settings = metrics::Options { tokenize: Some(self.tokenizer), ..Default::default() };
        own_or_named(&self.own, &self.name, &settings)
    }
}

/// The metric that `--metric` names.
fn metric_named(name: &str, settings: &metrics::Options) -> Result<Arc<dyn Metric>> {
    metrics::by_name(name, settings).map_err(|cause| Place::named("--metric").error(cause))
}

/// A program's own metric if there is one, and else the named one.
pub(super) fn own_or_named(
    own: &Option<Arc<dyn Metric>>,
    name: &str,
    settings: &metrics::Options,
) -> Result<Arc<dyn Metric>> {
    own.clone().map_or_else(|| metric_named(name, settings), Ok)
}

/// Reads the references of the k-best lists that came from `lists_path`, into one list for each sentence.
pub(super) fn read_list_references(
    files: &[PathBuf],
    lists_path: &Path,
    lists: &KBestFiles,
    monitor: &Monitor,
) -> Result<Vec<Vec<String>>> {
    let references = metrics::read_references(files, (lists_path, lists.sentences.len()))?;
    let first_entries: Vec<String> = lists.sentences.iter().map(|list| list[0].text.clone()).collect();
    note_mismatch(&first_entries, &references, monitor);
    Ok(references)
}

/// Sends a notice if only one side looks tokenised or lowercased.
pub(super) fn note_mismatch(hypotheses: &[String], references: &[Vec<String>], monitor: &Monitor) {
    if let Some(mismatch) = metrics::mismatch(hypotheses, references) {
        monitor.notify(&Event::Notice(&mismatch));
    }
}
