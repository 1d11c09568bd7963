//! Options that several commands share.

mod additions;
mod corpus;
mod judge;
mod lattice;
mod mbr;
mod metric;
mod model;

use std::sync::Arc;

use crate::metrics::{self, Metric};
use crate::{Place, Result};
pub use additions::AdditionsArgs;
use clap::builder::{PossibleValue, PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
pub use corpus::CorpusOptions;
pub use judge::Judge;
pub use lattice::LatticeOptions;
pub use mbr::MbrOptions;
pub use metric::MetricSettingsArgs;
pub use model::ModelOptions;
use strum::{EnumMessage, VariantArray};

/// Parses the name of one of an enum's variants. Their doc comments become the help.
pub fn choice<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + EnumMessage + std::str::FromStr<Err = strum::ParseError> + Clone + Send + Sync,
{
    let possible = T::VARIANTS.iter().map(|variant| {
        PossibleValue::new(variant.get_serializations()[0])
            .help(variant.get_documentation().unwrap_or_default())
    });
    PossibleValuesParser::new(possible).try_map(|name| name.parse::<T>())
}

pub fn up_to(most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most as u64)
}

/// A metric that `--metric` names.
pub fn metric_named(name: &str, options: &metrics::Options) -> Result<Arc<dyn Metric>> {
    metrics::by_name(name, options).map_err(|cause| Place::named("--metric").error(cause))
}
