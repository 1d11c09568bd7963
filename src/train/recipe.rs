//! The standard recipe: which stages run, on what, and which of them can be skipped.

use std::path::{Path, PathBuf};

use super::store::{Slot, Store};
use super::{Alignment, ScoredPairs, Sentences, Settings, TrainingText, align, export, kneser_ney};
use crate::error::Result;
use crate::model::{Description, FeatureSpec, LanguageModel, PhraseTable};
use crate::records::{Event, Observer, stage};
use crate::storage::{Stored, create_dir, fingerprint};
use crate::text::{Mode, Modes, Side, Truecaser};

struct Recipe<'a> {
    settings: &'a Settings,
    store: Store<'a>,
    observer: &'a dyn Observer,
}

/// The model that [`train`] will make, with empty paths. It is enough for checking weights.
pub fn outline(modes: Modes) -> Description {
    describe(modes, PathBuf::new(), PathBuf::new())
}

fn describe(modes: Modes, language_model: PathBuf, table: PathBuf) -> Description {
    let features = [
        (FeatureSpec::REORDERING, None),
        ("distortion", None),
        (FeatureSpec::LANGUAGE_MODEL, Some(language_model)),
        ("word-count", None),
        ("phrase-count", None),
        (FeatureSpec::PHRASE_TABLE, Some(table)),
        ("unknown-words", None),
    ];
    let mut model = Description::default();
    model.text = modes;
    model.features = features.map(|(kind, path)| FeatureSpec::new(kind, path)).into();
    model.set_limits(modes.is_spelling().then_some(0), None);
    model
}

/// Trains a model into the directory `dir`. Stages that an earlier run left there are reused, if their
/// inputs and settings are the same.
pub fn train(
    text: TrainingText,
    settings: &Settings,
    dir: &Path,
    observer: &dyn Observer,
) -> Result<Description> {
    let mut recipe = Recipe { settings, store: Store::open(dir)?, observer };
    settings.export_moses.as_deref().map(create_dir).transpose()?;
    text.notices().for_each(|notice| observer.notify(&Event::Notice(&notice)));

    let (modes, given) = (text.modes, text.alignment());
    let (truecaser, pairs, target_text) = stage(observer, "number words", None, || number_words(text));
    let language_model = recipe.language_model(target_text, settings.lm_order(modes))?;
    let alignment = given.map_or_else(|| recipe.alignment(&pairs), Ok)?;
    let mut model = describe(modes, language_model, recipe.phrase_table(&pairs, &alignment)?);
    if modes.uses(Mode::Raw) {
        let slot = recipe.store.slot("truecaser", &[fingerprint(&truecaser)]);
        slot.save(&truecaser)?;
        model.truecaser = Some(slot.0);
    }
    model.write_without_weights(dir)?;
    recipe.store.sweep()?;
    Ok(model)
}

/// The truecaser, the two sides of the corpus, and all target text.
fn number_words(text: TrainingText) -> (Truecaser, [Sentences; 2], Sentences) {
    let lines = Side::BOTH.map(|side| text.pairs(side));
    let truecaser = Truecaser::learn(text.modes, [&lines[0], &lines[1]]);
    let pairs = Side::BOTH.map(|side| Sentences::new(&lines[side as usize], &truecaser, side));
    let mut target_text = pairs[1].clone();
    target_text.append(Sentences::new(&text.unpaired(), &truecaser, Side::Target));
    (truecaser, pairs, target_text)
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
        self.stage("word alignment", &slot, true, || Ok(align(pairs, iterations)))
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
        if let Some(earlier) = may_reuse.then(|| slot.load()).flatten() {
            self.observer.notify(&Event::Notice(&format!("reused the {name}, whose inputs are unchanged")));
            return Ok(earlier);
        }
        stage(self.observer, name, None, || make().and_then(|result| slot.save(&result).map(|()| result)))
    }
}
