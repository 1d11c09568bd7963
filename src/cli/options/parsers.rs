//! Parsers for the values of options.

use std::str::FromStr;

use clap::builder::{PossibleValue, PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use strum::{EnumMessage, VariantArray};

/// Parses the name of one of an enum's variants. Their doc comments become the help.
pub fn choice<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + EnumMessage + FromStr<Err = strum::ParseError> + Clone + Send + Sync,
{
    let possible = T::VARIANTS.iter().map(|variant| {
        PossibleValue::new(variant.get_serializations()[0])
            .help(variant.get_documentation().unwrap_or_default())
    });
    PossibleValuesParser::new(possible).try_map(|name| name.parse::<T>())
}

/// Parses a whole number from 1 to `most`.
pub fn up_to(most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most as u64)
}
