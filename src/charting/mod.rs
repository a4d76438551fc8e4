//! Channel charting from streaming CSI (Taner et al., arXiv 2312.04514): the features of a sample,
//! and the bounded memory that keeps the samples worth learning from.

mod core_memory;
mod features;
mod memories;

pub use core_memory::{CoreMemory, Offer};
pub use features::{Rejected, Sample, TAPS};
pub use memories::Memories;
