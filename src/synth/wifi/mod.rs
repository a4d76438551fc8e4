//! Wi-Fi with OFDM: 802.11a/g, n, ac and ax. Clause numbers are those of IEEE 802.11.

mod format;
mod frame;
mod network;

pub use format::Format;
pub use network::{Network, Station};
