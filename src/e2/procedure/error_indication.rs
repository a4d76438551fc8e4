//! Error Indication: a complaint about a message that has no failure message of its own.
//!
//! ```text
//! either end                                    the other
//!  │─────────────── ERROR INDICATION ───────────────►│
//! ```

use std::fmt;

use super::{Message, RequestId, find};
use crate::e2::ap::asn::{Criticality, Diagnosis};
use crate::e2::ap::{Cause, Class, Incoming, Layout, Outgoing, Procedure, describe, ie};

/// The procedure and its messages.
pub static PROCEDURE: Procedure = Procedure {
    code: 2,
    criticality: Criticality::ignore,
    request: Layout {
        name: "ErrorIndication",
        ies: &[
            ie::TRANSACTION.optional(),
            ie::REQUEST_ID.optional(),
            ie::FUNCTION_ID.optional(),
            ie::CAUSE.optional(),
            ie::DIAGNOSTICS.optional(),
        ],
    },
    success: None,
    failure: None,
};

/// The peer's complaint about something that we sent. Every part of it is optional.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ErrorIndication {
    /// What was wrong.
    pub cause: Option<Cause>,
    /// The request that it concerns.
    pub request: Option<RequestId>,
    /// The RAN function that it concerns.
    pub function: Option<u16>,
    /// The code of the procedure that it concerns.
    pub procedure: Option<u8>,
    faults: Vec<Diagnosis>,
}

impl ErrorIndication {
    /// A failure message, where it ends nothing and is only worth a line in the log.
    pub(in crate::e2) fn refusal(procedure: &Procedure, cause: Cause) -> Self {
        Self {
            cause: Some(cause),
            procedure: Some(procedure.code),
            ..Self::default()
        }
    }
}

impl fmt::Display for ErrorIndication {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.cause {
            Some(cause) => write!(f, "{cause}")?,
            None => f.write_str("no cause given")?,
        }
        if let Some(code) = self.procedure {
            match find(code) {
                Some((procedure, _)) => {
                    write!(f, ", in the procedure of {}", procedure.request.name)?
                }
                None => write!(f, ", in procedure {code}")?,
            }
        }
        if let Some(request) = self.request {
            write!(f, ", request {}/{}", request.requestor, request.instance)?;
        }
        if let Some(function) = self.function {
            write!(f, ", RAN function {function}")?;
        }
        if !self.faults.is_empty() {
            write!(f, ": {}", describe(&self.faults))?;
        }
        Ok(())
    }
}

/// Complains of a PDU that could not even be opened.
pub fn bare(cause: &Cause) -> Outgoing {
    Outgoing::new(&PROCEDURE, Class::Request).with(ie::CAUSE, cause)
}

/// Complains of `message`.
pub fn about(message: &Incoming, cause: &Cause) -> Outgoing {
    bare(cause)
        .answering(message)
        .with(ie::DIAGNOSTICS, &message.full_diagnostics())
}

pub(super) fn read(message: &mut Incoming) -> Option<Message> {
    let (procedure, faults) = match message.get(ie::DIAGNOSTICS) {
        Some(given) => (given.procedure_code, given.i_es_criticality_diagnostics),
        None => (None, None),
    };
    Some(Message::Error(ErrorIndication {
        cause: message.get(ie::CAUSE),
        request: message.get(ie::REQUEST_ID).map(RequestId::from),
        function: message.get(ie::FUNCTION_ID).map(|id| id.0),
        procedure,
        faults: faults.unwrap_or_default(),
    }))
}
