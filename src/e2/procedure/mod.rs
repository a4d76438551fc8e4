//! E2AP's elementary procedures, one to a file: its messages, and how each is read and written.

mod control;
pub(super) mod error_indication;
mod indication;
pub(super) mod node_configuration;
pub(super) mod removal;
pub(super) mod reset;
mod route;
pub(super) mod service_query;
pub(super) mod service_update;
pub(super) mod setup;
mod subscription;
mod subscription_delete;

use bytes::Bytes;

pub use control::{ControlAck, ControlFailure, ControlRequest};
pub use error_indication::ErrorIndication;
pub use indication::Indication;
pub use route::{RequestId, Route};
pub use service_update::RanFunction;
pub use subscription::{
    Action, ActionKind, SubscriptionFailure, SubscriptionRequest, SubscriptionResponse,
};
pub use subscription_delete::{DeleteFailure, DeleteRequest, DeleteResponse};

use super::ap::asn::TransactionID;
use super::ap::{Cause, Class, EncodeError, Incoming, Procedure, ie};

/// What a RIC asks of one of a node's functions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ToNode {
    /// RIC Subscription Request.
    Subscribe(SubscriptionRequest),
    /// RIC Subscription Delete Request.
    Delete(DeleteRequest),
    /// RIC Control Request.
    Control(ControlRequest),
}

impl ToNode {
    pub(super) fn encode(self) -> Result<Bytes, EncodeError> {
        match self {
            Self::Subscribe(message) => message.write()?,
            Self::Delete(message) => message.write(),
            Self::Control(message) => message.write(),
        }
        .finish()
    }
}

/// What one of a node's functions tells the RIC.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ToRic {
    /// RIC Subscription Response.
    Subscribed(SubscriptionResponse),
    /// RIC Subscription Failure.
    SubscriptionFailed(SubscriptionFailure),
    /// RIC Subscription Delete Response.
    Deleted(DeleteResponse),
    /// RIC Subscription Delete Failure.
    DeleteFailed(DeleteFailure),
    /// RIC Indication.
    Indication(Indication),
    /// RIC Control Acknowledge.
    ControlAck(ControlAck),
    /// RIC Control Failure.
    ControlFailed(ControlFailure),
}

impl ToRic {
    pub(super) fn encode(self) -> Result<Bytes, EncodeError> {
        match self {
            Self::Subscribed(message) => message.write(),
            Self::SubscriptionFailed(message) => message.write(),
            Self::Deleted(message) => message.write(),
            Self::DeleteFailed(message) => message.write(),
            Self::Indication(message) => message.write(),
            Self::ControlAck(message) => message.write(),
            Self::ControlFailed(message) => message.write(),
        }
        .finish()
    }
}

/// Any message that we understand.
pub(super) enum Message {
    ToNode(ToNode),
    ToRic(ToRic),
    Setup(setup::Request),
    ServiceUpdate(service_update::Request),
    ServiceQuery(service_query::Request),
    NodeConfiguration(node_configuration::Request),
    Reset,
    Removal,
    Error(ErrorIndication),
    /// The end of any global procedure.
    Answer(TransactionID, Result<(), Cause>),
}

/// Takes a message's values from its IEs. Gives nothing if one that it needs is not there.
pub(super) type Read = fn(&mut Incoming) -> Option<Message>;

/// The procedure with this code, if we run it, and the reader of its messages.
pub(super) fn find(code: u8) -> Option<(&'static Procedure, Read)> {
    static ALL: [(&Procedure, Read); 11] = [
        (&indication::PROCEDURE, indication::read),
        (&control::PROCEDURE, control::read),
        (&subscription::PROCEDURE, subscription::read),
        (&subscription_delete::PROCEDURE, subscription_delete::read),
        (&setup::PROCEDURE, setup::read),
        (&service_update::PROCEDURE, service_update::read),
        (&service_query::PROCEDURE, service_query::read),
        (&node_configuration::PROCEDURE, node_configuration::read),
        (&reset::PROCEDURE, reset::read),
        (&removal::PROCEDURE, removal::read),
        (&error_indication::PROCEDURE, error_indication::read),
    ];
    ALL.iter().find(|(known, _)| known.code == code).copied()
}

/// Reads the outcome of a global procedure.
fn answer(message: &mut Incoming) -> Option<Message> {
    let result = match message.class {
        Class::Failure => Err(cause(message)),
        _ => Ok(()),
    };
    Some(Message::Answer(message.get(ie::TRANSACTION)?, result))
}

/// A failure is still a failure without its Cause, whose criticality is mostly "ignore".
fn cause(message: &mut Incoming) -> Cause {
    message.get(ie::CAUSE).unwrap_or(Cause::UNSPECIFIED)
}
