//! The spectrum classification unit (SCU): who is on the air in a window, and on a channel.
//!
//! ```text
//! samples ─► air ─────────► own ──────────► features ───────► model ─► verdict
//!            scale, remove  lock to our     describe what     a small
//!            DC and spurs   cell, cancel it is left           network
//! ```
//!
//! `docs/classifier.md` explains the method and gives its measured accuracy.

mod air;
mod classifier;
mod coverage;
mod dsp;
mod features;
mod lte;
mod model;
mod own;
mod pool;
mod prefix;
mod spurs;
mod survey;

pub use air::Blank;
pub use classifier::Classifier;
pub use coverage::Stretch;
pub use features::{Extractor, FEATURE_COUNT, Features};
pub use model::{Model, ModelError};
pub use pool::{Pool, Spans};
pub use survey::{Glance, Interest, Survey};
