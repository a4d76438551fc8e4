//! E2 Setup: a node says who it is and what it can do. Nothing else may come first.
//!
//! ```text
//! node                                               RIC
//!  │─────────────── E2 SETUP REQUEST ───────────────►│
//!  │◄────────────── E2 SETUP RESPONSE ───────────────│
//!  │◄───────────── or E2 SETUP FAILURE ──────────────│
//! ```

use std::sync::Arc;

use super::node_configuration::{Component, acknowledge, own_component};
use super::{Message, RanFunction, answer};
use crate::e2::ap::asn::Criticality;
use crate::e2::ap::{Class, Incoming, Layout, NodeId, Outgoing, Procedure, RicId, ie};

/// The procedure and its messages.
pub static PROCEDURE: Procedure = Procedure {
    code: 1,
    criticality: Criticality::reject,
    request: Layout {
        name: "E2setupRequest",
        ies: &[
            ie::TRANSACTION.mandatory(),
            ie::NODE_ID.mandatory(),
            ie::FUNCTIONS_ADDED.mandatory(),
            ie::COMPONENTS_ADDED.mandatory(),
        ],
    },
    success: Some(Layout {
        name: "E2setupResponse",
        ies: &[
            ie::TRANSACTION.mandatory(),
            ie::RIC_ID.mandatory(),
            ie::FUNCTIONS_ACCEPTED.optional(),
            ie::FUNCTIONS_REJECTED.optional(),
            ie::ADDITION_ACKS.mandatory(),
        ],
    }),
    failure: Some(Layout {
        name: "E2setupFailure",
        ies: &[
            ie::TRANSACTION.mandatory(),
            ie::CAUSE.mandatory(),
            ie::TIME_TO_WAIT.optional(),
            ie::DIAGNOSTICS.optional(),
            ie::ADDRESS.optional(),
        ],
    }),
};

/// What a node says of itself.
pub struct Request {
    /// Who it is.
    pub node: NodeId,
    /// What it offers.
    pub functions: Vec<RanFunction>,
    components: Vec<Component>,
}

impl Request {
    /// Accepts every function, unread: a service model that we cannot decode must not cost the
    /// association, and srsRAN enables only the functions that are listed here.
    pub fn accept(&self, ric: RicId) -> Outgoing {
        let accepted = self.functions.iter().map(RanFunction::to_revision);
        Outgoing::new(&PROCEDURE, Class::Success)
            .with(ie::RIC_ID, &ric.to_asn())
            .list(ie::FUNCTIONS_ACCEPTED, ie::FUNCTION_REVISION, accepted)
            .list(
                ie::ADDITION_ACKS,
                ie::ADDITION_ACK,
                acknowledge(&self.components),
            )
    }
}

/// Introduces a node of ours.
pub fn request(node: &NodeId, functions: &[RanFunction]) -> Outgoing {
    let functions = functions.iter().map(RanFunction::to_item);
    Outgoing::new(&PROCEDURE, Class::Request)
        .with(ie::NODE_ID, &node.0)
        .list(ie::FUNCTIONS_ADDED, ie::FUNCTION, functions)
        .list(ie::COMPONENTS_ADDED, ie::ADDED_COMPONENT, [own_component()])
}

pub(super) fn read(message: &mut Incoming) -> Option<Message> {
    if message.class != Class::Request {
        return answer(message);
    }
    message.get(ie::TRANSACTION)?;
    let components = message.list(ie::COMPONENTS_ADDED, ie::ADDED_COMPONENT);
    Some(Message::Setup(Request {
        node: NodeId(Arc::new(message.get(ie::NODE_ID)?)),
        functions: RanFunction::read(message, ie::FUNCTIONS_ADDED),
        components: components.into_iter().map(Component::from).collect(),
    }))
}
