//! What do many translations agree on?
//!
//! Minimum Bayes risk decoding picks, from one system's candidates, the one that is expected to score
//! best. System combination builds a new translation from the words of several systems.
//!
//! | File | Question |
//! |---|---|
//! | `mbr` | Which candidate is closest to all the others? |
//! | `expectations` | How often is each n-gram of a lattice expected, and which path has most of them? |
//! | `network` | Which words of several translations compete for the same place? |
//! | `alignment` | Where does one more translation fit into the network? |
//! | `agreement` | Which systems have this n-gram? |
//! | `combiner` | Which way through the network is best? |
//! | `combination` | How does a whole set get from files to the tuning loop? |
//! | `trust` | Whose word order should count? |

mod agreement;
mod alignment;
mod combination;
mod combiner;
mod expectations;
mod mbr;
mod network;
mod trust;

pub use combination::{Combination, read_system_outputs};
pub use combiner::Combiner;
pub use expectations::Expectations;
pub use mbr::{Mbr, Space, check_scale, usual_scale};
pub use network::{Choice, Network, SystemOutput, SystemWeights};
