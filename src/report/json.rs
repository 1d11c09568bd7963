//! The JSON that is embedded in a page.

use serde::Serialize;

/// Writes JSON with every `<` escaped, so that no text in it can end the script element that holds it.
pub(super) fn script_json(data: &impl Serialize) -> String {
    serde_json::to_string(data).unwrap_or_default().replace('<', "\\u003c")
}
