use crate::metrics::Tokenizer;
use crate::workflows::ListMetric;

/// How the entries of lists are scored.
#[derive(clap::Args)]
pub(in crate::cli) struct MetricArgs {
    /// The metric
    #[arg(long, value_name = "NAME", default_value_t = ListMetric::default().name)]
    metric: String,
    /// How the metric splits text
    #[arg(long, value_name = "NAME", default_value_t = ListMetric::default().tokenizer)]
    tokenize: Tokenizer,
}

impl From<MetricArgs> for ListMetric {
    fn from(args: MetricArgs) -> Self {
        Self { name: args.metric, tokenizer: args.tokenize, own: None }
    }
}
