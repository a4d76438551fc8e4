//! Bands that may be used only under a mechanism that charm does not provide.

use std::ops::Range;

use crate::radio::{Frequency, SAMPLE_RATE};

/// Why a channel is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Restriction {
    /// U-NII-2A and U-NII-2C, shared with radar.
    #[error(
        "a radar (DFS) channel, and charm provides no DFS: if something else does, name it in outside_authorisation"
    )]
    Dfs,
    /// The Citizens Broadband Radio Service.
    #[error(
        "a CBRS channel, and charm is no SAS client: if you hold a grant or a licence, name it in outside_authorisation"
    )]
    Cbrs,
}

const BANDS_MHZ: [(Range<u32>, Restriction); 3] = [
    (3550..3700, Restriction::Cbrs),
    (5250..5350, Restriction::Dfs),
    (5470..5725, Restriction::Dfs),
];

impl Restriction {
    /// The restriction on a band that any part of the 20 MHz around `channel` lies in.
    pub fn on(channel: Frequency) -> Option<Self> {
        let half = u64::from(SAMPLE_RATE) / 2;
        let (low, high) = (
            channel.hz().saturating_sub(half),
            channel.hz().saturating_add(half),
        );
        let hz = |mhz| Frequency::from_mhz(mhz).hz();
        let overlaps = |band: &Range<u32>| low < hz(band.end) && high > hz(band.start);
        BANDS_MHZ
            .iter()
            .find(|(band, _)| overlaps(band))
            .map(|&(_, restriction)| restriction)
    }
}
