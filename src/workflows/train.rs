//! Trains a model on parallel text, without tuning it.

use std::path::Path;

use crate::error::{Place, Result};
use crate::features;
use crate::io::{FolderLock, check_output_folder, result_files};
use crate::model::Description;
use crate::records::{Monitor, Observer, stage};
use crate::text::{Mode, Modes};
use crate::train::{Settings, TrainingText, export_ini, outline};

/// What to train on, and how.
#[derive(Clone, Debug)]
pub struct TrainOptions {
    /// The corpus and the recipe.
    pub settings: Settings,
    /// What the text of each side is like. The default is raw text.
    pub text: Modes,
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self { settings: Settings::default(), text: Modes::both(Mode::Raw) }
    }
}

/// Trains a model into the directory `out`, and returns its description.
pub fn train(out: impl AsRef<Path>, options: &TrainOptions, monitor: &Monitor) -> Result<Description> {
    let out = out.as_ref();
    let settings = &options.settings;
    settings.check(options.text, |key| Place::named(&format!("--{}", key.replace('_', "-"))))?;
    check_output_folder(out)?;
    check_replaceable(out)?;

    let text = stage(monitor, "read corpus", None, || TrainingText::read(settings, options.text))?;
    monitor.check_cancelled()?;
    let _lock = FolderLock::take(out)?;
    // Another command may have finished here while the corpus was read.
    check_replaceable(out)?;
    if let Some(folder) = &settings.export_moses {
        let outline = outline(settings, options.text);
        export_ini(folder, &outline, &features::weights(&outline)?)?;
    }
    crate::train::train(text, settings, out, monitor)
}

/// Only an untuned model of ours can be made again, so only that is replaced.
fn check_replaceable(out: &Path) -> Result<()> {
    if out.join(result_files::CONFIG).exists() {
        return Err(Place::file(out).error("holds a run or a study, with its weights; choose another folder"));
    }
    let is_foreign =
        out.join(Description::FILE).exists() && !Description::read(out).is_ok_and(|old| old.is_compiled());
    if is_foreign || out.join(Description::WEIGHTS_FILE).exists() {
        return Err(Place::file(out).error("holds weights or another model; choose another folder"));
    }
    Ok(())
}
