//! The YAML file of an experiment, as plain data and as the checked objects that it describes.
//!
//! | File | Question |
//! |---|---|
//! | `own_code` | Which optimizers, metrics and scorers has a program supplied? |
//! | `schema` | Which keys does the file have? |
//! | `sections`, `cluster` | Which keys does each section have? |
//! | `reading` | How is a configuration read and changed, and what are its paths relative to? |
//! | `defaults` | What holds where the user says nothing? |
//! | `building` | Which model, weights, metric and optimizer does it describe? |
//! | `variants` | How does a variant change it? |

mod building;
mod cluster;
mod defaults;
mod own_code;
mod reading;
mod schema;
mod sections;
mod variants;

pub use cluster::ClusterConfig;
pub(super) use defaults::USUAL_METRICS;
pub use own_code::OwnCode;
pub use schema::Config;
pub use sections::{MbrConfig, ModelSource, ReportConfig, SearchConfig, SetFiles, TuningConfig};
pub(super) use variants::Variant;
