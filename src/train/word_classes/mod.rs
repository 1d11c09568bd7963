//! Word classes, which several parts of the recipe build on.

mod exchange;
mod table;

pub(crate) use exchange::cluster;
pub(crate) use table::WordClasses;
