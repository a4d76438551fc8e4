//! How the value of one IE is coded.

use rasn::error::{DecodeError, EncodeError};
use serde_json::Value as Json;

use super::{Cause, asn};

/// What an IE can hold: any generated type, or one of ours that outlasts unknown extensions.
pub trait Value: Sized {
    /// From aligned PER.
    fn from_per(octets: &[u8]) -> Result<Self, DecodeError>;
    /// To aligned PER.
    fn to_per(&self) -> Result<Vec<u8>, EncodeError>;
    /// To JSON, by the rules of X.697.
    fn to_json(&self) -> Result<Json, EncodeError>;
}

impl<T: rasn::Decode + rasn::Encode> Value for T {
    fn from_per(octets: &[u8]) -> Result<Self, DecodeError> {
        rasn::aper::decode(octets)
    }

    fn to_per(&self) -> Result<Vec<u8>, EncodeError> {
        rasn::aper::encode(self)
    }

    fn to_json(&self) -> Result<Json, EncodeError> {
        let mut encoder = rasn::jer::enc::Encoder::new();
        self.encode(&mut encoder)?;
        encoder.to_json()
    }
}

/// An action that a node did not admit, and why.
///
/// It is coded as an admitted action followed by a cause, which begins on an octet boundary. That
/// gets an unknown cause past the generated type, which would fail on it.
pub struct RefusedAction(pub u8, pub Cause);

impl Value for RefusedAction {
    fn from_per(octets: &[u8]) -> Result<Self, DecodeError> {
        if let Ok(item) = asn::RICactionNotAdmittedItem::from_per(octets) {
            return Ok(Self(item.ric_action_id.0, Cause::known(item.cause)));
        }
        let (action, cause) =
            rasn::aper::decode_with_remainder::<asn::RICactionAdmittedItem>(octets)?;
        Ok(Self(action.ric_action_id.0, Cause::from_per(cause)?))
    }

    fn to_per(&self) -> Result<Vec<u8>, EncodeError> {
        let action = asn::RICactionAdmittedItem::new(asn::RICactionID(self.0));
        Ok([action.to_per()?, self.1.to_per()?].concat())
    }

    fn to_json(&self) -> Result<Json, EncodeError> {
        Ok(serde_json::json!({ "ricActionID": self.0, "cause": self.1.to_json()? }))
    }
}
