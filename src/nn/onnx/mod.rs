//! Our networks as ONNX files.
//!
//! A [`Network`] is `Gemm` nodes, each with an optional `Relu` or `Tanh`. A [`ConvNet`] puts
//! `Conv`, `Add`, `Relu` and `MaxPool` nodes and a `Flatten` or `Reshape` before those. Reading refuses whatever
//! our layers would not compute as ONNX defines it.

mod chain;
mod error;
mod proto;
mod read;
mod stacks;
#[cfg(test)]
mod tests;
mod write;

pub use error::Error;
pub use read::{MAX_BYTES, read};
pub use write::write;

use super::Network;
use super::conv::ConvNet;

/// The keys and values that a file carries beside its graph.
pub type Metadata = std::collections::BTreeMap<String, String>;

/// A network of either kind.
#[derive(Clone, Debug, PartialEq)]
pub enum Graph {
    /// It takes `[batch, inputs]`.
    Dense(Network),
    /// It takes `[batch, 2, samples]`: I, then Q.
    Conv(ConvNet),
}
