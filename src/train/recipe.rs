//! Which stages run, on what, and which of them can be skipped.

use std::path::{Path, PathBuf};

use super::store::Store;
use super::{
    AlignedCorpus, Aligner, Alignment, Extraction, Part, ScoredPairs, Sentences, Settings, TrainingText,
    align, export, kneser_ney, outline,
};
use crate::error::Result;
use crate::io::create_dir;
use crate::model::{Description, FeatureSpec, LanguageModel};
use crate::parts::classes::table::WordClasses;
use crate::parts::{
    classes::training as classes, memory::training as memory, network::training as network,
    operations::training as operations, rules::training as rules, word_forms::training as forms,
};
use crate::records::{Event, Observer, stage};
use crate::storage::{Stored, digest, fingerprint};
use crate::text::{Mode, Modes, Side, Truecaser};

const CLASSES: usize = 200;

struct Trainer<'a> {
    settings: &'a Settings,
    store: Store<'a>,
    observer: &'a dyn Observer,
    /// Each stage fills in the path of its table.
    model: Description,
}

/// The corpus as numbers.
struct Numbered {
    truecaser: Truecaser,
    pairs: [Sentences; 2],
    /// All target text, paired or not.
    target_text: Sentences,
    word_lists: Vec<Sentences>,
}

/// Trains a model into the directory `dir`. Stages that an earlier run left there are reused, if their
/// inputs and settings are the same.
pub fn train(
    mut text: TrainingText,
    settings: &Settings,
    dir: &Path,
    observer: &dyn Observer,
) -> Result<Description> {
    let (modes, mut given, tags) = (text.modes, text.alignment(), text.tags.take());
    let mut trainer =
        Trainer { settings, store: Store::open(dir)?, observer, model: outline(settings, modes) };
    settings.export_moses.as_deref().map(create_dir).transpose()?;
    text.notices().for_each(|notice| observer.notify(&Event::Notice(&notice)));

    let Numbered { truecaser, mut pairs, mut target_text, word_lists } =
        stage(observer, "number words", None, || Numbered::new(text, modes));
    if modes.uses(Mode::Raw) {
        let slot = trainer.store.slot("truecaser", &[fingerprint(&truecaser)]);
        slot.save(&truecaser)?;
        trainer.model.truecaser = Some(slot.0);
    }
    trainer.language_model(&target_text)?;
    trainer.word_forms(&mut pairs)?;
    if trainer.uses(Part::Memory) {
        trainer.table(crate::parts::memory::KIND, &pairs.each_ref().map(fingerprint), || {
            Ok(memory::learn(&pairs))
        })?;
        memory::drop_repeats(&mut pairs, given.as_mut());
        target_text = pairs[1].clone();
        trainer.language_model(&target_text)?;
    }
    word_lists.iter().try_for_each(|list| trainer.language_model(list))?;
    let alignment = given.map_or_else(|| trainer.alignment(&pairs), Ok)?;
    let corpus = AlignedCorpus::new(&pairs, &alignment);
    let key = digest(&[fingerprint(&pairs[0]), fingerprint(&pairs[1]), fingerprint(&alignment)]);
    trainer.phrase_table(&corpus, key)?;
    if trainer.uses(Part::Operations) {
        trainer.table(crate::parts::operations::KIND, &[key], || Ok(operations::learn(&corpus)))?;
    }
    trainer.over_classes(&corpus, key, &target_text)?;
    if trainer.uses(Part::Rules) {
        trainer
            .table(crate::parts::rules::KIND, &[key, digest(&tags)], || Ok(rules::learn(&corpus, tags)))?;
    }

    trainer.model.write_without_weights(dir)?;
    trainer.store.sweep()?;
    Ok(trainer.model)
}

impl Numbered {
    fn new(text: TrainingText, modes: Modes) -> Self {
        let lines = Side::BOTH.map(|side| text.pairs(side));
        let truecaser = Truecaser::learn(modes, [&lines[0], &lines[1]]);
        let pairs = Side::BOTH.map(|side| Sentences::new(&lines[side as usize], &truecaser, side));
        let mut target_text = pairs[1].clone();
        target_text.append(Sentences::new(&text.unpaired(), &truecaser, Side::Target));
        let word_lists =
            text.word_lists.iter().map(|list| Sentences::new(list, &truecaser, Side::Target)).collect();
        Self { truecaser, pairs, target_text, word_lists }
    }
}

