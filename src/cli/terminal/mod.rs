//! What the user sees while a command runs.

mod columns;
mod display;
mod step;

pub use columns::columns;
pub use display::{Display, harmless, say, style};
pub use step::Stepper;
