//! The order of the standard stages, and the points at which the parts join in.

use std::path::Path;

use rayon::prelude::*;

use super::align::{Aligner, Alignment};
use super::context::{AlignedText, NumberedText};
use super::corpus::Sentences;
use super::export;
use super::outline::outline;
use super::part::{Switches, Training};
use super::phrases::{Extraction, ScoredPairs};
use super::selection::TrainingText;
use super::settings::Settings;
use super::stages::Stages;
use crate::error::Result;
use crate::io::create_dir;
use crate::model::{Description, FeatureSpec};
use crate::records::{Event, Observer, stage};
use crate::storage::{Store, hash_stored, hash_value};
use crate::text::{Mode, Pipeline};

/// Trains a model into the directory `dir`. Stages that an earlier run left there are reused, if their
/// inputs and settings are the same.
pub fn train(
    mut text: TrainingText,
    settings: &Settings,
    dir: &Path,
    observer: &dyn Observer,
) -> Result<Description> {
    let modes = text.modes;
    let tags = text.tags.take();
    let mut parts = settings.parts(modes);
    parts.sort_by_key(|part| part.0.training_order);
    let mut stages = Stages {
        model: outline(settings, modes),
        observer,
        part_names: parts.iter().map(|part| part.name()).collect(),
        lm_order: settings.lm_order(modes),
        export_dir: settings.export_moses.as_deref(),
        store: Store::open(dir)?,
        files: Vec::new(),
    };
    if let Some(export_dir) = stages.export_dir {
        create_dir(export_dir)?;
    }
    for notice in text.notices() {
        observer.notify(&Event::Notice(&notice));
    }

    let Numbering { pipeline, mut text, word_lists } =
        stage(observer, "number words", None, || Numbering::new(text));
    if let Some(truecaser) = pipeline.truecaser() {
        let slot = stages.slot("truecaser", &[hash_stored(truecaser)]);
        slot.save_table(truecaser)?;
        stages.model.truecaser = Some(slot.path);
    }
    if let Some(conventions) = pipeline.convention_table() {
        let slot = stages.slot("conventions", &[hash_stored(&conventions)]);
        slot.save_table(&conventions)?;
        stages.model.conventions = Some(slot.path);
    }
    drop(pipeline);
    stages.language_model(&text.target_text)?;
    let mut switches = Switches::default();
    for part in &parts {
        match part.0.training {
            Training::Switch(switch_on) => switch_on(&mut switches),
            Training::BeforeAlignment(train_part) => train_part(&mut text, &mut stages)?,
            Training::AfterAlignment(_) => {}
        }
    }
    for word_list in &word_lists {
        stages.language_model(word_list)?;
    }

    let aligner = Aligner { iterations: settings.alignment_iterations, hmm: switches.hmm };
    let alignment = match text.given_alignment.take() {
        Some(alignment) => alignment,
        None => word_alignment(&text.pairs, aligner, &mut stages)?,
    };
    let text = AlignedText::new(&text, &alignment, tags);
    let extraction = Extraction {
        max_length: settings.max_phrase_length,
        smoothing: switches.smoothing,
        // One of the several characters that make a word is no translation of that word.
        every_word: switches.smoothing && (modes.source != Mode::Characters || modes.is_spelling()),
    };
    phrase_table(&text, extraction, &mut stages)?;
    for part in &parts {
        if let Training::AfterAlignment(train_part) = part.0.training {
            train_part(&text, &mut stages)?;
        }
    }

    stages.model.write_without_weights(dir)?;
    stages.remove_stale_files()?;
    Ok(stages.model)
}

/// The result of learning how to read the text, and of numbering its words.
struct Numbering {
    pipeline: Pipeline,
    text: NumberedText,
    word_lists: Vec<Sentences>,
}

impl Numbering {
    fn new(text: TrainingText) -> Self {
        let pairs = text.written_pairs();
        let pipeline = Pipeline::learn(text.tokenizer.clone(), &pairs);
        let (source_lines, target_lines): (Vec<_>, Vec<_>) =
            pairs.par_iter().map(|&pair| pipeline.read_pair(pair)).unzip();
        let source = Sentences::new(&source_lines);
        let target = Sentences::new(&target_lines);
        let number_unpaired = |lines: Vec<&str>| {
            Sentences::new(&lines.par_iter().map(|line| pipeline.read_unpaired(line)).collect::<Vec<_>>())
        };
        let mut target_text = target.clone();
        target_text.append(number_unpaired(text.unpaired()));
        let word_lists = text
            .word_lists
            .iter()
            .map(|list| number_unpaired(list.iter().map(String::as_str).collect()))
            .collect();
        let text = NumberedText { pairs: [source, target], target_text, given_alignment: text.alignment() };
        Self { pipeline, text, word_lists }
    }
}

fn word_alignment(pairs: &[Sentences; 2], aligner: Aligner, stages: &mut Stages) -> Result<Alignment> {
    let [source, target] = pairs;
    let inputs = [hash_stored(source), hash_stored(target), hash_value(&aligner)];
    Ok(stages.run("word-alignment", &inputs, |observer| aligner.align(pairs, observer))?.table)
}

fn phrase_table(text: &AlignedText, extraction: Extraction, stages: &mut Stages) -> Result<()> {
    let export_dir = stages.export_dir;
    stages.feature_table(FeatureSpec::PHRASE_TABLE, &[text.corpus_key, hash_value(&extraction)], |observer| {
        let pairs = ScoredPairs::new(&text.corpus, extraction, observer)?;
        observer.check_cancelled()?;
        if let Some(dir) = export_dir {
            export::write_tables(dir, &pairs)?;
        }
        Ok(pairs.into_table())
    })
}
