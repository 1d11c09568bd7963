//! Follows YAML's merge keys, with which a mapping takes over the entries of others: `<<: *defaults`.
//!
//! `serde_yaml`'s own function changes the order of keys, and does not follow a merge inside a merged mapping.

use std::mem;

use serde_yaml::Value;

pub(super) const MERGE_KEY: &str = "<<";

/// Replaces each merge key by the entries that it brings, and returns whether there was any.
///
/// A mapping's own entries win over merged ones, and an earlier merged mapping wins over a later one.
pub(super) fn apply_merge_keys(value: &mut Value) -> Result<bool, &'static str> {
    let mut has_merged = false;
    match value {
        Value::Sequence(items) => {
            for item in items {
                has_merged |= apply_merge_keys(item)?;
            }
        }
        Value::Mapping(mapping) => {
            for (key, mut inner) in mem::take(mapping) {
                has_merged |= apply_merge_keys(&mut inner)?;
                if key != MERGE_KEY {
                    // All our keys are names, also those that look like numbers.
                    mapping.insert(
                        if let Value::Number(number) = key { number.to_string().into() } else { key },
                        inner,
                    );
                    continue;
                }
                has_merged = true;
                let sources = if let Value::Sequence(sources) = inner { sources } else { vec![inner] };
                for source in sources {
                    let Value::Mapping(entries) = source else {
                        return Err("`<<` takes a mapping or a list of mappings");
                    };
                    for (key, merged) in entries {
                        mapping.entry(key).or_insert(merged);
                    }
                }
            }
        }
        _ => {}
    }
    Ok(has_merged)
}
