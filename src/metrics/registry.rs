//! Finds a metric by its name.

use std::sync::Arc;

use super::bleu::Bleu;
use super::chrf::Chrf;
use super::error_rate::ErrorRate;
use super::exact_match::ExactMatch;
use super::metric::Metric;
use super::mix::Mix;
use super::options::Options;
use super::ter::Ter;
use crate::error::{OWN_PREFIX, own_code_message, unknown_name_message};

/// The names that [`by_name`] knows.
pub const NAMES: [&str; 7] = ["bleu", "chrf", "chrf++", "ter", "wer", "cer", "exact-match"];

/// The name by which options and configurations refer to a program's own metric.
pub fn own_name(metric: &dyn Metric) -> String {
    format!("{OWN_PREFIX}{}", metric.name())
}

/// The one of a program's `own` metrics that has this [name](own_name), or else the built-in one.
pub fn by_name_among(
    own: &[Arc<dyn Metric>],
    name: &str,
    options: &Options,
) -> Result<Arc<dyn Metric>, String> {
    match own.iter().find(|metric| own_name(metric.as_ref()) == name) {
        Some(metric) => Ok(metric.clone()),
        None => by_name(name, options),
    }
}

/// Builds the metric with one of the [`NAMES`], or a weighted mix such as `bleu,ter` or `bleu:2,ter:1`.
pub fn by_name(name: &str, options: &Options) -> Result<Arc<dyn Metric>, String> {
    options.validate()?;
    Ok(match name.trim().to_lowercase().as_str() {
        "bleu" => Arc::new(Bleu::new(options)),
        "chrf" => Arc::new(Chrf::new(options, 0)),
        "chrf++" => Arc::new(Chrf::new(options, 2)),
        "ter" => Arc::new(Ter::new(options)),
        "wer" => Arc::new(ErrorRate::of_words(options)),
        "cer" => Arc::new(ErrorRate::of_characters(options)),
        "exact-match" => Arc::new(ExactMatch::new(options)),
        list if list.contains([',', ':']) => Arc::new(Mix::parse(list, |part| by_name(part, options))?),
        own if own.starts_with(OWN_PREFIX) => return Err(own_code_message("metric", name)),
        _ => return Err(unknown_name_message("metric", name, NAMES)),
    })
}
