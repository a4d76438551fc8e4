//! The shape of a procedure: which messages it has, and which IEs they hold.

use super::asn::{Criticality, E2APPDU, Envelope};
use super::ie::Slot;

/// A message's part in its procedure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// The initiating message.
    Request,
    /// The successful outcome.
    Success,
    /// The unsuccessful outcome.
    Failure,
}

impl Class {
    /// Takes a PDU apart.
    pub fn open(pdu: E2APPDU) -> (Self, Envelope) {
        match pdu {
            E2APPDU::initiatingMessage(envelope) => (Self::Request, envelope),
            E2APPDU::successfulOutcome(envelope) => (Self::Success, envelope),
            E2APPDU::unsuccessfulOutcome(envelope) => (Self::Failure, envelope),
        }
    }

    /// Puts a PDU together.
    pub fn seal(self, envelope: Envelope) -> E2APPDU {
        match self {
            Self::Request => E2APPDU::initiatingMessage(envelope),
            Self::Success => E2APPDU::successfulOutcome(envelope),
            Self::Failure => E2APPDU::unsuccessfulOutcome(envelope),
        }
    }
}

/// An elementary procedure.
pub struct Procedure {
    /// Its ProcedureCode.
    pub code: u8,
    /// What a receiver that does not know it is to do.
    pub criticality: Criticality,
    /// The message that starts it.
    pub request: Layout,
    /// The answer if all went well.
    pub success: Option<Layout>,
    /// The answer if not.
    pub failure: Option<Layout>,
}

impl Procedure {
    /// Its message of this class, if it has one.
    pub fn layout(&self, class: Class) -> Option<&Layout> {
        match class {
            Class::Request => Some(&self.request),
            Class::Success => self.success.as_ref(),
            Class::Failure => self.failure.as_ref(),
        }
    }
}

/// One message.
pub struct Layout {
    /// Its name in the specification's ASN.1.
    pub name: &'static str,
    /// The IEs that we understand in it, in the order of sending.
    pub ies: &'static [Slot],
}

impl Layout {
    /// The place of the IE with this id, if it has one here.
    pub fn slot(&self, id: u16) -> Option<&Slot> {
        self.ies.iter().find(|slot| slot.id == id)
    }
}
