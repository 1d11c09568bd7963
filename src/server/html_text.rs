//! Finds the stretches of an HTML text that are to be translated.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// A comment, a script, a style sheet, a declaration or a tag. A tag's attributes may hold `>` within quotes.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?isx) <!--.*?--> | <script\b.*?</script\s*> | <style\b.*?</style\s*> | <[!?][^>]*>
        | <(?<end>/)? (?<name>[a-z][^\s/>]*) (?<attributes>(?:"[^"]*"|'[^']*'|[^'">])*) >"#;
    Regex::new(pattern).expect("the pattern is valid")
});
static TRANSLATE_NO: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i)\stranslate\s*=\s*["']?no\b"#).expect("the pattern is valid"));

/// The elements whose text is not prose.
const NOT_PROSE: [&str; 4] = ["code", "kbd", "pre", "samp"];
/// The elements that have no end tag.
const VOID: [&str; 13] =
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"];

/// An element that is left as it is, and how many of its name are open.
struct Untranslated {
    name: String,
    depth: usize,
}

/// The ranges of bytes between tags, outside of code and of elements with `translate="no"`.
pub fn prose_ranges(html: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut untranslated: Option<Untranslated> = None;
    let mut start = 0;
    for markup in MARKUP.captures_iter(html) {
        if untranslated.is_none() {
            ranges.push(start..markup.get_match().start());
        }
        start = markup.get_match().end();

        let Some(name) = markup.name("name") else { continue };
        let name = name.as_str().to_ascii_lowercase();
        let is_end = markup.name("end").is_some();
        if VOID.contains(&name.as_str()) || markup["attributes"].ends_with('/') {
            continue;
        }
        if let Some(open) = &mut untranslated {
            if open.name == name {
                open.depth = if is_end { open.depth - 1 } else { open.depth + 1 };
            }
            untranslated.take_if(|open| open.depth == 0);
        } else if !is_end
            && (NOT_PROSE.contains(&name.as_str()) || TRANSLATE_NO.is_match(&markup["attributes"]))
        {
            untranslated = Some(Untranslated { name, depth: 1 });
        }
    }
    if untranslated.is_none() {
        ranges.push(start..html.len());
    }
    ranges
}
