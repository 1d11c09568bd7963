//! What do many translations agree on?
//!
//! Minimum Bayes risk decoding picks, from one system's candidates, the one that is expected to score
//! best. System combination builds a new translation from the words of several systems.
//!
//! | File | Question |
//! |---|---|
//! | `mbr` | Which candidate is closest to all the others? |
//! | `expectations` | How often is each n-gram of a lattice expected, and which path has most of them? |
//! | `system_output` | Which translations do the systems' files hold? |
//! | `network`, `column` | Which words of several translations compete for the same place? |
//! | `alignment` | Where does one more translation fit into the network? |
//! | `similarity` | Are two words forms of the same word? |
//! | `agreement` | Which systems have this n-gram? |
//! | `combiner`, `features` | Which path through the network is best? |
//! | `combination` | How does a whole set reach the tuning loop? |
//! | `trust` | Whose word order should count? |

mod agreement;
mod alignment;
mod column;
mod combination;
mod combiner;
mod expectations;
mod features;
mod mbr;
mod network;
mod similarity;
mod system_output;
mod trust;

pub use column::ColumnArc;
pub use combination::Combination;
pub use combiner::Combiner;
pub use expectations::Expectations;
pub use mbr::{Mbr, MbrSpace, check_scale, default_scale};
pub use network::{Network, SystemWeights};
pub use system_output::{SystemOutput, read_system_outputs};
