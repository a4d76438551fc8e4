//! E2 Removal: the orderly end of an association.
//!
//! ```text
//! either end                                    the other
//!  │────────────── E2 REMOVAL REQUEST ──────────────►│
//!  │◄───────────── E2 REMOVAL RESPONSE ──────────────│
//!  │◄──────────── or E2 REMOVAL FAILURE ─────────────│
//! ```

use super::{Message, answer};
use crate::e2::ap::asn::Criticality;
use crate::e2::ap::{Class, Incoming, Layout, Outgoing, Procedure, ie};

/// The procedure and its messages.
pub static PROCEDURE: Procedure = Procedure {
    code: 13,
    criticality: Criticality::reject,
    request: Layout {
        name: "E2RemovalRequest",
        ies: &[ie::TRANSACTION.mandatory()],
    },
    success: Some(Layout {
        name: "E2RemovalResponse",
        ies: &[ie::TRANSACTION.mandatory(), ie::DIAGNOSTICS.optional()],
    }),
    failure: Some(Layout {
        name: "E2RemovalFailure",
        ies: &[
            ie::TRANSACTION.mandatory(),
            ie::CAUSE.mandatory(),
            ie::DIAGNOSTICS.optional(),
        ],
    }),
};

/// Asks for the end.
pub fn request() -> Outgoing {
    Outgoing::new(&PROCEDURE, Class::Request)
}

pub(super) fn read(message: &mut Incoming) -> Option<Message> {
    match message.class {
        Class::Request => message.get(ie::TRANSACTION).map(|_| Message::Removal),
        _ => answer(message),
    }
}
