//! Gives a result its own copy of each file that its configuration names.
//!
//! A copy lies at `inputs/HASH/NAME`, where the hash is that of its content. The result's `resolved.yaml` names the
//! copies by relative path, so it runs wherever the folder is and whatever became of the originals.

use std::fs::File;
use std::path::{Component, Path, PathBuf, absolute};

use indexmap::IndexMap;

use super::config::{Config, ModelSource};
use super::files;
use crate::error::{Place, Result};
use crate::io::{self, create_dir, have_same_bytes, is_same_path, list_folder, regex, yaml};
use crate::model::FeatureSpec;
use crate::storage::hash_file;

/// The files that a configuration reads, apart from those of a model that it loads.
pub fn input_files(config: &Config) -> Vec<PathBuf> {
    let export = config.model.train.as_ref().and_then(|settings| settings.export_moses.as_ref());
    let program = config.cluster.as_ref().and_then(|cluster| cluster.program.as_ref());
    let others = [model_source(config), export, program];
    let mut paths: Vec<PathBuf> = config.clone().paths_mut().map(|path| path.clone()).collect();
    paths.retain(|path| !others.contains(&Some(path)));
    paths.extend(config.features.iter().filter_map(|feature| feature.path.clone()));
    paths
}

/// The model that a configuration loads, unless it trains one.
pub fn model_source(config: &Config) -> Option<&PathBuf> {
    config.model.path.as_ref().or(config.model.moses.as_ref())
}

/// Copies the input files into the result `dir`, and returns the configuration that reads the copies.
/// A file that the result `root` holds already is linked.
pub fn copy_inputs(config: &Config, dir: &Path, root: &Path) -> Result<Config> {
    let mut copies = IndexMap::new();
    // What came through a pipe cannot be read again.
    for path in input_files(config).iter().filter(|path| path.is_file()) {
        let hash = File::open(path).and_then(|file| hash_file(&file));
        let hash = hash.map_err(|error| Place::file(path).io(error))?;
        let folder = Path::new(files::INPUTS).join(format!("{hash:016x}"));
        let name = folder.join(path.file_name().unwrap_or_default());
        let copy = dir.join(&name);
        if copy.is_symlink() || !have_same_bytes(path, &copy) {
            create_dir(&dir.join(folder))?;
            if have_same_bytes(path, &root.join(&name)) {
                io::link(&root.join(&name), &copy)?;
            } else {
                io::copy(path, &copy)?;
            }
        }
        copies.insert(path.clone(), copy);
    }
    Ok(with_paths(config, |path| copies.get(path).cloned()))
}

/// Makes a configuration that loads a model take the copy which the run in `run_dir` holds.
pub fn use_model_of_run(config: &mut Config, run_dir: &Path) {
    if model_source(config).is_none() {
        return;
    }
    config.model = ModelSource { path: Some(run_dir.join(files::MODEL)), ..ModelSource::default() };
    // Reordering scores were compiled into the phrase table.
    for feature in config.features.iter_mut().filter(|feature| feature.kind == FeatureSpec::REORDERING) {
        feature.path = None;
    }
}

/// Writes the `resolved.yaml` of a run. `own` is a configuration that reads the run's own files.
/// Other copies are then removed, unless they are among the `originals` that the user named.
pub fn write_run_config(own: &Config, dir: &Path, originals: &[PathBuf]) -> Result<()> {
    yaml::write(&dir.join(files::CONFIG), &relative_to(own, dir))?;
    remove_unused_inputs(dir, &[&input_files(own), originals].concat())
}

/// Copies the input files of a study into `dir`, where its runs link to them, and writes its `resolved.yaml`.
/// Each variant that has a folder in `first_runs` takes its model from there.
pub fn write_study_config(config: &Config, dir: &Path, first_runs: &[PathBuf]) -> Result<()> {
    let mut used = Vec::new();
    let mut own_config = |config: &Config, run_dir: Option<&PathBuf>| -> Result<Config> {
        let mut own = copy_inputs(config, dir, dir)?;
        used.extend([input_files(config), input_files(&own)].concat());
        if let Some(run_dir) = run_dir {
            use_model_of_run(&mut own, run_dir);
        }
        Ok(relative_to(&own, dir))
    };
    let variants = config.changed_variants()?;
    let with_same_model =
        variants.iter().position(|variant| model_source(&variant.config) == model_source(config));
    let mut study = own_config(config, first_runs.get(with_same_model.unwrap_or(0)))?;
    for (index, variant) in variants.iter().enumerate() {
        let changes = study.changes_to(&own_config(&variant.config, first_runs.get(index))?)?;
        study.variants.insert(variant.name.clone(), changes);
    }
    yaml::write(&dir.join(files::CONFIG), &study)?;
    remove_unused_inputs(dir, &used)
}

/// Removes the copies that other experiments left in the result `dir`, which are all but those in `used`.
fn remove_unused_inputs(dir: &Path, used: &[PathBuf]) -> Result<()> {
    let hash = regex("^[0-9a-f]{16}$");
    for folder in list_folder(&dir.join(files::INPUTS)) {
        let is_ours = hash.is_match(&folder.file_name().unwrap_or_default().to_string_lossy());
        if is_ours && !used.iter().any(|path| is_same_path(io::parent_folder(path), &folder)) {
            io::remove(&folder)?;
        }
    }
    Ok(())
}

/// Whether a configuration reads nothing from outside the folder `dir`.
pub fn reads_only_from(config: &Config, dir: &Path) -> bool {
    let config = relative_to(config, dir);
    input_files(&config).iter().chain(model_source(&config)).all(|path| path.is_relative())
}

/// The configuration in which each path inside `dir` is relative to it.
fn relative_to(config: &Config, dir: &Path) -> Config {
    with_paths(config, |path| {
        let inner = absolute(path).ok()?.strip_prefix(absolute(dir).ok()?).ok()?.to_owned();
        inner.components().all(|part| matches!(part, Component::Normal(_))).then_some(inner)
    })
}

/// The configuration in which each path is replaced by what `replacement` gives for it, if that gives any.
fn with_paths(config: &Config, replacement: impl Fn(&Path) -> Option<PathBuf>) -> Config {
    let replace = |path: &mut PathBuf| {
        if let Some(new_path) = replacement(path) {
            *path = new_path;
        }
    };
    let mut changed = config.clone();
    changed.paths_mut().for_each(replace);
    changed.features.iter_mut().flat_map(|feature| &mut feature.path).for_each(replace);
    changed
}
