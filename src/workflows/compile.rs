//! Writes a model in binary form, which opens at once.

use std::path::Path;

use crate::error::{Error, Place, Result};
use crate::features;
use crate::io::create_dir;
use crate::model::{Description, Model, Weights};
use crate::records::{Monitor, Observer, stage};
use crate::translator::{Plan, TranslatorOptions};

/// What a compiled model holds.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The number of phrase pairs.
    pub phrase_pairs: usize,
}

/// Compiles a model into the directory `out`. The weights, limits and beam of `options` become its own.
pub fn compile(
    model: impl AsRef<Path>,
    out: impl AsRef<Path>,
    options: &TranslatorOptions,
    monitor: &Monitor,
) -> Result<Compiled> {
    let out = out.as_ref();
    if options.mbr.is_some() {
        return Err(Error::Refused("a model cannot store MBR; ask for it when the model is opened".into()));
    }
    let Plan { mut description, weights, beam, .. } = Plan::read(model.as_ref(), options)?;
    description.beam = beam.or(description.beam);
    check_replaceable(out, &weights)?;

    let model = stage(monitor, "load model", None, || Model::load(&description))?;
    monitor.check_cancelled()?;
    create_dir(out)?;
    stage(monitor, "write", None, || model.compile(&description, out)?.write(out, &weights))?;
    Ok(Compiled { phrase_pairs: model.table.pair_count() })
}

/// Tables can be compiled again, but a description or weights that are in the folder may be the only copy.
fn check_replaceable(out: &Path, weights: &Weights) -> Result<()> {
    let is_same = |old: Description| {
        old.is_compiled() && features::weights(&old).is_ok_and(|old_weights| old_weights == *weights)
    };
    let is_taken = [Description::FILE, Description::WEIGHTS_FILE].iter().any(|name| out.join(name).exists());
    if is_taken && !Description::read(out).is_ok_and(is_same) {
        let cause = "holds another model or other weights; delete it or choose another folder";
        return Err(Place::file(out).error(cause));
    }
    Ok(())
}
