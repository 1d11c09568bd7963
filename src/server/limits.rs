//! The limits that keep one visitor from taking the whole server.

use std::time::Duration;

/// The size of a request's body.
pub const BYTES: usize = 1 << 20;
/// The lines that one request translates.
pub const LINES: usize = 5000;
/// The beam of a search that is shown, unless the model's own is larger.
pub const BEAM: usize = 500;
/// The distortion limit of a search that is shown, unless it is the model's own.
pub const DISTORTION: i64 = 20;
/// The length of a k-best list that is shown.
pub const K_BEST: usize = 100;
/// The characters of a translation on which a verdict is wanted.
pub const WANTED: usize = 1000;
/// The alternatives to a translation.
pub const ALTERNATIVES: usize = 10;
/// The dev sentences whose candidates come with a line search.
pub const POOL_SENTENCES: usize = 5;
/// The requests of one kind that run or wait.
pub const QUEUE: usize = 64;
/// The visitors for whom something is kept.
pub const VISITORS: usize = 64;
/// A visitor who has been away for this long is forgotten when another one arrives.
pub const ABSENCE: Duration = Duration::from_hours(2);
