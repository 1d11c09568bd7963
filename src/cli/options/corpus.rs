use std::path::PathBuf;

/// The options of every command that takes a parallel corpus.
#[derive(clap::Args)]
#[group(id = "corpus")]
pub struct CorpusArgs {
    /// Source sentences, one per line, plain or compressed
    #[arg(long, value_name = "F", requires = "target")]
    pub source: Option<PathBuf>,
    /// Their translations
    #[arg(long, value_name = "F", requires = "source")]
    pub target: Option<PathBuf>,
    /// In place of those two, one file with both: TSV, CSV, TMX or a lexicon like CMUdict
    #[arg(long, value_name = "F", conflicts_with_all = ["source", "target"])]
    pub tsv: Option<PathBuf>,
    /// That file's two columns, by heading or by number from 1 [default: recognised]
    #[arg(long, value_name = "SOURCE,TARGET", value_delimiter = ',', requires = "tsv")]
    pub columns: Vec<String>,
    /// That file's two languages, as in de,en [default: recognised]
    #[arg(
        long,
        value_name = "SOURCE,TARGET",
        value_delimiter = ',',
        requires = "tsv",
        conflicts_with = "columns"
    )]
    pub languages: Vec<String>,
}
