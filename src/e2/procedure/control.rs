//! RIC Control: a RIC tells a node's function to do something.
//!
//! ```text
//! node                                               RIC
//!  │◄───────────── RIC CONTROL REQUEST ──────────────│
//!  │──── RIC CONTROL ACKNOWLEDGE, if asked for ─────►│
//!  │──────────── or RIC CONTROL FAILURE ────────────►│
//! ```

use bytes::Bytes;

use super::{Message, Route, ToNode, ToRic, cause};
use crate::e2::ap::asn::Criticality;
use crate::e2::ap::asn::RICcontrolAckRequest::{ack, noAck};
use crate::e2::ap::{Cause, Class, Incoming, Layout, Outgoing, Procedure, ie};

/// The procedure and its messages.
pub static PROCEDURE: Procedure = Procedure {
    code: 4,
    criticality: Criticality::reject,
    request: Layout {
        name: "RICcontrolRequest",
        ies: &[
            ie::REQUEST_ID.mandatory(),
            ie::FUNCTION_ID.mandatory(),
            ie::CALL.optional(),
            ie::CONTROL_HEADER.mandatory(),
            ie::CONTROL_MESSAGE.mandatory(),
            ie::ACK_REQUEST.optional(),
        ],
    },
    success: Some(Layout {
        name: "RICcontrolAcknowledge",
        ies: &[
            ie::REQUEST_ID.mandatory(),
            ie::FUNCTION_ID.mandatory(),
            ie::CALL.optional(),
            ie::CONTROL_OUTCOME.optional(),
        ],
    }),
    failure: Some(Layout {
        name: "RICcontrolFailure",
        ies: &[
            ie::REQUEST_ID.mandatory(),
            ie::FUNCTION_ID.mandatory(),
            ie::CALL.optional(),
            ie::CAUSE.mandatory(),
            ie::CONTROL_OUTCOME.optional(),
            ie::DIAGNOSTICS.optional(),
        ],
    }),
};

/// An order to a RAN function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ControlRequest {
    /// Who orders which function.
    pub route: Route,
    /// The RIC Call Process ID, which the answer repeats.
    pub call: Option<Bytes>,
    /// The service model's header.
    pub header: Bytes,
    /// The service model's message.
    pub message: Bytes,
    /// Whether success is to be acknowledged. A request that does not say reads as true.
    pub ack: bool,
}

/// The function has taken the order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ControlAck {
    /// As in the request.
    pub route: Route,
    /// As in the request.
    pub call: Option<Bytes>,
    /// What the service model has to add.
    pub outcome: Option<Bytes>,
}

/// The function has not carried out the order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ControlFailure {
    /// As in the request.
    pub route: Route,
    /// As in the request.
    pub call: Option<Bytes>,
    /// Why not.
    pub cause: Cause,
    /// What the service model has to add.
    pub outcome: Option<Bytes>,
}

impl ControlRequest {
    pub(super) fn write(self) -> Outgoing {
        // Peers differ on what an absent Ack Request means, so it is always there.
        begin(Class::Request, self.route, self.call)
            .with(ie::CONTROL_HEADER, &self.header.into())
            .with(ie::CONTROL_MESSAGE, &self.message.into())
            .with(ie::ACK_REQUEST, if self.ack { &ack } else { &noAck })
    }
}

impl ControlAck {
    pub(super) fn write(self) -> Outgoing {
        begin(Class::Success, self.route, self.call)
            .maybe(ie::CONTROL_OUTCOME, self.outcome.map(Bytes::into))
    }
}

impl ControlFailure {
    pub(super) fn write(self) -> Outgoing {
        begin(Class::Failure, self.route, self.call)
            .with(ie::CAUSE, &self.cause)
            .maybe(ie::CONTROL_OUTCOME, self.outcome.map(Bytes::into))
    }
}

fn begin(class: Class, route: Route, call: Option<Bytes>) -> Outgoing {
    route
        .write(&PROCEDURE, class)
        .maybe(ie::CALL, call.map(Bytes::into))
}

pub(super) fn read(message: &mut Incoming) -> Option<Message> {
    let route = Route::read(message)?;
    let call = message.get(ie::CALL).map(Bytes::from);
    let outcome = message.get(ie::CONTROL_OUTCOME).map(Bytes::from);
    Some(match message.class {
        Class::Request => Message::ToNode(ToNode::Control(ControlRequest {
            route,
            call,
            header: message.get(ie::CONTROL_HEADER)?.into(),
            message: message.get(ie::CONTROL_MESSAGE)?.into(),
            ack: message.get(ie::ACK_REQUEST) != Some(noAck),
        })),
        Class::Success => Message::ToRic(ToRic::ControlAck(ControlAck {
            route,
            call,
            outcome,
        })),
        Class::Failure => Message::ToRic(ToRic::ControlFailed(ControlFailure {
            route,
            call,
            cause: cause(message),
            outcome,
        })),
    })
}
