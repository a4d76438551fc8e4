//! RIC Service Update: a node's functions have changed.
//!
//! ```text
//! node                                               RIC
//!  │────────────── RIC SERVICE UPDATE ──────────────►│
//!  │◄──────── RIC SERVICE UPDATE ACKNOWLEDGE ────────│
//!  │◄──────── or RIC SERVICE UPDATE FAILURE ─────────│
//! ```

use std::collections::BTreeMap;

use bytes::Bytes;
use rasn::types::Ia5String;

use super::{Message, answer};
use crate::e2::ap::asn::{self, Criticality};
use crate::e2::ap::ie::{self, Ie};
use crate::e2::ap::{Class, Incoming, Layout, Outgoing, Procedure};

/// The most functions that a node can have (maxofRANfunctionID).
const MAX_FUNCTIONS: usize = 256;

/// The most octets in their definitions and OIDs, which updates could otherwise pile up.
const MAX_OCTETS: usize = 1 << 20;

/// The procedure and its messages.
pub static PROCEDURE: Procedure = Procedure {
    code: 7,
    criticality: Criticality::reject,
    request: Layout {
        name: "RICserviceUpdate",
        ies: &[
            ie::TRANSACTION.mandatory(),
            ie::FUNCTIONS_ADDED.optional(),
            ie::FUNCTIONS_MODIFIED.optional(),
            ie::FUNCTIONS_DELETED.optional(),
        ],
    },
    success: Some(Layout {
        name: "RICserviceUpdateAcknowledge",
        ies: &[
            ie::TRANSACTION.mandatory(),
            ie::FUNCTIONS_ACCEPTED.optional(),
            ie::FUNCTIONS_REJECTED.optional(),
        ],
    }),
    failure: Some(Layout {
        name: "RICserviceUpdateFailure",
        ies: &[
            ie::TRANSACTION.mandatory(),
            ie::CAUSE.critical().mandatory(),
            ie::TIME_TO_WAIT.optional(),
            ie::DIAGNOSTICS.optional(),
        ],
    }),
};

/// A service model, as one node offers it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RanFunction {
    /// Its number within the node, 0 to 4095. Vendors differ, so find a function by its OID.
    pub id: u16,
    /// Which service model it is. ASCII, though not every peer sends a well-formed OID.
    pub oid: String,
    /// Changes with the definition: 0 to 4095.
    pub revision: u16,
    /// What it can do, in the service model's terms.
    pub definition: Bytes,
}

impl RanFunction {
    pub(super) fn read(message: &mut Incoming, list: Ie<asn::FunctionList>) -> Vec<Self> {
        let function = |item: asn::RANfunctionItem| Self {
            id: item.ran_function_id.0,
            oid: item.ran_function_oid.into(),
            revision: item.ran_function_revision,
            definition: item.ran_function_definition.into(),
        };
        message
            .list(list, ie::FUNCTION)
            .into_iter()
            .map(function)
            .collect()
    }

    pub(super) fn to_item(&self) -> asn::RANfunctionItem {
        let oid = Ia5String::try_from(self.oid.escape_default().to_string());
        asn::RANfunctionItem::new(
            asn::RANfunctionID(self.id),
            self.definition.clone().into(),
            self.revision,
            oid.expect("escaped text is ASCII"),
        )
    }

    pub(super) fn to_revision(&self) -> asn::RANfunctionIDItem {
        asn::RANfunctionIDItem::new(asn::RANfunctionID(self.id), self.revision)
    }
}

/// The changes to a node's functions.
pub struct Request {
    /// Added or modified: a RIC that has lost count is best served by not telling them apart.
    changed: Vec<RanFunction>,
    deleted: Vec<asn::RANfunctionIDItem>,
}

impl Request {
    /// What becomes of `functions`, in the order of their ids, unless that is too much.
    pub fn apply(&self, functions: &[RanFunction]) -> Option<Vec<RanFunction>> {
        let deleted = |id| self.deleted.iter().any(|item| item.ran_function_id.0 == id);
        let kept = functions.iter().filter(|function| !deleted(function.id));
        let by_id: BTreeMap<_, _> = kept.chain(&self.changed).map(|f| (f.id, f)).collect();
        let octets: usize = by_id
            .values()
            .map(|f| f.definition.len() + f.oid.len())
            .sum();
        let fits = by_id.len() <= MAX_FUNCTIONS && octets <= MAX_OCTETS;
        fits.then(|| by_id.into_values().cloned().collect())
    }

    /// Accepts every change.
    pub fn accept(&self) -> Outgoing {
        let accepted = self.changed.iter().map(RanFunction::to_revision);
        Outgoing::new(&PROCEDURE, Class::Success).list(
            ie::FUNCTIONS_ACCEPTED,
            ie::FUNCTION_REVISION,
            accepted,
        )
    }
}

pub(super) fn read(message: &mut Incoming) -> Option<Message> {
    if message.class != Class::Request {
        return answer(message);
    }
    message.get(ie::TRANSACTION)?;
    let mut changed = RanFunction::read(message, ie::FUNCTIONS_ADDED);
    changed.extend(RanFunction::read(message, ie::FUNCTIONS_MODIFIED));
    let deleted = message.list(ie::FUNCTIONS_DELETED, ie::FUNCTION_REVISION);
    Some(Message::ServiceUpdate(Request { changed, deleted }))
}
