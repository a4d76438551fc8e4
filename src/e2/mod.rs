//! The E2 interface between a RIC and its nodes: E2AP, our service model, and the transports.
//!
//! ```text
//!   radio::{Control, Report, ..}
//!        │  sm           our service model: payloads, in chunks where they are large
//!   ToNode, ToRic
//!        │  RicEnd       one association: Setup, Reset, timeouts and errors
//!        │  NodeEnd
//!   PDUs, as bytes
//!        │  transport    SCTP or TCP
//! ```
//!
//! Only [`transport`] has sockets or a clock, so a test can join the two ends in virtual time.

mod ap;
mod association;
mod inspect;
mod node_end;
mod procedure;
mod ric_end;
pub mod sm;
pub mod transport;

pub use ap::{Cause, EncodeError, IdError, MAX_PDU, NodeId, Plmn, ProtocolError, RicId};
pub use association::{CloseReason, REQUEST_TIMEOUT};
pub use inspect::{Inspection, inspect};
pub use node_end::{NodeEnd, NodeEvent};
pub use procedure::{
    Action, ActionKind, ControlAck, ControlFailure, ControlRequest, DeleteFailure, DeleteRequest,
    DeleteResponse, ErrorIndication, Indication, RanFunction, RequestId, Route,
    SubscriptionFailure, SubscriptionRequest, SubscriptionResponse, ToNode, ToRic,
};
pub use ric_end::{RicEnd, RicEvent, SETUP_TIMEOUT};
