//! Why a file is refused.

use super::MAX_BYTES;
use super::chain::OPERATORS;

/// Why a file is not a network that we can run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It is longer than [`MAX_BYTES`].
    #[error("it is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    /// It is not a protocol buffer with a graph.
    #[error("it is not an ONNX file, or is cut short")]
    NotOnnx,
    /// It needs a layer that we do not have.
    #[error("it uses the operator {0:?}, and only {known} are supported", known = OPERATORS.join(", "))]
    Operator(String),
    /// Its layers are ours, but joined in another way.
    #[error(
        "its graph is not one chain of convolutions, residual units, pools and dense layers: {0} is out of place"
    )]
    NotAChain(String),
    /// It has convolutions, but they are not fed I and Q.
    #[error("its input is not of 32-bit floats shaped [batch, 2, a fixed number of samples]")]
    Input,
    /// A node does more than our layer does.
    #[error("a {operator} node has a value of {attribute:?} that is not supported")]
    Attribute {
        /// The node's operator.
        operator: String,
        /// The attribute, which may be unset and have an unsupported default.
        attribute: String,
    },
    /// A layer's parameters are unusable.
    #[error("its tensor {name:?} {problem}")]
    Tensor {
        /// The name in the graph.
        name: String,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// Running it would take too much time or memory.
    #[error("it has more than the limit of {limit} {what}")]
    Limit {
        /// What it has too many of.
        what: &'static str,
        /// How many it may have.
        limit: u64,
    },
}

impl Error {
    /// Refuses a `count` above the `limit`.
    pub(super) fn limit(count: u64, limit: u64, what: &'static str) -> Result<(), Self> {
        (count <= limit)
            .then_some(())
            .ok_or(Self::Limit { what, limit })
    }

    pub(super) fn tensor(name: &str, problem: &'static str) -> Self {
        let name = excerpt(name);
        Self::Tensor { name, problem }
    }
}

/// As much of a name from a file as a message has room for.
pub(super) fn excerpt(name: &str) -> String {
    name.chars().take(80).collect()
}
