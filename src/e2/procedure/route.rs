//! What ties the messages of a RIC service together.

use crate::e2::ap::{Class, Incoming, Outgoing, Procedure, asn, ie};

/// A RIC's name for one of its requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequestId {
    /// Who in the RIC asks.
    pub requestor: u16,
    /// Which of its requests this is.
    pub instance: u16,
}

impl From<asn::RICrequestID> for RequestId {
    fn from(id: asn::RICrequestID) -> Self {
        Self {
            requestor: id.ric_requestor_id,
            instance: id.ric_instance_id,
        }
    }
}

/// The two ends of a subscription or a control. Every message about it repeats them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Route {
    /// The request, in the RIC.
    pub request: RequestId,
    /// The RAN function, in the node: 0 to 4095.
    pub function: u16,
}

impl Route {
    pub(super) fn read(message: &mut Incoming) -> Option<Self> {
        Some(Self {
            request: message.get(ie::REQUEST_ID)?.into(),
            function: message.get(ie::FUNCTION_ID)?.0,
        })
    }

    /// Begins a message on this route.
    pub(super) fn write(self, procedure: &'static Procedure, class: Class) -> Outgoing {
        let request = asn::RICrequestID::new(self.request.requestor, self.request.instance);
        Outgoing::new(procedure, class)
            .with(ie::REQUEST_ID, &request)
            .with(ie::FUNCTION_ID, &asn::RANfunctionID(self.function))
    }
}
