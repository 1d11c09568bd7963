//! An experiment with variants or repeats: a run for each, and one table of them all.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::run_directory::RunDirectory;
use super::{Config, Contender, Format, Judge, SetFiles, Shelf, run_sharing};
use crate::error::Result;
use crate::metrics::significance::Test;
use crate::metrics::{self, Metric};
use crate::records::{Comparison, Event, Observer};
use crate::storage::write_text;

/// Written last, so it marks the experiment as finished.
pub(super) const TABLE: &str = "table.json";
pub(super) const TABLES: [(&str, Format); 3] =
    [("table.md", Format::Markdown), ("table.tex", Format::Latex), (TABLE, Format::Json)];
pub(super) const USUAL_METRICS: [&str; 3] = ["bleu", "chrf", "ter"];
const MOST_REPEATS: u64 = 1000;

impl Config {
    /// Whether this asks for more than one run, or for a table, and so is for [`run_study`].
    pub fn is_study(&self) -> bool {
        !self.variants.is_empty() || self.repeats != 1 || !self.metrics.is_empty()
    }

    pub(super) fn table_metrics(&self) -> Vec<String> {
        if !self.metrics.is_empty() {
            return self.metrics.clone();
        }
        let names = [self.tuning.metric.as_str()].into_iter().chain(USUAL_METRICS).map(str::to_lowercase);
        IndexSet::<String>::from_iter(names).into_iter().collect()
    }

    /// The set on which variants are compared, and the file with a run's translation of it.
    fn judged_set(&self) -> Result<(&SetFiles, &'static str)> {
        Ok(match &self.test {
            Some(test) => (test, RunDirectory::TEST),
            None => (self.dev_files()?, RunDirectory::DEV),
        })
    }
}

/// Runs each variant with each seed into `out/N-variant/seed-S`, and writes the table to `out`.
pub fn run_study(config: &Config, out: &Path, observer: &dyn Observer) -> Result<Comparison> {
    let variants = config.each_variant()?;
    let judge = check(config, &variants)?;
    let mut resolved = config.clone();
    for (changes, (_, variant)) in resolved.variants.values_mut().zip(&variants) {
        *changes = config.changes_to(variant)?;
    }
    RunDirectory::check(out)?;
    RunDirectory::open(out, &resolved, observer)?;

    let (mut shelf, mut contenders) = (Shelf::default(), Vec::new());
    for (number, (name, variant)) in (1..).zip(&variants) {
        let mut outputs = Vec::new();
        for repeat in 0..config.repeats {
            let mut run = variant.clone();
            run.seed = variant.seed.wrapping_add(repeat);
            let (done, all) =
                ((number - 1) * config.repeats + repeat, variants.len() as u64 * config.repeats);
            observer.notify(&Event::Notice(&format!("run {} of {all}: {name}, seed {}", done + 1, run.seed)));
            let dir = out.join(folder(number, name)).join(format!("seed-{}", run.seed));
            run_sharing(&run, &dir, &mut shelf, observer)?;
            outputs.push(dir.join(run.judged_set()?.1));
        }
        contenders.push(Contender { name: name.clone(), outputs });
    }

    let mut table = judge.compare(&contenders)?;
    for output in table.rows.iter_mut().flat_map(|row| &mut row.outputs) {
        *output =
            Path::new(output).strip_prefix(out).map_or(output.clone(), |path| path.display().to_string());
    }
    if config.test.is_none() {
        table
            .warnings
            .push("there is no test set: these are scores on the dev set, which was tuned on".into());
    }
    TABLES.iter().try_for_each(|(name, format)| write_text(&out.join(name), &format.render(&table)))?;
    Ok(table)
}

/// Finds the faults of the last variant before the first has run.
fn check(config: &Config, variants: &[(String, Config)]) -> Result<Judge> {
    if !(1..=MOST_REPEATS).contains(&config.repeats) {
        return Err(config.place_of("repeats").error(format!("`repeats` must be from 1 to {MOST_REPEATS}")));
    }
    let baseline = &variants[0].1;
    let references = &baseline.judged_set()?.0.references;
    for (name, variant) in variants {
        super::Plan::new(variant)?;
        if variant.judged_set()?.0.references != *references {
            let place = config.document.place_within(&["variants", name]);
            return Err(place.error("all variants must be scored against the same references"));
        }
    }
    let build = |name: &String| {
        metrics::by_name(name, &baseline.metric_options())
            .map_err(|cause| config.place_of("metrics").error(cause))
    };
    let metrics: Vec<std::sync::Arc<dyn Metric>> =
        baseline.table_metrics().iter().map(build).collect::<Result<_>>()?;
    Ok(Judge {
        metrics,
        references: references.clone(),
        test: Test::default(),
        samples: None,
        seed: config.seed,
    })
}

/// A folder's name that is safe on any system, whatever the variant is called.
fn folder(number: u64, name: &str) -> PathBuf {
    let words: Vec<&str> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!("{number}-{:.40}", words.join("-")).trim_end_matches('-').into()
}
