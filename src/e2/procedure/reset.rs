//! Reset: both ends forget every subscription, and keep what E2 Setup told them.
//!
//! ```text
//! either end                                    the other
//!  │──────────────── RESET REQUEST ─────────────────►│
//!  │◄──────────────── RESET RESPONSE ────────────────│
//! ```

use super::{Message, answer};
use crate::e2::ap::asn::Criticality;
use crate::e2::ap::{Cause, Class, Incoming, Layout, Outgoing, Procedure, ie};

/// The procedure and its messages.
pub static PROCEDURE: Procedure = Procedure {
    code: 3,
    criticality: Criticality::reject,
    request: Layout {
        name: "ResetRequest",
        ies: &[ie::TRANSACTION.mandatory(), ie::CAUSE.mandatory()],
    },
    success: Some(Layout {
        name: "ResetResponse",
        ies: &[ie::TRANSACTION.mandatory(), ie::DIAGNOSTICS.optional()],
    }),
    failure: None,
};

/// Asks for a reset.
pub fn request(cause: &Cause) -> Outgoing {
    Outgoing::new(&PROCEDURE, Class::Request).with(ie::CAUSE, cause)
}

pub(super) fn read(message: &mut Incoming) -> Option<Message> {
    match message.class {
        Class::Request => message.get(ie::TRANSACTION).map(|_| Message::Reset),
        _ => answer(message),
    }
}
