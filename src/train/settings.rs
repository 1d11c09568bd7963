//! The settings of training, their checks, and the parts that follow from them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::corpus_files::{ColumnNames, TWO_FORMS, names_or_numbers};
use super::part::{Part, Recipe, Situation};
use crate::error::{Place, Result};
use crate::io::yaml;
use crate::model::NGrams;
use crate::text::{Mode, Modes, Tokenizer};

/// The most tokens that a side of a pair can be allowed.
const MAX_SENTENCE_LENGTH: usize = 1000;

/// What to train on, and how: the `model.train` section of an experiment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Source sentences, one per line.
    pub source: Option<PathBuf>,
    /// Their translations.
    pub target: Option<PathBuf>,
    /// In place of those two, one file with both: TSV, CSV, TMX or a lexicon in the form of CMUdict.
    pub tsv: Option<PathBuf>,
    /// That file's source and target column, each by its heading or by its number, counted from 1.
    #[serde(deserialize_with = "names_or_numbers", skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    /// That file's source and target language.
    #[serde(deserialize_with = "names_or_numbers", skip_serializing_if = "Vec::is_empty")]
    pub languages: Vec<String>,
    /// Whether to train even if the two sides have slipped against each other.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub allow_slips: bool,
    /// More target text for the language model.
    #[serde(deserialize_with = "yaml::one_or_many")]
    pub monolingual: Vec<PathBuf>,
    /// Files of target words or text, each of which gets a language model of its own.
    #[serde(deserialize_with = "yaml::one_or_many")]
    pub word_lists: Vec<PathBuf>,
    /// Regular expressions whose matches come out unchanged, as placeholders and addresses do anyway.
    #[serde(deserialize_with = "yaml::one_or_many", skip_serializing_if = "Vec::is_empty")]
    pub protect: Vec<String>,
    /// The parts to start from. The default is `full`, or `standard` for an export to Moses.
    pub recipe: Option<Recipe>,
    /// Parts to add to the recipe.
    #[serde(deserialize_with = "yaml::one_or_many")]
    pub with: Vec<Part>,
    /// Parts to leave out of it.
    #[serde(deserialize_with = "yaml::one_or_many")]
    pub without: Vec<Part>,
    /// Lines of a source word, a tab and its tag. Reordering rules are then learned over these tags.
    pub tags: Option<PathBuf>,
    /// A line of `source-target` positions for each pair, in place of our own word alignment.
    pub alignment: Option<PathBuf>,
    /// The rounds of EM in each direction.
    pub alignment_iterations: usize,
    /// The most tokens on either side of a phrase pair.
    pub max_phrase_length: usize,
    /// The longest n-gram of the language model. The default depends on the text mode.
    pub lm_order: Option<usize>,
    /// Pairs with more tokens on a side are skipped. The default depends on the text mode.
    pub max_sentence_length: Option<usize>,
    /// Pairs are skipped if one side is this many times longer than the other side suggests.
    pub max_length_ratio: f64,
    /// How many sources to hold out for a missing dev or test set. The default depends on the corpus.
    pub hold_out: Option<usize>,
    /// The seed that picks them. The default is the experiment's.
    pub hold_out_seed: Option<u64>,
    /// A directory that also gets the model in Moses' text formats.
    pub export_moses: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            source: None,
            target: None,
            tsv: None,
            columns: Vec::new(),
            languages: Vec::new(),
            allow_slips: false,
            monolingual: Vec::new(),
            word_lists: Vec::new(),
            protect: Vec::new(),
            recipe: None,
            with: Vec::new(),
            without: Vec::new(),
            tags: None,
            alignment: None,
            alignment_iterations: 4,
            max_phrase_length: 7,
            lm_order: None,
            max_sentence_length: None,
            max_length_ratio: 9.0,
            hold_out: None,
            hold_out_seed: None,
            export_moses: None,
        }
    }
}

