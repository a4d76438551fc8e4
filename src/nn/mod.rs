//! Neural networks: the layers that ours use, what it takes to train them, and their files.
//!
//! A batch is a matrix with one row per sample. The same forward kernels serve training and
//! inference, and are generic over the float so that gradients can be checked in `f64`.

mod activation;
mod adam;
pub mod conv;
mod dense;
mod loss;
mod network;
pub mod onnx;

use activation::Activation;
pub use adam::Adam;
pub use dense::{Dense, Parameters};
pub use loss::{cross_entropy, softmax};
pub use network::Network;