impl Trainer<'_> {
    fn language_model(&mut self, text: &Sentences) -> Result<()> {
        let (order, export) =
            (self.settings.lm_order(self.model.text), self.settings.export_moses.as_deref());
        self.table(FeatureSpec::LANGUAGE_MODEL, &[fingerprint(text), order as u64], || {
            let grams = kneser_ney::estimate(text, order);
            export.map(|dir| export::write_language_model(dir, &grams)).transpose()?;
            Ok(LanguageModel::new(&grams))
        })
    }

    /// Also splits the compounds of the corpus.
    fn word_forms(&mut self, pairs: &mut [Sentences; 2]) -> Result<()> {
        let wanted = [Part::Compounds, Part::Inflections].map(|part| self.uses(part));
        if wanted.contains(&true) {
            let inputs = [fingerprint(&pairs[0]), fingerprint(&pairs[1]), digest(&wanted)];
            let (forms, path) = self.stage("word-forms", &inputs, || Ok(forms::learn(pairs, wanted)))?;
            (pairs[0], self.model.word_forms) = (forms::rewrite(&pairs[0], &forms), Some(path));
        }
        Ok(())
    }

    fn alignment(&mut self, pairs: &[Sentences; 2]) -> Result<Alignment> {
        let aligner = Aligner { iterations: self.settings.alignment_iterations, hmm: self.uses(Part::Hmm) };
        let inputs = [fingerprint(&pairs[0]), fingerprint(&pairs[1]), digest(&aligner)];
        Ok(self.stage("word-alignment", &inputs, || Ok(align(pairs, aligner)))?.0)
    }

    fn phrase_table(&mut self, corpus: &AlignedCorpus, key: u64) -> Result<()> {
        let (modes, smoothing) = (self.model.text, self.uses(Part::Smoothing));
        // One character of several that make a word is no translation of that word.
        let every_word = smoothing && (modes.source != Mode::Characters || modes.is_spelling());
        let extraction = Extraction { longest: self.settings.max_phrase_length, smoothing, every_word };
        let export = self.settings.export_moses.as_deref();
        self.table(FeatureSpec::PHRASE_TABLE, &[key, digest(&extraction)], || {
            let scored = ScoredPairs::new(corpus, extraction)?;
            export.map(|dir| export::write_tables(dir, &scored)).transpose()?;
            Ok(scored.into_table())
        })
    }

    /// The parts that build on word classes.
    fn over_classes(&mut self, corpus: &AlignedCorpus, key: u64, target_text: &Sentences) -> Result<()> {
        if !self.uses(Part::Classes) && !self.uses(Part::Network) {
            return Ok(());
        }
        let (source_text, text_key) = (&corpus.sides[0], fingerprint(target_text));
        let ((source, target), _): ((WordClasses, WordClasses), _) =
            self.stage("word-classes", &[fingerprint(source_text), text_key], || {
                Ok(rayon::join(
                    || classes::cluster(source_text, CLASSES),
                    || classes::cluster(target_text, CLASSES),
                ))
            })?;
        if self.uses(Part::Classes) {
            self.table(crate::parts::classes::KIND, &[text_key], || {
                Ok(classes::language_model(target_text, &target))
            })?;
        }
        if self.uses(Part::Network) {
            self.table(crate::parts::network::KIND, &[key, text_key], || {
                Ok(network::learn(corpus, [&source, &target]))
            })?;
        }
        Ok(())
    }

    fn uses(&self, part: Part) -> bool {
        self.settings.uses(part, self.model.text)
    }

    /// A stage that makes the table of the next feature of this kind.
    fn table<T: Stored>(
        &mut self,
        kind: &str,
        inputs: &[u64],
        make: impl FnOnce() -> Result<T>,
    ) -> Result<()> {
        let (_, path) = self.stage(kind, inputs, make)?;
        let is_next = |spec: &&mut FeatureSpec| spec.kind == kind && spec.path == Some(PathBuf::new());
        self.model
            .features
            .iter_mut()
            .find(is_next)
            .into_iter()
            .for_each(|spec| spec.path = Some(path.clone()));
        Ok(())
    }

    fn stage<T: Stored>(
        &mut self,
        name: &str,
        inputs: &[u64],
        make: impl FnOnce() -> Result<T>,
    ) -> Result<(T, PathBuf)> {
        let slot = self.store.slot(name, inputs);
        // An export needs counts that the stored tables have lost.
        let is_exported = self.settings.export_moses.is_some()
            && [FeatureSpec::LANGUAGE_MODEL, FeatureSpec::PHRASE_TABLE].contains(&name);
        let name = name.replace('-', " ");
        if let Some(earlier) = (!is_exported).then(|| slot.load()).flatten() {
            self.observer.notify(&Event::Notice(&format!("reused the {name}, whose inputs are unchanged")));
            return Ok((earlier, slot.0));
        }
        let made = stage(self.observer, &name, None, || make().and_then(|it| slot.save(&it).map(|()| it)))?;
        Ok((made, slot.0))
    }
}
