//! Synthetic air for the trainer and the simulator: waveforms, channels and receiver faults.
//!
//! Everything is at [`SAMPLE_RATE`](crate::radio::SAMPLE_RATE) and follows from an [`Rng`]. A
//! waveform's `generate(start, len, rng)` returns `len` samples from `start` on its own timeline.
//! They are all zero where it happens to be silent, which [`normalise`] reports.

pub mod channel;
pub mod lte;
pub mod nr;
pub mod other;
pub mod receiver;
pub mod wifi;

mod dsp;
mod grid;
mod kind;
mod level;
mod modulation;
mod ofdm;
mod random;
mod scheduler;

pub use dsp::Hz;
pub use kind::{Kind, looped};
pub use level::{Silence, normalise};
pub use modulation::Modulation;
pub use random::{Rng, noise};
