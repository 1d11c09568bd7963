//! How an open [`Translator`] learns.

use std::sync::Arc;

use super::learned::Lesson;
use super::learned_file::LearnedPair;
use super::translate::Translator;
use crate::error::Result;
use crate::storage::catch_damage;

impl Translator {
    /// Learns a corrected pair: the line comes back so, and its words and phrases are used in other lines.
    ///
    /// The pair is kept in memory, for this translator and its later clones. [`learn`](crate::learn) stores pairs.
    pub fn learn(&mut self, source: &str, target: &str) -> Result<()> {
        let pair = LearnedPair { source: source.into(), target: target.into() };
        let lesson = catch_damage(|| Lesson::new(&self.system.model, pair))?;
        Arc::make_mut(&mut self.supplied.learned).add(lesson);
        Ok(())
    }

    /// Takes back the pair with this source, in memory, and says whether there was one.
    pub fn forget(&mut self, source: &str) -> bool {
        Arc::make_mut(&mut self.supplied.learned).forget(source)
    }
}
