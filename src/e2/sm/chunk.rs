//! Cuts reports into indications that each fit a PDU.

use bytes::Bytes;

use super::asn::{ChunkHeader, Content};
use super::{Error, payload, report};
use crate::e2::{Indication, MAX_PDU, Route};
use crate::radio::Report;

/// What a full PDU holds besides its chunk, whatever its numbers: 8 octets of envelope, 25 of the
/// four IEs that route it, 16 of the header IE, and 7 that begin the message IE.
const OVERHEAD: usize = 56;

const MAX_CHUNK: usize = MAX_PDU - OVERHEAD;

/// Numbers the reports of one subscription, and cuts them up.
#[derive(Debug, Default)]
pub struct Chunker {
    next: u16,
}

impl Chunker {
    /// The indications that carry `report`, in the order of sending.
    pub fn split(&mut self, route: Route, report: &Report) -> Result<Vec<Indication>, Error> {
        let encoded = Bytes::from(report::encode(report)?);
        let number = self.next;
        self.next = number.wrapping_add(1);
        // The largest report makes 529 chunks.
        let chunks = encoded.len().div_ceil(MAX_CHUNK) as u16;
        let indication = |(index, chunk)| {
            let header = ChunkHeader::new(number, index, chunks);
            Ok(Indication {
                route,
                action: report::action(report),
                header: payload::wrap(Content::indicationHeader(header))?,
                message: encoded.slice_ref(chunk),
            })
        };
        (0..)
            .zip(encoded.chunks(MAX_CHUNK))
            .map(indication)
            .collect()
    }
}
