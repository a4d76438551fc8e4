//! Constellations, carrying random data.

use rand::Rng as _;

use super::dsp::{Transform, scale};
use super::random::{Draw, Rng};
use crate::radio::Iq;

/// A constellation of unit mean power.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modulation {
    /// Two points on the real axis.
    Bpsk,
    /// Four points.
    Qpsk,
    /// 16 points.
    Qam16,
    /// 64 points.
    Qam64,
    /// 256 points.
    Qam256,
}

impl Modulation {
    /// One that a cellular shared channel uses.
    pub(super) fn random(rng: &mut Rng) -> Self {
        rng.pick(&[Self::Qpsk, Self::Qam16, Self::Qam64, Self::Qam256])
    }

    /// Overwrites `symbols` with random points times `gain`.
    pub(super) fn fill(self, symbols: &mut [Iq], gain: f32, rng: &mut Rng) {
        // The highest level's index on each axis, which is also the mask for a random one.
        let (top_i, top_q): (u8, u8) = match self {
            Self::Bpsk => (1, 0),
            Self::Qpsk => (1, 1),
            Self::Qam16 => (3, 3),
            Self::Qam64 => (7, 7),
            Self::Qam256 => (15, 15),
        };
        let power = |top: u8| f32::from(top) * f32::from(top + 2) / 3.0;
        let unit = gain / (power(top_i) + power(top_q)).sqrt();
        let level = |bits: u8, top: u8| (f32::from(2 * (bits & top)) - f32::from(top)) * unit;
        for eight in symbols.chunks_mut(8) {
            for (symbol, bits) in eight.iter_mut().zip(rng.next_u64().to_le_bytes()) {
                *symbol = Iq::new(level(bits, top_i), level(bits >> 4, top_q));
            }
        }
    }

    /// As [`Self::fill`], then spread over the subcarriers by a DFT, as in SC-FDMA.
    pub(super) fn fill_spread(self, tones: &mut [Iq], gain: f32, rng: &mut Rng) {
        self.fill(tones, gain, rng);
        Transform::forward(tones.len()).run(tones);
        scale(tones, (tones.len() as f32).sqrt().recip());
    }
}
