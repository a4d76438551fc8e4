//! RIC Service Query: a RIC checks its list of a node's functions, or that the node is alive.
//!
//! ```text
//! node                                               RIC
//!  │◄────────────── RIC SERVICE QUERY ───────────────│
//!  │───── RIC SERVICE UPDATE, same transaction ─────►│
//!  │◄──────── RIC SERVICE UPDATE ACKNOWLEDGE ────────│
//! ```

use super::{Message, RanFunction, service_update};
use crate::e2::ap::asn::{self, Criticality};
use crate::e2::ap::{Class, Incoming, Layout, Outgoing, Procedure, ie};

/// The procedure and its messages.
pub static PROCEDURE: Procedure = Procedure {
    code: 6,
    criticality: Criticality::ignore,
    request: Layout {
        name: "RICserviceQuery",
        ies: &[
            ie::TRANSACTION.mandatory(),
            ie::FUNCTIONS_ACCEPTED.optional(),
        ],
    },
    success: None,
    failure: None,
};

/// What the RIC believes.
pub struct Request {
    /// The update has to repeat it.
    pub transaction: asn::TransactionID,
    known: Vec<asn::RANfunctionIDItem>,
}

impl Request {
    /// The Service Update that takes the RIC from what it believes to `functions`.
    pub fn update(&self, functions: &[RanFunction]) -> Outgoing {
        let known = |function: &RanFunction| {
            let item = self
                .known
                .iter()
                .find(|item| item.ran_function_id.0 == function.id);
            item.map(|item| item.ran_function_revision)
        };
        let added = functions.iter().filter(|f| known(f).is_none());
        let modified = functions
            .iter()
            .filter(|f| known(f).is_some_and(|r| r != f.revision));
        let offered = |id| functions.iter().any(|function| function.id == id);
        let deleted = self
            .known
            .iter()
            .filter(|item| !offered(item.ran_function_id.0));
        Outgoing::new(&service_update::PROCEDURE, Class::Request)
            .list(
                ie::FUNCTIONS_ADDED,
                ie::FUNCTION,
                added.map(RanFunction::to_item),
            )
            .list(
                ie::FUNCTIONS_MODIFIED,
                ie::FUNCTION,
                modified.map(RanFunction::to_item),
            )
            .list(
                ie::FUNCTIONS_DELETED,
                ie::FUNCTION_REVISION,
                deleted.cloned(),
            )
    }
}

pub(super) fn read(message: &mut Incoming) -> Option<Message> {
    Some(Message::ServiceQuery(Request {
        transaction: message.get(ie::TRANSACTION)?,
        known: message.list(ie::FUNCTIONS_ACCEPTED, ie::FUNCTION_REVISION),
    }))
}
