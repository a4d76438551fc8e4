//! Why a procedure failed.

use std::fmt;

use bytes::Bytes;
use rasn::error::{DecodeError, EncodeError};
use rasn::types::Enumerated;
use serde_json::{Value as Json, json};

use super::Value;
use super::asn::Cause::{e2Node, misc, protocol, ricRequest, ricService, transport};
use super::asn::{
    self, CauseMisc as Misc, CauseProtocol as Protocol, CauseRICrequest as Request,
    CauseRICservice as Service,
};

/// E2AP's Cause IE. One from a later version of E2AP is kept as it came.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause(Repr);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Repr {
    Known(asn::Cause),
    Unknown(Bytes),
}

impl Cause {
    /// The node has no RAN function with this id.
    pub const FUNCTION_ID_INVALID: Self = Self::request(Request::ran_function_id_invalid);
    /// The function cannot do this action.
    pub const ACTION_NOT_SUPPORTED: Self = Self::request(Request::action_not_supported);
    /// There is no subscription with this request id.
    pub const REQUEST_ID_UNKNOWN: Self = Self::request(Request::request_id_unknown);
    /// The control's header or message cannot be read.
    pub const CONTROL_MESSAGE_INVALID: Self = Self::request(Request::control_message_invalid);
    /// The control was understood and not carried out.
    pub const CONTROL_FAILED: Self = Self::request(Request::control_failed_to_execute);
    /// The subscription's trigger cannot be read or met. E2AP 2 does not define it.
    pub const EVENT_TRIGGER_NOT_SUPPORTED: Self = Self::request(Request::eventTriggerNotSupported);
    /// The function has no room for the request.
    pub const RESOURCE_LIMIT: Self = Self::request(Request::function_resource_limit);
    /// An operator asked for it.
    pub const OM_INTERVENTION: Self = Self::known(misc(Misc::om_intervention));
    /// No reason is given.
    pub const UNSPECIFIED: Self = Self::known(misc(Misc::unspecified));

    pub(in crate::e2) const RIC_LIMIT: Self = Self::known(ricService(Service::ric_resource_limit));
    pub(in crate::e2) const UNDECODABLE: Self = Self::protocol(Protocol::transfer_syntax_error);
    pub(in crate::e2) const REJECTED: Self = Self::protocol(Protocol::abstract_syntax_error_reject);
    pub(in crate::e2) const IGNORED: Self =
        Self::protocol(Protocol::abstract_syntax_error_ignore_and_notify);
    pub(in crate::e2) const MALFORMED: Self =
        Self::protocol(Protocol::abstract_syntax_error_falsely_constructed_message);
    pub(in crate::e2) const WRONG_STATE: Self =
        Self::protocol(Protocol::message_not_compatible_with_receiver_state);

    pub(super) const fn known(cause: asn::Cause) -> Self {
        Self(Repr::Known(cause))
    }

    const fn request(cause: Request) -> Self {
        Self::known(ricRequest(cause))
    }

    const fn protocol(cause: Protocol) -> Self {
        Self::known(protocol(cause))
    }
}

impl Value for Cause {
    fn from_per(octets: &[u8]) -> Result<Self, DecodeError> {
        match asn::Cause::from_per(octets) {
            Ok(cause) => Ok(Self::known(cause)),
            // The shortest extension takes two octets, and no sensible one takes many.
            Err(_) if (2..=16).contains(&octets.len()) => {
                Ok(Self(Repr::Unknown(Bytes::copy_from_slice(octets))))
            }
            Err(error) => Err(error),
        }
    }

    fn to_per(&self) -> Result<Vec<u8>, EncodeError> {
        match &self.0 {
            Repr::Known(cause) => cause.to_per(),
            Repr::Unknown(octets) => Ok(octets.to_vec()),
        }
    }

    fn to_json(&self) -> Result<Json, EncodeError> {
        match &self.0 {
            Repr::Known(cause) => cause.to_json(),
            Repr::Unknown(octets) => Ok(json!({ "unknown": hex::encode_upper(octets) })),
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (name, group) = match &self.0 {
            Repr::Known(ricRequest(Request::eventTriggerNotSupported)) => {
                ("event-trigger-not-supported", "RIC request")
            }
            Repr::Known(ricRequest(cause)) => (cause.identifier(), "RIC request"),
            Repr::Known(ricService(cause)) => (cause.identifier(), "RIC service"),
            Repr::Known(e2Node(cause)) => (cause.identifier(), "E2 node"),
            Repr::Known(transport(cause)) => (cause.identifier(), "transport"),
            Repr::Known(protocol(cause)) => (cause.identifier(), "protocol"),
            Repr::Known(misc(cause)) => (cause.identifier(), "miscellaneous"),
            Repr::Unknown(octets) => {
                return write!(f, "a cause that E2AP 3.01 does not define (0x{octets:x})");
            }
        };
        write!(f, "{} ({group})", name.replace('-', " "))
    }
}
