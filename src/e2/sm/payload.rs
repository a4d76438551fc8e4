//! The wrapper that marks an octet string as ours, and gives its version.

use bytes::Bytes;
use rasn::types::OctetString;
use serde_json::Value as Json;

use super::asn::{self, Content};
use super::{Error, VERSION};
use crate::e2::ap::Value;

const MODEL: &[u8] = b"CHM";

pub fn wrap(content: Content) -> Result<Bytes, Error> {
    let payload = asn::Payload::new(OctetString::from_static(MODEL), VERSION, content);
    Ok(payload.to_per()?.into())
}

pub fn open(octets: &[u8]) -> Result<Content, Error> {
    // Read before decoding, since the rest of another version may not decode.
    match octets.strip_prefix(MODEL) {
        Some([VERSION, ..]) => Ok(asn::Payload::from_per(octets)?.content),
        Some([version, ..]) => Err(Error::Version(*version)),
        _ => Err(Error::Foreign),
    }
}

/// The content as JSON, if `octets` are a payload of ours.
pub fn show_payload(octets: &[u8]) -> Option<Json> {
    open(octets).ok()?.to_json().ok()
}

/// The report as JSON, if `octets` are a whole one.
pub fn show_report(octets: &[u8]) -> Option<Json> {
    asn::Report::from_per(octets).ok()?.to_json().ok()
}
