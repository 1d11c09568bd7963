//! Runs the stages of training, and skips those whose result is already in the model's directory.

use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::corpus::Sentences;
use super::{export, kneser_ney};
use crate::error::Result;
use crate::io::result_files::is_stage_file;
use crate::io::{self, DRAFT_EXTENSION};
use crate::model::{Description, FeatureSpec, LanguageModel};
use crate::records::{Event, Observer, stage};
use crate::storage::{Slot, Store, Stored, hash_stored};

/// Raise this when a stage comes to give another result for the same inputs.
const RECIPE_VERSION: u64 = 4;

/// The state that all stages of one training share.
pub(crate) struct Stages<'a> {
    /// The model so far. Each stage fills in the path of its table.
    pub model: Description,
    /// Receives progress events, and tells long loops when to stop.
    pub observer: &'a dyn Observer,
    /// The names of the parts that the model gets.
    pub(super) part_names: Vec<&'static str>,
    pub(super) lm_order: usize,
    /// The directory that also gets the model in Moses' formats, if any.
    pub(super) export_dir: Option<&'a Path>,
    pub(super) store: Store,
    /// The stage files that belong to this training.
    pub(super) files: Vec<PathBuf>,
}

/// The result of a stage, and the file that holds it.
pub(crate) struct StageOutput<T> {
    pub table: T,
    pub path: PathBuf,
}

impl Stages<'_> {
    /// Whether the model gets the part with this name.
    pub fn uses(&self, part_name: &str) -> bool {
        self.part_names.contains(&part_name)
    }

    /// Runs `make` as the stage `name`, unless an earlier training stored a result for the same `inputs`.
    /// The inputs are hashes and settings, and must cover everything that the result depends on.
    pub fn run<T: Stored>(
        &mut self,
        name: &str,
        inputs: &[u64],
        make: impl FnOnce(&dyn Observer) -> Result<T>,
    ) -> Result<StageOutput<T>> {
        self.observer.check_cancelled()?;
        let slot = self.slot(name, inputs);
        // Two features of one model can have the same table, which the first of them has just made.
        let is_shared = self.files.iter().filter(|&file| *file == slot.path).count() > 1;
        // An export needs counts that the stored tables do not keep.
        let is_exported = self.export_dir.is_some()
            && [FeatureSpec::LANGUAGE_MODEL, FeatureSpec::PHRASE_TABLE].contains(&name);
        let title = name.replace('-', " ");
        if !is_exported && let Some(table) = slot.load_table() {
            // A symbolic link would leave the model without its table if the original went away.
            if slot.path.is_symlink() {
                io::link(&slot.path, &slot.path)?;
            }
            if !is_shared {
                self.observer
                    .notify(&Event::Notice(&format!("reused the {title}, whose inputs are unchanged")));
            }
            return Ok(StageOutput { table, path: slot.path });
        }
        stage(self.observer, &title, None, || {
            let table = make(self.observer)?;
            slot.save_table(&table)?;
            Ok(StageOutput { table, path: slot.path })
        })
    }

    /// Runs a stage whose result is the table of the first feature of this `kind` that still lacks one.
    pub fn feature_table<T: Stored>(
        &mut self,
        kind: &str,
        inputs: &[u64],
        make: impl FnOnce(&dyn Observer) -> Result<T>,
    ) -> Result<()> {
        let path = self.run(kind, inputs, make)?.path;
        let lacks_table = |spec: &&mut FeatureSpec| spec.kind == kind && spec.path == Some(PathBuf::new());
        if let Some(spec) = self.model.features.iter_mut().find(lacks_table) {
            spec.path = Some(path);
        }
        Ok(())
    }

    /// Estimates the table of the model's next language model from `text`.
    pub fn language_model(&mut self, text: &Sentences) -> Result<()> {
        let Self { lm_order, export_dir, .. } = *self;
        self.feature_table(FeatureSpec::LANGUAGE_MODEL, &[hash_stored(text), lm_order as u64], |observer| {
            let ngrams = kneser_ney::estimate(text, lm_order);
            observer.check_cancelled()?;
            if let Some(dir) = export_dir {
                export::write_language_model(dir, &ngrams)?;
            }
            Ok(LanguageModel::new(&ngrams))
        })
    }

    /// The place for what a stage makes of these inputs.
    pub(super) fn slot(&mut self, name: &str, inputs: &[u64]) -> Slot {
        let key = xxh3_64(bytemuck::cast_slice(&[&[RECIPE_VERSION], inputs].concat()));
        let slot = self.store.table_slot(name, key);
        self.files.push(slot.path.clone());
        slot
    }

    /// Removes the stage files that other inputs left behind, and no other file.
    pub(super) fn remove_stale_files(&self) -> Result<()> {
        self.store.retain(|path| {
            let is_draft = path.extension().is_some_and(|extension| extension == DRAFT_EXTENSION);
            let is_ours = is_stage_file(path) || is_draft && is_stage_file(&path.with_extension(""));
            !is_ours || path.is_dir() || self.files.iter().any(|file| file == path)
        })
    }
}
