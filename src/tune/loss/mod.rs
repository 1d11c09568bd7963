//! What an optimizer minimises.
//!
//! Besides the metric there are four losses, which depend only on how a sentence's *correct* candidates
//! rank among the others. A candidate's probability is proportional to `exp(score)`.

mod correct_entries;
mod gradient;
mod losses;

pub use correct_entries::{CorrectEntries, Unreachable};
pub use gradient::{LossAndGradient, total_loss};
pub use losses::{LogisticLoss, Loss};
