use std::path::PathBuf;

/// The options of every command that takes a parallel corpus.
#[derive(clap::Args)]
#[group(id = "corpus")]
pub struct CorpusArgs {
    /// Source sentences, one per line, plain or gzipped
    #[arg(long, value_name = "F", requires = "target")]
    pub source: Option<PathBuf>,
    /// Their translations
    #[arg(long, value_name = "F", requires = "source")]
    pub target: Option<PathBuf>,
    /// In place of those two, one file with a tab between source and target
    #[arg(long, value_name = "F", conflicts_with_all = ["source", "target"])]
    pub tsv: Option<PathBuf>,
}
