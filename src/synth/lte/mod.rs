//! LTE in both directions. Clause numbers are those of TS 36.211.

mod control;
mod downlink;
mod frame;
mod subframe;
mod uplink;

pub use downlink::Downlink;
pub use frame::{Bandwidth, Duplex};
pub use uplink::Uplink;
