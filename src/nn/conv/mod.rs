//! Convolutional networks over a window of complex samples, such as the paper's CNN and ResNet.
//!
//! ```text
//! I, Q ─► stack ─► … ─► stack ─► flatten ─► dense head ─► logits
//!         convolutions, then a max-pool
//! ```
//!
//! These networks are a few channels wide and thousands of samples long, so the vectors run along
//! time. A signal is cut into eight stretches, one for each lane of a vector (`signal`). A tap is
//! then an aligned load, and a pool is a maximum of whole vectors (`kernels`). Each stack takes
//! its input a tile at a time through all its layers, so that nothing leaves the cache (`stage`).

mod filter;
mod kernels;
mod lanes;
mod learner;
mod net;
mod normalisation;
mod paper;
mod runner;
mod signal;
mod stage;
#[cfg(test)]
pub(super) mod tests;

pub use lanes::Real;
pub use learner::{BatchError, Evaluation, Example, Learner, StateError};
pub use net::ConvNet;
pub(super) use net::{Conv, INPUT_CHANNELS, Stack};
pub use normalisation::Normalisation;
pub use paper::Architecture;
pub use runner::Runner;
pub(super) use stage::cost;
