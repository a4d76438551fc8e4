//! E2SM-CHARM, our service model: the types of [`crate::radio`] as E2AP's payloads.
//!
//! `asn1/e2sm-charm.asn` defines the encoding, and `docs/service-model.md` the meaning. Whatever
//! is decoded here keeps the promises of its type, and what would not is never encoded.

mod chunk;
mod control;
mod function;
mod iq;
mod payload;
mod reassembly;
mod report;
mod subscription;
mod units;

pub use chunk::Chunker;
pub use control::{answer, control, read_answer, read_control};
pub use function::{capabilities, function};
pub(super) use payload::{show_payload, show_report};
pub use reassembly::Reassembler;
pub use subscription::{CSI_ACTION, SENSING_ACTION, STATE_ACTION, Subscription};

use generated::e2_sm_charm as asn;

#[allow(clippy::all, missing_docs)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/e2sm-charm.rs"));
}

/// The service model's name.
pub const NAME: &str = "E2SM-CHARM";

/// The RAN function OID: a UUID under the arc that X.667 leaves open to all.
pub const OID: &str = "2.25.312829891642249575655415904159758519761";

/// Changes only when the two ends could no longer understand each other.
pub const VERSION: u8 = 1;

/// A payload that cannot be read or written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// It belongs to another service model.
    #[error("not a payload of {NAME}")]
    Foreign,
    /// It belongs to another version of this one.
    #[error(
        "the peer speaks version {0} of {NAME}, and this program version {VERSION}: upgrade the older of the two"
    )]
    Version(u8),
    /// It breaks the ASN.1 module.
    #[error("{NAME} payload is malformed or out of range: {0}")]
    Coding(String),
    /// It is another kind of payload than its place calls for.
    #[error("expected {0} of {NAME}")]
    Expected(&'static str),
    /// It breaks this rule.
    #[error("{NAME} requires that {0}")]
    Rule(&'static str),
}

impl From<rasn::error::DecodeError> for Error {
    fn from(error: rasn::error::DecodeError) -> Self {
        Self::Coding(error.kind.to_string())
    }
}

impl From<rasn::error::EncodeError> for Error {
    fn from(error: rasn::error::EncodeError) -> Self {
        Self::Coding(error.kind.to_string())
    }
}

fn require(kept: bool, rule: &'static str) -> Result<(), Error> {
    if kept { Ok(()) } else { Err(Error::Rule(rule)) }
}
