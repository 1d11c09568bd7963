//! A language model over the classes of the target words.

mod feature;
mod table;

use std::path::PathBuf;

use self::table::ClassModel;
use crate::error::Result;
use crate::model::{FeatureSpec, LanguageModel};
use crate::storage::hash_stored;
use crate::train::{AlignedText, PartDefinition, Stages, Training, kneser_ney};

/// There are few classes, so a long context is affordable (Wuebker et al. 2013).
const ORDER: usize = 7;

pub(super) const PART: PartDefinition = PartDefinition {
    add_features: |model| model.features.push(FeatureSpec::new(feature::KIND, Some(PathBuf::new()))),
    ..PartDefinition::new(
        "classes",
        "A long language model over word classes",
        Training::AfterAlignment(train),
    )
};

fn train(text: &AlignedText, stages: &mut Stages) -> Result<()> {
    let [_, classes] = text.word_classes(stages)?;
    stages.feature_table(feature::KIND, &[hash_stored(text.target_text)], |_| {
        let ngrams = kneser_ney::estimate(&classes.replace_words(text.target_text), ORDER);
        Ok(ClassModel { classes: classes.clone(), lm: LanguageModel::new(&ngrams) })
    })
}
