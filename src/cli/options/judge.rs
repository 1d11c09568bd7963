use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Result;
use crate::lattice::k_best_file::Lists;
use crate::metrics::{self, Metric, Tokenizer, read_references};

use super::metric_named;
use crate::cli::terminal::say;

/// How the entries of lists are scored.
#[derive(clap::Args)]
pub struct Judge {
    /// The metric
    #[arg(long, value_name = "NAME", default_value = "bleu")]
    metric: String,
    /// How the metric splits text
    #[arg(long, value_name = "NAME", default_value = "none")]
    tokenize: Tokenizer,
}

impl Judge {
    pub fn metric(&self) -> Result<Arc<dyn Metric>> {
        let options = metrics::Options { tokenize: Some(self.tokenize), ..Default::default() };
        metric_named(&self.metric, &options)
    }

    /// Reads the references of the lists that were read from `path`.
    pub fn references(files: &[PathBuf], path: &Path, lists: &Lists) -> Result<Vec<Vec<String>>> {
        let references = read_references(files, (path, lists.sentences.len()))?;
        let firsts: Vec<String> = lists.sentences.iter().map(|list| list[0].text.clone()).collect();
        metrics::mismatch(&firsts, &references).inspect(|mismatch| say(&format!("note: {mismatch}")));
        Ok(references)
    }
}
