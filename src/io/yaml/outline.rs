//! Finds the line of every key in a YAML text.
//!
//! `serde_yaml` tells no positions, but it lends out each key as a slice of the text, which shows where it is.

use std::fmt;

use indexmap::IndexMap;
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::merge::MERGE_KEY;

/// The shape of a value, with its line.
#[derive(Default)]
pub(super) struct Outline {
    /// The line of the value's key. An item of a list has the line of the list's key.
    pub line: usize,
    /// The entries of a mapping, merged ones included, or the items of a list under their indices.
    children: IndexMap<String, Outline>,
}

impl Outline {
    /// Outlines a document. The outline ends early at what cannot be followed, such as a key with an escape.
    pub fn of(text: &str) -> Self {
        let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let mut root = Self { line: 1, ..Self::default() };
        let builder = Builder { text, line_ends: &line_ends, outline: &mut root };
        _ = builder.deserialize(serde_yaml::Deserializer::from_str(text));
        root
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.children.get(key)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        self.children.iter().map(|(key, child)| (key.as_str(), child))
    }

    /// Follows `keys` as far as they lead.
    pub fn nearest(&self, keys: &[String]) -> &Self {
        let Some((first, rest)) = keys.split_first() else { return self };
        self.get(first).map_or(self, |child| child.nearest(rest))
    }

    /// Finds, at any depth, the first value of `key` whose line passes the test.
    pub fn find(&self, key: &str, is_line: &dyn Fn(usize) -> bool) -> Option<&Self> {
        let here = self.get(key).filter(|child| is_line(child.line));
        here.or_else(|| self.children.values().find_map(|child| child.find(key, is_line)))
    }
}

/// Fills in the children of an outline.
struct Builder<'a> {
    text: &'a str,
    /// The offset of each LF in the text.
    line_ends: &'a [usize],
    outline: &'a mut Outline,
}

impl Builder<'_> {
    /// Adds the child `key`, and returns its builder.
    fn child(&mut self, key: String, line: usize) -> Builder<'_> {
        let outline = self.outline.children.entry(key).or_default();
        *outline = Outline { line, ..Outline::default() };
        Builder { text: self.text, line_ends: self.line_ends, outline }
    }

    /// Takes the entries that a merge key brings, which are those of one mapping or of a list of them.
    fn merge(&mut self) {
        let Some(merged) = self.outline.children.shift_remove(MERGE_KEY) else { return };
        let is_list = merged.get("0").is_some();
        let sources = if is_list { merged.children.into_values().collect() } else { vec![merged] };
        for (key, child) in sources.into_iter().flat_map(|source| source.children) {
            self.outline.children.entry(key).or_insert(child);
        }
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

/// Defines the methods that accept a scalar, which has no children.
macro_rules! accept {
    ($($method:ident($($kind:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $kind)?) -> Result<(), E> {
            Ok(())
        })*
    };
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    accept!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        let line = self.outline.line;
        while items.next_element_seed(self.child(self.outline.children.len().to_string(), line))?.is_some() {}
        // The last child was made for an item that did not come.
        self.outline.children.pop();
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<(), A::Error> {
        while let Some(key) = entries.next_key::<&str>()? {
            let offset = key.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
            let line = 1 + self.line_ends.partition_point(|&end| end < offset);
            entries.next_value_seed(self.child(key.to_owned(), line))?;
        }
        self.merge();
        Ok(())
    }
}
