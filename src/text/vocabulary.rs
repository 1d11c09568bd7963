//! Words as numbers.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::storage::{Interner, Sections, Stored};

/// A word's number in a [`Vocabulary`].
pub type WordId = u32;

/// Numbers words from 0, in order of first appearance.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary(Interner<u8>);

impl Vocabulary {
    /// An id that no word has. [`find_all`](Self::find_all) gives it to the words that it does not know.
    pub const UNKNOWN: WordId = WordId::MAX;

    /// The id of each word, or [`UNKNOWN`](Self::UNKNOWN).
    pub fn find_all<'a>(&self, words: impl IntoIterator<Item = &'a str>) -> Vec<WordId> {
        words.into_iter().map(|word| self.find(word).unwrap_or(Self::UNKNOWN)).collect()
    }

    /// The word's id, which is new if the word is.
    #[inline]
    pub fn intern(&mut self, word: &str) -> WordId {
        self.0.intern(word.as_bytes())
    }

    /// The word's id, if it has one.
    #[inline]
    pub fn find(&self, word: &str) -> Option<WordId> {
        self.0.find(word.as_bytes())
    }

    /// The word that has this id.
    #[inline]
    pub fn word(&self, id: WordId) -> &str {
        str::from_utf8(self.bytes(id)).unwrap_or("\u{fffd}")
    }

    /// The word as UTF-8, which is quicker where many are joined.
    #[inline]
    pub fn bytes(&self, id: WordId) -> &[u8] {
        &self.0[id]
    }

    /// The words in order of id.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len() as WordId).map(|id| self.word(id))
    }

    /// Interns every word of `other`, and returns their ids here.
    pub fn absorb(&mut self, other: &Self) -> Vec<WordId> {
        self.0.intern_all(&other.0)
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Stored for Vocabulary {
    fn sections(&self) -> Vec<&[u8]> {
        self.0.sections()
    }

    fn from_sections(sections: &mut Sections) -> Option<Self> {
        sections.read().map(Self)
    }
}

impl Serialize for Vocabulary {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.words())
    }
}

impl<'de> Deserialize<'de> for Vocabulary {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let mut vocabulary = Self::default();
        for word in Vec::<String>::deserialize(input)? {
            vocabulary.intern(&word);
        }
        Ok(vocabulary)
    }
}
