use std::fmt;
use std::str::FromStr;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::error::unknown_name_message;

/// How the lines of one language become tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Ordinary sentences, which are normalised, tokenised and truecased.
    Raw,
    /// Tokens between spaces, which are taken as they are.
    #[default]
    Tokenized,
    /// Each character is a token.
    Characters,
}

/// One of the two languages. As a number it indexes any `[source, target]` pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The language that is translated.
    Source,
    /// The language that it is translated into.
    Target,
}

/// The modes of both languages, written `raw`, `characters,raw` or `{source: characters, target: raw}`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Modes {
    /// The mode of the input.
    pub source: Mode,
    /// The mode of the output and the references.
    pub target: Mode,
}

impl Mode {
    const ALL: [Self; 3] = [Self::Raw, Self::Tokenized, Self::Characters];

    /// The name by which users choose it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Raw => "raw",
            Self::Tokenized => "tokenized",
            Self::Characters => "characters",
        }
    }

    fn named(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|mode| mode.name() == name.trim());
        found.ok_or_else(|| unknown_name_message("text mode", name, Self::ALL.map(Self::name)))
    }
}

impl Side {
    /// The source, then the target.
    pub const BOTH: [Self; 2] = [Self::Source, Self::Target];
}

impl Modes {
    /// The same mode for both languages.
    pub const fn both(mode: Mode) -> Self {
        Self { source: mode, target: mode }
    }

    /// The mode of one language.
    pub fn of(self, side: Side) -> Mode {
        [self.source, self.target][side as usize]
    }

    /// Whether either language has this mode.
    pub fn uses(self, mode: Mode) -> bool {
        self.source == mode || self.target == mode
    }

    /// Whether characters are rewritten as characters, as in spelling and transliteration.
    pub fn is_spelling(self) -> bool {
        self == Self::both(Mode::Characters)
    }
}

impl FromStr for Modes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (source, target) = text.split_once(',').unwrap_or((text, text));
        Ok(Self { source: Mode::named(source)?, target: Mode::named(target)? })
    }
}

impl fmt::Display for Modes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.source.name())?;
        if self.source == self.target { Ok(()) } else { write!(f, ",{}", self.target.name()) }
    }
}

// An untagged enum would accept both forms too, but could not say what is wrong with either.
impl<'de> Deserialize<'de> for Modes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NameOrPair)
    }
}

struct NameOrPair;

impl<'de> Visitor<'de> for NameOrPair {
    type Value = Modes;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("raw, tokenized, characters or {source: MODE, target: MODE}")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Modes, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Modes, A::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Pair {
            source: Mode,
            target: Mode,
        }
        let Pair { source, target } = Pair::deserialize(MapAccessDeserializer::new(map))?;
        Ok(Modes { source, target })
    }
}
