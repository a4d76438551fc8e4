//! RIC Subscription Delete: a RIC ends a subscription.
//!
//! ```text
//! node                                               RIC
//!  │◄─────── RIC SUBSCRIPTION DELETE REQUEST ────────│
//!  │─────── RIC SUBSCRIPTION DELETE RESPONSE ───────►│
//!  │────── or RIC SUBSCRIPTION DELETE FAILURE ──────►│
//! ```

use super::{Message, Route, ToNode, ToRic, cause};
use crate::e2::ap::asn::Criticality;
use crate::e2::ap::{Cause, Class, Incoming, Layout, Outgoing, Procedure, ie};

/// The procedure and its messages.
pub static PROCEDURE: Procedure = Procedure {
    code: 9,
    criticality: Criticality::reject,
    request: Layout {
        name: "RICsubscriptionDeleteRequest",
        ies: &[ie::REQUEST_ID.mandatory(), ie::FUNCTION_ID.mandatory()],
    },
    success: Some(Layout {
        name: "RICsubscriptionDeleteResponse",
        ies: &[ie::REQUEST_ID.mandatory(), ie::FUNCTION_ID.mandatory()],
    }),
    failure: Some(Layout {
        name: "RICsubscriptionDeleteFailure",
        ies: &[
            ie::REQUEST_ID.mandatory(),
            ie::FUNCTION_ID.mandatory(),
            ie::CAUSE.mandatory(),
            ie::DIAGNOSTICS.optional(),
        ],
    }),
};

/// A request to end a subscription.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeleteRequest {
    /// The subscription.
    pub route: Route,
}

/// The subscription has ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeleteResponse {
    /// The subscription.
    pub route: Route,
}

/// The subscription was not ended, most often because there was none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeleteFailure {
    /// As in the request.
    pub route: Route,
    /// Why not.
    pub cause: Cause,
}

impl DeleteRequest {
    pub(super) fn write(self) -> Outgoing {
        self.route.write(&PROCEDURE, Class::Request)
    }
}

impl DeleteResponse {
    pub(super) fn write(self) -> Outgoing {
        self.route.write(&PROCEDURE, Class::Success)
    }
}

impl DeleteFailure {
    pub(super) fn write(self) -> Outgoing {
        self.route
            .write(&PROCEDURE, Class::Failure)
            .with(ie::CAUSE, &self.cause)
    }
}

pub(super) fn read(message: &mut Incoming) -> Option<Message> {
    let route = Route::read(message)?;
    Some(match message.class {
        Class::Request => Message::ToNode(ToNode::Delete(DeleteRequest { route })),
        Class::Success => Message::ToRic(ToRic::Deleted(DeleteResponse { route })),
        Class::Failure => Message::ToRic(ToRic::DeleteFailed(DeleteFailure {
            route,
            cause: cause(message),
        })),
    })
}
