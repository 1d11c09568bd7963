//! Brings into a result of version 0.2.0 the model and the input files that it names by absolute path.

use std::path::{Path, PathBuf};

use super::config::Config;
use super::earlier::runs_of_study;
use super::files;
use super::own_inputs::{
    copy_inputs, model_source, reads_only_from, use_model_of_run, write_run_config, write_study_config,
};
use super::own_model::{ModelFolder, starting_model};
use crate::error::Result;
use crate::io::create_dir;
use crate::model::{Description, Model};

/// Whether the run or study in `dir` needs files outside its folder.
pub fn needs_upgrade(dir: &Path) -> bool {
    let lies_inside = |model: Description| model.paths().iter().all(|path| path.starts_with(dir));
    Config::read(&dir.join(files::CONFIG)).is_ok_and(|config| !reads_only_from(&config, dir))
        || Description::read(dir).is_ok_and(|model| !lies_inside(model))
}

/// Makes the run or study in `dir` hold all that it needs. Its weights, outputs and scores stay as they are.
pub fn upgrade(dir: &Path) -> Result<()> {
    if dir.join(Description::FILE).exists() {
        return upgrade_run(dir, dir, Vec::new());
    }
    let config = Config::read(&dir.join(files::CONFIG))?;
    let variants = runs_of_study(dir);
    let first_runs: Vec<PathBuf> =
        variants.iter().filter_map(|runs| runs.first()).map(|run| dir.join(run)).collect();
    let models: Vec<PathBuf> = first_runs.iter().map(|run| run.join(files::MODEL)).collect();
    write_study_config(&config, dir, &[])?;
    for run in variants.concat() {
        upgrade_run(&dir.join(run), dir, models.clone())?;
    }
    write_study_config(&config, dir, &first_runs)
}

fn upgrade_run(dir: &Path, root: &Path, neighbours: Vec<PathBuf>) -> Result<()> {
    if !needs_upgrade(dir) {
        return Ok(());
    }
    let config = Config::read(&dir.join(files::CONFIG))?;
    let folder = ModelFolder { path: dir.join(files::MODEL), neighbours };
    let tuned = Description::read(dir)?;
    let loaded = Model::load(&tuned)?;
    let mut start = starting_model(&tuned, &config);

    let mut own_model = if let Some(source) = model_source(&config) {
        start.weights = Description::read(source)?.weights;
        folder.import(&start, &loaded, &tuned.paths())?
    } else {
        create_dir(&folder.path)?;
        let own = start.gather_files(&folder.path)?;
        own.write_without_weights(&folder.path)?;
        own
    };
    let mut own_config = copy_inputs(&config, dir, root)?;
    use_model_of_run(&mut own_config, dir);
    own_model.features.extend(own_config.features.iter().cloned());
    own_model.write_without_weights(dir)?;
    write_run_config(&own_config, dir, &[])
}
