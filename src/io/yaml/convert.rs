//! Converts YAML values to typed settings.
//!
//! YAML takes `2016` and `2001.10` for numbers, but a user may mean a file or an account. Where the type has
//! text, such a number is turned back into what was written.

use std::fmt;
use std::marker::PhantomData;
use std::sync::LazyLock;

use regex::Regex;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, DeserializeOwned, IntoDeserializer, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_path_to_error::Segment;
use serde_yaml::Value;

use crate::error::unknown_name_message;
use crate::io::regex;

/// How many numbers are turned into text. Each takes another pass over the value.
const MAX_RESPELLINGS: usize = 100;

/// A part of a value that does not fit its type.
pub(super) struct Misfit {
    /// The keys and list indices that lead to it.
    pub keys: Vec<String>,
    pub cause: String,
}

impl Misfit {
    fn new(error: &serde_path_to_error::Error<serde_yaml::Error>) -> Self {
        let name = |segment: &Segment| match segment {
            Segment::Seq { index } => index.to_string(),
            other => other.to_string(),
        };
        Self { keys: error.path().iter().map(name).collect(), cause: reword(error.inner()) }
    }

    /// The keys as the start of a message.
    pub fn prefix(&self) -> String {
        if self.keys.is_empty() { String::new() } else { format!("{}: ", self.keys.join(".")) }
    }
}

/// Converts `value`, which was parsed from `text`, to a `T`.
pub(super) fn convert<T: DeserializeOwned>(mut value: Value, text: &str) -> Result<T, Misfit> {
    let mut respellings = 0;
    loop {
        let mut misfit = match serde_path_to_error::deserialize(value.clone()) {
            Ok(converted) => return Ok(converted),
            Err(error) => Misfit::new(&error),
        };
        let wants_text = ["expected a string", "expected path string", "expected a name"]
            .iter()
            .any(|expected| misfit.cause.contains(expected));
        let scalar = value_at(&mut value, &misfit.keys).filter(|found| found.is_number() || found.is_bool());
        let Some(scalar) = scalar.filter(|_| wants_text && respellings < MAX_RESPELLINGS) else {
            return Err(misfit);
        };
        let Some(written) = spelling(scalar, text) else {
            misfit.cause.push_str("; put it in quotes");
            return Err(misfit);
        };
        *scalar = written.into();
        respellings += 1;
    }
}

fn value_at<'a>(root: &'a mut Value, keys: &[String]) -> Option<&'a mut Value> {
    keys.iter().try_fold(root, |value, key| match value {
        Value::Sequence(items) => items.get_mut(key.parse::<usize>().ok()?),
        other => other.get_mut(key),
    })
}

/// How a number or a truth value is written in `text`, unless it is written there in several ways.
fn spelling<'a>(scalar: &Value, text: &'a str) -> Option<&'a str> {
    let means_scalar = |word: &&str| match scalar {
        Value::Bool(truth) => word.eq_ignore_ascii_case(&truth.to_string()),
        _ => word.parse().is_ok_and(|number| Value::Number(number) == *scalar),
    };
    let is_separator = |character: char| character.is_whitespace() || "{}[],:=".contains(character);
    let mut spellings = text.split(is_separator).filter(means_scalar);
    spellings.next().filter(|first| spellings.all(|other| other == *first))
}

/// Returns the parser's message without its position. For an unknown name, it suggests the nearest valid one.
pub(super) fn reword(error: &serde_yaml::Error) -> String {
    static POSITION: LazyLock<Regex> = LazyLock::new(|| regex(r" at line \d+ column \d+"));
    static UNKNOWN: LazyLock<Regex> = LazyLock::new(|| regex(r"^(.*)unknown (field|variant) `(.*?)`,(.*)$"));
    let message = POSITION.replace_all(&error.to_string(), "").into_owned();
    let Some(captures) = UNKNOWN.captures(&message) else {
        return message;
    };
    let (_, [key_path, kind, name, expected]) = captures.extract();
    let what = if kind == "field" { "key" } else { "value" };
    // The parser lists the valid names between backticks.
    let known_names = expected.split('`').skip(1).step_by(2);
    format!("{key_path}{}", unknown_name_message(what, name, known_names))
}

/// Deserialises a list of names. A single name is accepted as a list of one.
pub fn one_or_many<'de, D: Deserializer<'de>, T: Deserialize<'de>>(input: D) -> Result<Vec<T>, D::Error> {
    struct Names<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for Names<T> {
        type Value = Vec<T>;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a name or a list of names")
        }

        fn visit_str<E: de::Error>(self, name: &str) -> Result<Vec<T>, E> {
            Ok(vec![T::deserialize(name.into_deserializer())?])
        }

        fn visit_seq<A: SeqAccess<'de>>(self, names: A) -> Result<Vec<T>, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(names))
        }
    }

    input.deserialize_any(Names(PhantomData))
}
