//! RIC Indication: a node reports, as a subscription told it to.
//!
//! ```text
//! node                                               RIC
//!  │──────────────── RIC INDICATION ────────────────►│
//! ```

use bytes::Bytes;

use super::{Message, Route, ToRic};
use crate::e2::ap::asn::{self, Criticality};
use crate::e2::ap::{Class, Incoming, Layout, Outgoing, Procedure, ie};

/// The procedure and its messages.
pub static PROCEDURE: Procedure = Procedure {
    code: 5,
    criticality: Criticality::ignore,
    request: Layout {
        name: "RICindication",
        ies: &[
            ie::REQUEST_ID.mandatory(),
            ie::FUNCTION_ID.mandatory(),
            ie::ACTION_ID.mandatory(),
            ie::INDICATION_NUMBER.optional(),
            ie::INDICATION_TYPE.mandatory(),
            ie::INDICATION_HEADER.mandatory(),
            ie::INDICATION_MESSAGE.mandatory(),
            ie::CALL.optional(),
        ],
    },
    success: None,
    failure: None,
};

/// One report of a subscribed action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Indication {
    /// The subscription.
    pub route: Route,
    /// Which of its actions reports.
    pub action: u8,
    /// The service model's header.
    pub header: Bytes,
    /// The service model's message.
    pub message: Bytes,
}

impl Indication {
    pub(super) fn write(self) -> Outgoing {
        self.route
            .write(&PROCEDURE, Class::Request)
            .with(ie::ACTION_ID, &asn::RICactionID(self.action))
            .with(ie::INDICATION_TYPE, &asn::RICindicationType::report)
            .with(ie::INDICATION_HEADER, &self.header.into())
            .with(ie::INDICATION_MESSAGE, &self.message.into())
    }
}

pub(super) fn read(message: &mut Incoming) -> Option<Message> {
    Some(Message::ToRic(ToRic::Indication(Indication {
        route: Route::read(message)?,
        action: message.get(ie::ACTION_ID)?.0,
        header: message.get(ie::INDICATION_HEADER)?.into(),
        message: message.get(ie::INDICATION_MESSAGE)?.into(),
    })))
}
