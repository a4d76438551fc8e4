//! 5G NR below 7 GHz, in both directions. Clause numbers are those of TS 38.211.

mod downlink;
mod layout;
mod ssb;
mod uplink;

pub use downlink::Downlink;
pub use layout::{Layout, Spacing, Tdd};
pub use ssb::Ssb;
pub use uplink::Uplink;
