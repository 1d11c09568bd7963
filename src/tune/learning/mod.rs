//! What every optimizer builds on: its trait, its task, the shared settings, and guards against over-fitting.

mod early_stopping;
mod optimizer;
mod regularization;
mod settings;
mod task;

pub use early_stopping::EarlyStopping;
pub use optimizer::{Capability, Optimizer};
pub use regularization::{MovePenalty, Penalty};
pub use settings::LearnerSettings;
pub use task::{Task, l1_norm};
