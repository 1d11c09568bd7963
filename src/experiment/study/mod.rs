//! An experiment with variants or repeats: a run for each, and one table of them all.

mod comparison;
mod entrants;
mod table;
mod variants;

use std::path::{Path, PathBuf};

pub use comparison::{Contender, Judge};
pub use entrants::Entrants;
pub(super) use entrants::read_table;
use indexmap::IndexSet;
pub use table::Format;

use super::run_directory::RunDirectory;
use super::{Config, Folders, Inputs, ModelCache, Plan, run_sharing};
use crate::error::Result;
use crate::io::write_text;
use crate::metrics::significance::Test;
use crate::metrics::{self, Metric};
use crate::records::{Comparison, Event, Observer, SILENT};
use crate::storage::digest;

/// Written last, so it marks the experiment as finished.
pub(super) const TABLE: &str = "table.json";
pub(super) const TABLES: [(&str, Format); 3] =
    [("table.md", Format::Markdown), ("table.tex", Format::Latex), (TABLE, Format::Json)];
const USUAL_METRICS: [&str; 3] = ["bleu", "chrf", "ter"];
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
        let names = [self.metric_name()].into_iter().chain(USUAL_METRICS).map(str::to_lowercase);
        IndexSet::<String>::from_iter(names).into_iter().collect()
    }

    /// One of a variant's runs. All hold out the same sets, so that their scores can be compared.
    fn repeated(&self, repeat: u64) -> Result<Self> {
        let mut run = self.resolved()?;
        run.model.train.iter_mut().for_each(|settings| _ = settings.hold_out_seed.get_or_insert(self.seed));
        run.seed = self.seed.wrapping_add(repeat);
        Ok(run)
    }

    fn trains_like(&self, other: &Self) -> bool {
        let key = |it: &Self| (it.model.train.clone(), it.text, it.seed, it.dev.is_some(), it.test.is_some());
        key(self) == key(other)
    }
}

/// Runs each variant with each seed into `out/N-variant/seed-S`, and writes the table to `out`.
pub fn run_study(config: &Config, out: &Path, observer: &dyn Observer) -> Result<Comparison> {
    let variants = config.each_variant()?;
    let (mut judge, identity) = check(config, &variants)?;
    let mut resolved = config.clone();
    for (changes, (_, variant)) in resolved.variants.values_mut().zip(&variants) {
        *changes = config.changes_to(variant)?;
    }
    RunDirectory::check(out, config)?;
    let _held = RunDirectory::open(out, &resolved, identity, observer)?;

    let (mut shelf, mut contenders) = (ModelCache::default(), Vec::new());
    for (number, (name, variant)) in (1..).zip(&variants) {
        let mut outputs = Vec::new();
        let first_alike = (1..).zip(&variants).find(|(_, (_, other))| other.trains_like(variant));
        let owner = first_alike.map_or(folder(number, name), |(number, (name, _))| folder(number, name));
        let model_dir = out.join(owner).join(RunDirectory::MODEL);
        for repeat in 0..config.repeats {
            let mut run = variant.repeated(repeat)?;
            run.fresh = config.fresh;
            let (done, all) =
                ((number - 1) * config.repeats + repeat, variants.len() as u64 * config.repeats);
            observer.notify(&Event::Notice(&format!("run {} of {all}: {name}, seed {}", done + 1, run.seed)));
            let dir = out.join(folder(number, name)).join(format!("seed-{}", run.seed));
            run_sharing(&run, Folders { out: &dir, model: &model_dir, root: out }, &mut shelf, observer)?;
            let output;
            (judge.references, output) = RunDirectory::judged_files(&dir, &run, false);
            outputs.push(output);
        }
        contenders.push(Contender { name: name.clone(), outputs });
    }

    let mut table = judge.compare(&contenders)?;
    for output in table.rows.iter_mut().flat_map(|row| &mut row.outputs) {
        *output =
            Path::new(output).strip_prefix(out).map_or(output.clone(), |path| path.display().to_string());
    }
    if !config.has_test() {
        table
            .warnings
            .push("there is no test set: these are scores on the dev set, which was tuned on".into());
    }
    write_text(&out.join(super::recording::PAGE), &crate::report::comparison_page(&table))?;
    TABLES.iter().try_for_each(|(name, format)| write_text(&out.join(name), &format.render(&table)))?;
    Ok(table)
}

/// Finds the faults of the last variant before the first has run. Returns a judge, who gets the references from
/// the runs, and the identity of the whole study.
fn check(config: &Config, variants: &[(String, Config)]) -> Result<(Judge, u64)> {
    if !(1..=MOST_REPEATS).contains(&config.repeats) {
        return Err(config.place_of("repeats").error(format!("`repeats` must be from 1 to {MOST_REPEATS}")));
    }
    let (baseline, mut references) = (variants[0].1.resolved()?, None);
    let mut identity = digest(&(config.repeats, &config.metrics));
    for (name, variant) in variants {
        let Plan { inputs: Inputs { dev, test, .. }, identity: own, .. } =
            Plan::new(&variant.repeated(0)?, SILENT)?;
        identity = digest(&(identity, name, own.run));
        let own = test.unwrap_or(dev).references;
        if *references.get_or_insert_with(|| own.clone()) != own {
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
    Ok((
        Judge { metrics, references: Vec::new(), test: Test::default(), samples: None, seed: config.seed },
        identity,
    ))
}

/// A folder's name that is safe on any system, whatever the variant is called.
fn folder(number: u64, name: &str) -> PathBuf {
    let words: Vec<&str> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!("{number}-{:.40}", words.join("-")).trim_end_matches('-').into()
}
