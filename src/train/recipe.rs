//! The standard recipe: which stages run, on what, and which of them can be skipped.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::store::{Slot, Store};
use super::{Alignment, ScoredPairs, Sentences, Settings, TrainingText, align, export, kneser_ney};
use crate::error::Result;
use crate::model::{Description, FeatureSpec, LanguageModel, PhraseTable};
use crate::storage::{self, Stored, fingerprint};
use crate::text::{Mode, Side, Truecaser};

struct Recipe<'a> {
    settings: &'a Settings,
    store: Store<'a>,
    observer: &'a dyn Fn(&str, f64),
}

/// Trains a model into the directory `dir`. Stages that an earlier run left there are reused, if their
/// inputs and settings are the same.
pub fn train(
    text: TrainingText,
    settings: &Settings,
    dir: &Path,
    observer: &dyn Fn(&str, f64),
) -> Result<Description> {
    let mut recipe = Recipe { settings, store: Store::open(dir)?, observer };
    settings.export_moses.as_deref().map(storage::create_dir).transpose()?;
    let mut model = Description::default();
    model.text = text.modes;
    if text.modes.is_spelling() {
        model.distortion_limit = 0;
    }

    let start = Instant::now();
    let lines = Side::BOTH.map(|side| text.pairs(side));
    let truecaser = Truecaser::learn(text.modes, [&lines[0], &lines[1]]);
    if Side::BOTH.iter().any(|&side| text.modes.of(side) == Mode::Raw) {
        let slot = recipe.store.slot("truecaser", &[fingerprint(&truecaser)]);
        slot.save(&truecaser)?;
        model.truecaser = Some(slot.0);
    }
    let pairs = Side::BOTH.map(|side| Sentences::new(&lines[side as usize], &truecaser, side));
    let mut target_text = pairs[1].clone();
    target_text.append(Sentences::new(&text.unpaired(), &truecaser, Side::Target));
    let given = text.alignment();
    drop(text);
    observer("vocabulary", start.elapsed().as_secs_f64());

    let order = settings.lm_order(model.text);
    let language_model = recipe.language_model(target_text, order)?;
    let alignment = given.map_or_else(|| recipe.alignment(&pairs), Ok)?;
    let table = recipe.phrase_table(&pairs, &alignment)?;

    let features = [
        (FeatureSpec::REORDERING, None),
        ("distortion", None),
        (FeatureSpec::LANGUAGE_MODEL, Some(language_model)),
        ("word-count", None),
        ("phrase-count", None),
        (FeatureSpec::PHRASE_TABLE, Some(table)),
        ("unknown-words", None),
    ];
    model.features = features.map(|(kind, path)| FeatureSpec::new(kind, path)).into();
    model.write_without_weights(dir)?;
    if let Some(dir) = &settings.export_moses {
        export::write_ini(dir, order, model.distortion_limit)?;
    }
    recipe.store.sweep()?;
    Ok(model)
}

impl Recipe<'_> {
    fn language_model(&mut self, text: Sentences, order: usize) -> Result<PathBuf> {
        let slot = self.store.slot("lm", &[fingerprint(&text), order as u64]);
        let export = self.settings.export_moses.as_deref();
        self.stage("language model", &slot, export.is_none(), || {
            let grams = kneser_ney::estimate(&text, order);
            export.map(|dir| export::write_language_model(dir, &grams)).transpose()?;
            Ok(LanguageModel::new(&grams))
        })?;
        Ok(slot.0)
    }

    fn alignment(&mut self, pairs: &[Sentences; 2]) -> Result<Alignment> {
        let iterations = self.settings.alignment_iterations;
        let slot = self
            .store
            .slot("alignment", &[fingerprint(&pairs[0]), fingerprint(&pairs[1]), iterations as u64]);
        self.stage("alignment", &slot, true, || Ok(align(pairs, iterations)))
    }

    fn phrase_table(&mut self, pairs: &[Sentences; 2], alignment: &Alignment) -> Result<PathBuf> {
        let longest = self.settings.max_phrase_length;
        let inputs = [fingerprint(&pairs[0]), fingerprint(&pairs[1]), fingerprint(alignment), longest as u64];
        let slot = self.store.slot("phrase-table", &inputs);
        let export = self.settings.export_moses.as_deref();
        self.stage::<PhraseTable>("phrase table", &slot, export.is_none(), || {
            let scored = ScoredPairs::new(pairs, alignment, longest)?;
            export.map(|dir| export::write_tables(dir, &scored)).transpose()?;
            Ok(scored.into_table())
        })?;
        Ok(slot.0)
    }

    /// An export needs counts that the stored result no longer has, so such a stage may not be reused.
    fn stage<T: Stored>(
        &self,
        name: &str,
        slot: &Slot,
        may_reuse: bool,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let start = Instant::now();
        if let Some(earlier) = may_reuse.then(|| slot.load()).flatten() {
            return Ok(earlier);
        }
        let result = make()?;
        slot.save(&result)?;
        (self.observer)(name, start.elapsed().as_secs_f64());
        Ok(result)
    }
}
