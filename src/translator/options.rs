//! Which model, weights and search a caller asks for.

use std::path::{Path, PathBuf};

use super::glossary::Glossary;
use super::learned_file::{LearnedPair, learned_pairs};
use super::mbr::{MbrOptions, MinimumRisk};
use crate::error::{Error, Place, Result};
use crate::features;
use crate::model::{Description, FeatureSpec, NamedWeights, Rescorer, Weights};
use crate::search::{ConfidenceModel, MAX_BEAM};
use crate::text::Tokenizer;

/// Changes to a model as it is opened. The default changes nothing.
#[derive(Clone, Debug, Default)]
pub struct TranslatorOptions {
    /// Features to add to the model's own.
    pub features: Vec<FeatureSpec>,
    /// A program's own scorers. Each stands for the model's scorer of its name, or else is a new feature.
    pub scorers: Vec<Rescorer>,
    /// Whether to start from the plain noisy channel: the language model and p(f|e) at 1, other weights at 0.
    pub noisy_channel: bool,
    /// A weights file, whose weights replace the model's.
    pub weights_file: Option<PathBuf>,
    /// Single weights, which are set last. [`NamedWeights::parse`] reads one from text such as `LM0=0.7`.
    pub weights: Vec<NamedWeights>,
    /// The number of hypotheses kept per stack. The default is the model's, or 100.
    pub beam: Option<usize>,
    /// The longest jump between phrases: 0 is monotone, and -1 sets no limit. The default is the model's.
    pub distortion_limit: Option<i64>,
    /// The number of translations per source phrase, where 0 means all. The default is the model's.
    pub table_limit: Option<usize>,
    /// If it is given, translations are chosen by minimum Bayes risk instead of by model score.
    pub mbr: Option<MbrOptions>,
    /// Regular expressions whose matches come out unchanged, beside those that the model was trained with.
    pub protect: Vec<String>,
    /// A TSV or CSV file of terms, each of which gets a translation that is listed beside it.
    pub glossary: Option<PathBuf>,
    /// Whether each word gets a confidence. That takes a slower search, which keeps the whole lattice.
    pub confidence: bool,
}

/// A translator whose description and weights have been read, but whose tables are not loaded yet.
///
/// Loading can take long, so a workflow makes its other checks between the two steps.
pub(crate) struct Plan {
    pub description: Description,
    pub weights: Weights,
    pub beam: Option<usize>,
    pub minimum_risk: Option<MinimumRisk>,
    pub glossary: Glossary,
    pub learned: Vec<LearnedPair>,
    pub confidence: Option<ConfidenceModel>,
}

impl Plan {
    pub fn read(model: &Path, options: &TranslatorOptions) -> Result<Self> {
        if options.beam.is_some_and(|beam| !(1..=MAX_BEAM).contains(&beam)) {
            return Err(Error::Refused(format!("the beam must be from 1 to {MAX_BEAM}")));
        }
        let mut description = Description::read(model)?;
        description.features.extend_from_slice(&options.features);
        add_scorers(&mut description.features, options)?;
        Tokenizer::check_patterns(description.text, &options.protect)
            .map_err(|cause| Place::named("--protect").error(cause))?;
        description.protect.extend_from_slice(&options.protect);
        description.set_limits(options.distortion_limit, options.table_limit);

        let mut weights = features::weights(&description)?;
        if options.noisy_channel {
            weights = features::noisy_channel(&description, &weights)?;
        }
        if let Some(path) = &options.weights_file {
            weights.assign(&NamedWeights::read(path)?)?;
        }
        weights.assign(&options.weights)?;

        let minimum_risk = MinimumRisk::new(options.mbr.as_ref())?;
        let confidence = if options.confidence { Some(ConfidenceModel::read(model)?) } else { None };
        let glossary = match &options.glossary {
            Some(path) => Glossary::read(path)?,
            None => Glossary::default(),
        };
        Ok(Self {
            glossary,
            learned: learned_pairs(model)?,
            description,
            weights,
            beam: options.beam,
            minimum_risk,
            confidence,
        })
    }
}

/// Gives the program's scorers to a model, and refuses code that is missing or could not be used.
fn add_scorers(features: &mut Vec<FeatureSpec>, options: &TranslatorOptions) -> Result<()> {
    for rescorer in &options.scorers {
        if !FeatureSpec::attach_scorer(features, rescorer) {
            features.push(FeatureSpec::of_scorer(rescorer));
        }
    }
    features.iter().try_for_each(FeatureSpec::check_has_code)?;
    let Some(mbr) = &options.mbr else { return Ok(()) };
    if mbr.own_metric.is_some() || features.iter().any(|spec| spec.rescorer.is_some()) {
        let cause =
            "with a program's own metric or scorer, make k-best lists and give them to `minimum_risk`";
        return Err(Place::named("mbr").error(cause));
    }
    Ok(())
}
