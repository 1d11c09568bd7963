use std::path::PathBuf;

use crate::features::SurfaceFeature;
use crate::tune::AddedFeatures;

use super::parsers::choice;

/// The options that add features to k-best lists.
#[derive(clap::Args)]
#[command(next_help_heading = "Added features", about = None, long_about = None)]
pub(in crate::cli) struct AdditionsArgs {
    /// The source sentences, which length-ratio and cooccurring-words need
    #[arg(long, value_name = "F")]
    source: Option<PathBuf>,
    /// Surface features; those that the weights name are on anyway
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = choice::<SurfaceFeature>())]
    features: Vec<SurfaceFeature>,
    /// A file of words; the feature is whether a candidate has any of them
    #[arg(long, value_name = "F")]
    word_list: Vec<PathBuf>,
    /// A language model in ARPA format: AddedLM0, AddedLM1, ...
    #[arg(long, value_name = "F")]
    lm: Vec<PathBuf>,
    /// Outside scores, a line of numbers for each line of the lists: Scores0, Scores1, ...
    #[arg(long, value_name = "F")]
    scores: Vec<PathBuf>,
}

impl From<AdditionsArgs> for AddedFeatures {
    fn from(args: AdditionsArgs) -> Self {
        Self {
            source: args.source,
            features: args.features,
            word_list: args.word_list,
            lm: args.lm,
            scores: args.scores,
        }
    }
}
