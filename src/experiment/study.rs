//! A study is an experiment with variants or repeats. It has a run for each, and one table of them all.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::comparison::{ComparisonMethod, RunOutput, SystemOutputs, TableFormat};
use super::config::{Config, Variant};
use super::directory::RunDirectory;
use super::files;
use super::own_inputs::write_study_config;
use super::run::{Folders, ModelCache, Plan, run_with_cache};
use super::sets::ScoredFiles;
use crate::error::Result;
use crate::io::{list_folder, write_text};
use crate::metrics::significance::Test;
use crate::metrics::{self, Metric};
use crate::records::{Comparison, Event, Observer, SILENT, ScoredSet};
use crate::report::comparison_page;
use crate::storage::hash_value;

const MAX_REPEATS: u64 = 1000;

/// Runs each variant with each seed into `out/N-variant/seed-S`, and writes the table to `out`.
pub fn run_study(config: &Config, out: &Path, observer: &dyn Observer) -> Result<Comparison> {
    let variants = config.each_variant()?;
    if !(1..=MAX_REPEATS).contains(&config.repeat_count()) {
        return Err(config.place_of("repeats").error(format!("`repeats` must be from 1 to {MAX_REPEATS}")));
    }
    let baseline = variants[0].config.resolved()?;
    let identity = check_variants(config, &variants, observer)?;
    let metrics = table_metrics(config, &baseline)?;

    let mut resolved = config.clone();
    resolved.repeats = Some(config.repeat_count());
    for (changes, variant) in resolved.variants.values_mut().zip(&variants) {
        *changes = config.changes_to(&variant.config)?;
    }
    RunDirectory::check(out, config)?;
    let _directory = RunDirectory::open(out, &resolved, identity, observer)?;
    if !out.join(files::TABLE_JSON).exists() {
        write_study_config(&resolved, out, &[])?;
    }

    let mut neighbours = model_folders_in(out);
    let mut first_runs = Vec::new();
    let mut cache = ModelCache::default();
    let mut systems = Vec::new();
    let mut references = Vec::new();
    let run_count = variants.len() as u64 * config.repeat_count();
    for (index, variant) in variants.iter().enumerate() {
        let mut outputs = Vec::new();
        for repeat in 0..config.repeat_count() {
            let mut run = repeat_config(&variant.config, repeat)?;
            run.fresh = config.fresh;
            let number = index as u64 * config.repeat_count() + repeat + 1;
            let notice = format!("run {number} of {run_count}: {}, seed {}", variant.name, run.seed);
            observer.notify(&Event::Notice(&notice));
            let dir = out.join(variant_folder(&variants, index)).join(format!("seed-{}", run.seed));
            let folders =
                Folders { out: &dir, neighbours: &neighbours, root: out, variant: Some(&variant.name) };
            run_with_cache(&run, folders, &mut cache, observer)?;
            if repeat == 0 {
                neighbours.push(dir.join(files::MODEL));
                first_runs.push(dir.clone());
            }
            let scored = ScoredFiles::of_run(&dir, &Config::read(&dir.join(files::CONFIG))?, false);
            references = scored.references;
            outputs.push(RunOutput { path: scored.output, seed: Some(run.seed) });
        }
        systems.push(SystemOutputs { name: variant.name.clone(), outputs });
    }

    let set = Some(if baseline.has_test() { ScoredSet::Test } else { ScoredSet::Dev });
    let method = ComparisonMethod {
        metrics,
        references,
        set,
        test: Test::default(),
        samples: None,
        seed: config.seed,
    };
    let mut table = method.compare(&systems, observer)?;
    make_outputs_relative(&mut table, out);
    write_study_config(&resolved, out, &first_runs)?;
    write_text(&out.join(files::PAGE), &comparison_page(&table))?;
    write_text(&out.join(files::TABLE_MARKDOWN), &TableFormat::Markdown.render(&table))?;
    write_text(&out.join(files::TABLE_LATEX), &TableFormat::Latex.render(&table))?;
    write_text(&out.join(files::TABLE_JSON), &TableFormat::Json.render(&table))?;
    Ok(table)
}

/// Checks every variant before the first one runs. Returns the identity of the whole study.
fn check_variants(config: &Config, variants: &[Variant], observer: &dyn Observer) -> Result<u64> {
    let mut identity = hash_value(&(config.repeat_count(), &config.metrics));
    let mut baseline_references = None;
    for variant in variants {
        observer.check_cancelled()?;
        let plan = Plan::new(&repeat_config(&variant.config, 0)?, SILENT)?;
        identity = hash_value(&(identity, &variant.name, plan.identity.run));
        let references = plan.inputs.test.unwrap_or(plan.inputs.dev).references;
        if *baseline_references.get_or_insert_with(|| references.clone()) != references {
            let place = config.place_within(&["variants", &variant.name]);
            return Err(place.error("all variants must be scored against the same references"));
        }
    }
    Ok(identity)
}

/// The columns of the table, which are set up for the baseline's kind of text.
fn table_metrics(config: &Config, baseline: &Config) -> Result<Vec<Arc<dyn Metric>>> {
    let options = baseline.metric_options();
    let build = |name: &String| {
        metrics::by_name_among(&config.own_code.metrics(), name, &options)
            .map_err(|cause| config.place_of("metrics").error(cause))
    };
    baseline.table_metrics().iter().map(build).collect()
}

/// The configuration of one of a variant's runs. All hold out the same sets, so their scores can be compared.
fn repeat_config(variant: &Config, repeat: u64) -> Result<Config> {
    let mut run = variant.resolved()?;
    if let Some(settings) = &mut run.model.train {
        settings.hold_out_seed.get_or_insert(variant.seed);
    }
    run.seed = variant.seed.wrapping_add(repeat);
    Ok(run)
}

/// The model folder of the latest run of each variant that an earlier study left in `out`.
fn model_folders_in(out: &Path) -> Vec<PathBuf> {
    let latest_run = |variant: &PathBuf| {
        let runs = list_folder(variant).into_iter().filter(|run| run.join(files::SUMMARY).exists());
        runs.max_by_key(|run| run.metadata().and_then(|metadata| metadata.modified()).ok())
    };
    list_folder(out).iter().filter_map(latest_run).map(|run| run.join(files::MODEL)).collect()
}

/// The name of a variant's folder. It is safe on any system, whatever the variant is called.
fn variant_folder(variants: &[Variant], index: usize) -> PathBuf {
    let pieces = variants[index].name.split(|character: char| !character.is_ascii_alphanumeric());
    let words: Vec<&str> = pieces.filter(|word| !word.is_empty()).collect();
    format!("{}-{:.40}", index + 1, words.join("-")).trim_end_matches('-').into()
}

/// Makes the table name its outputs relative to the study's folder, so that the folder can be moved.
fn make_outputs_relative(table: &mut Comparison, out: &Path) {
    for output in table.rows.iter_mut().flat_map(|row| &mut row.outputs) {
        if let Ok(relative) = Path::new(output).strip_prefix(out) {
            *output = relative.display().to_string();
        }
    }
}
