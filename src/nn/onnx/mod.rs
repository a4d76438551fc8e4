//! A [`Network`](super::Network) as an ONNX file: `Gemm` nodes with a `Relu` between each two.

mod proto;
mod read;
mod write;

pub use read::{Error, MAX_BYTES, read};
pub use write::write;

/// The keys and values that a file carries beside its graph.
pub type Metadata = std::collections::BTreeMap<String, String>;