impl Settings {
    /// Every path, so that it can be made relative to a configuration's folder.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let Self { source, target, tsv, tags, alignment, export_moses, monolingual, word_lists, .. } = self;
        let single = [source, target, tsv, tags, alignment, export_moses];
        single.into_iter().flatten().chain(monolingual).chain(word_lists)
    }

    /// The names that pick the source and the target out of the file `tsv`.
    pub fn column_names(&self) -> ColumnNames<'_> {
        ColumnNames { columns: &self.columns, languages: &self.languages, of_training: &[] }
    }

    /// Refuses what cannot work. `place_of` says where the user set a key.
    pub fn check(&self, modes: Modes, place_of: impl Fn(&str) -> Place) -> Result<()> {
        let check_range = |key: &str, value: Option<usize>, most: usize| match value {
            Some(value) if !(1..=most).contains(&value) => {
                Err(place_of(key).error(format!("{key} must be from 1 to {most}, not {value}")))
            }
            _ => Ok(()),
        };
        check_range("alignment_iterations", Some(self.alignment_iterations), 100)?;
        check_range("max_phrase_length", Some(self.max_phrase_length), 20)?;
        check_range("lm_order", self.lm_order, NGrams::MAX_ORDER)?;
        check_range("max_sentence_length", self.max_sentence_length, MAX_SENTENCE_LENGTH)?;
        if !matches!(
            (&self.source, &self.target, &self.tsv),
            (Some(_), Some(_), None) | (None, None, Some(_))
        ) {
            return Err(place_of("train").error(TWO_FORMS));
        }
        let key = if self.columns.is_empty() { "languages" } else { "columns" };
        self.column_names().validate(self.tsv.is_some()).map_err(|cause| place_of(key).error(cause))?;
        if !(1.0..).contains(&self.max_length_ratio) {
            return Err(place_of("max_length_ratio").error("max_length_ratio must be at least 1"));
        }
        Tokenizer::check_patterns(modes, &self.protect).map_err(|cause| place_of("protect").error(cause))?;
        if self.alignment.is_some() && modes.uses(Mode::Raw) {
            let cause =
                "an alignment counts tokens, so it cannot go with raw text; use the text mode `tokenized`";
            return Err(place_of("alignment").error(cause));
        }
        if let Some(part) = self.with.iter().find(|&&part| !self.uses(part, modes)) {
            let cause = (part.0.conflict)(&self.situation(modes)).unwrap_or("it is also named in `without`");
            return Err(place_of("with").error(format!("the part `{part}` cannot be added: {cause}")));
        }
        if self.export_moses.is_some() {
            self.check_export(modes, &place_of("export_moses"))?;
        }
        Ok(())
    }

    /// Refuses to export a model that Moses could not load.
    fn check_export(&self, modes: Modes, place: &Place) -> Result<()> {
        let unsuitable = self.parts(modes).into_iter().filter(|part| !part.0.suits_moses);
        let mut names: Vec<&str> = unsuitable.map(Part::name).collect();
        if !self.word_lists.is_empty() {
            names.push("word_lists");
        }
        if names.is_empty() {
            return Ok(());
        }
        let names = names.join(", ");
        Err(place.error(format!("Moses cannot load a model with {names}; use the standard recipe")))
    }

    /// Whether the model gets a part.
    pub fn uses(&self, part: Part, modes: Modes) -> bool {
        let situation = self.situation(modes);
        let is_wanted = (part.0.is_default)(&situation) || self.with.contains(&part);
        is_wanted && !self.without.contains(&part) && (part.0.conflict)(&situation).is_none()
    }

    /// All parts that the model gets.
    pub(super) fn parts(&self, modes: Modes) -> Vec<Part> {
        Part::VARIANTS.iter().copied().filter(|&part| self.uses(part, modes)).collect()
    }

    fn situation(&self, modes: Modes) -> Situation {
        let default_recipe = if self.export_moses.is_some() { Recipe::Standard } else { Recipe::Full };
        Situation {
            modes,
            recipe: self.recipe.unwrap_or(default_recipe),
            has_tags: self.tags.is_some(),
            has_alignment: self.alignment.is_some(),
        }
    }

    pub(super) fn lm_order(&self, modes: Modes) -> usize {
        self.lm_order.unwrap_or(if modes.target == Mode::Characters { 8 } else { 5 })
    }

    pub(super) fn max_sentence_length(&self, mode: Mode, has_word_pairs: bool) -> usize {
        self.max_sentence_length.unwrap_or(match mode {
            _ if has_word_pairs => MAX_SENTENCE_LENGTH,
            Mode::Characters => 300,
            _ => 100,
        })
    }
}
