//! Reads a compound as its parts, and an unseen word as its nearest known form.
//!
//! These two parts share one stage and one table, [`WordForms`](crate::text::WordForms). They add no feature,
//! because they change the source text before the search sees it.

mod training;

use self::training::GuessKinds;
use crate::error::Result;
use crate::storage::{hash_stored, hash_value};
use crate::text::Mode;
use crate::train::{NumberedText, PartDefinition, Situation, Stages, Training};

pub(super) const COMPOUNDS: PartDefinition = PartDefinition {
    conflict: |situation| conflict_with_characters(situation).or(situation.conflict_with_given_alignment()),
    ..PartDefinition::new(
        "compounds",
        "Compounds are split into known words",
        Training::BeforeAlignment(train),
    )
};

pub(super) const INFLECTIONS: PartDefinition = PartDefinition {
    conflict: conflict_with_characters,
    ..PartDefinition::new(
        "inflections",
        "An unseen word is read as its nearest known form",
        Training::BeforeAlignment(train),
    )
};

fn conflict_with_characters(situation: &Situation) -> Option<&'static str> {
    situation.modes.uses(Mode::Characters).then_some("it needs words on both sides, not characters")
}

/// Learns the word forms, and splits the compounds of the corpus.
fn train(text: &mut NumberedText, stages: &mut Stages) -> Result<()> {
    // Whichever of the two parts comes first trains both.
    if stages.model.word_forms.is_some() {
        return Ok(());
    }
    let kinds =
        GuessKinds { compounds: stages.uses(COMPOUNDS.name), inflections: stages.uses(INFLECTIONS.name) };
    let [source, target] = &text.pairs;
    let inputs =
        [hash_stored(source), hash_stored(target), hash_value(&[kinds.compounds, kinds.inflections])];
    let output =
        stages.run("word-forms", &inputs, |observer| training::learn(&text.pairs, kinds, observer))?;
    text.pairs[0] = training::rewrite(source, &output.table);
    stages.model.word_forms = Some(output.path);
    Ok(())
}
