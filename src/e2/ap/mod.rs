//! What every E2AP procedure is made of: IEs, the layout of messages, and their coding.

mod cause;
mod identity;
pub(super) mod ie;
mod incoming;
mod layout;
mod outgoing;
mod value;

pub use cause::Cause;
pub use identity::{IdError, NodeId, Plmn, RicId};
pub use incoming::{Incoming, ProtocolError, describe};
pub use layout::{Class, Layout, Procedure};
pub use outgoing::{EncodeError, MAX_PDU, Outgoing};
pub use value::Value;

pub(super) use generated::e2_ap as asn;

#[allow(clippy::all, missing_docs)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/e2ap.rs"));
}
