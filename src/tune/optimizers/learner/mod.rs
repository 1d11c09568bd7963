//! A [`Learner`] is an optimizer with all its settings. This folder builds one, and runs it on a task.

mod configuration;
mod length;
mod solve;

pub use configuration::{Learner, by_name};
