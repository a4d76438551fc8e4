//! Signals that are neither cellular nor Wi-Fi: what is sent, and when and where it is sent.

mod angle;
mod linear;
mod waveform;

use std::time::Duration;

use rand::RngExt;

pub use linear::Ofdm;
pub use waveform::Waveform;

use super::Hz;
use super::dsp::{RATE, add, in_samples, mix};
use super::random::{Draw, Rng};
use crate::radio::{Iq, WINDOW_LEN};

/// When a transmitter is on. The first burst begins at time zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bursts {
    /// The length of a burst.
    pub on: Duration,
    /// The pause after it.
    pub off: Duration,
}

/// A transmitter of some other kind, of unit power while it is on.
#[derive(Clone, Debug, PartialEq)]
pub struct Signal {
    /// What it sends.
    pub waveform: Waveform,
    /// Its distance from the centre of the band.
    pub offset: Hz,
    /// Each burst hops up to this far to either side of `offset`.
    pub hop: Hz,
    /// None if it never pauses.
    pub bursts: Option<Bursts>,
}

impl Signal {
    /// Any such transmitter.
    pub fn random(rng: &mut Rng) -> Self {
        Self::sending(Waveform::random(rng), rng)
    }

    /// A transmitter of `waveform`, at a place and with a rhythm that suit it.
    ///
    /// It stays in the middle 15 MHz if it fits there, so that a narrower receiver still hears it.
    pub fn sending(waveform: Waveform, rng: &mut Rng) -> Self {
        // Ranges in microseconds, and the share of such transmitters that never pause.
        let (on, off, steady) = match waveform {
            Waveform::Ble { .. } => (80.0..2120.0, 150.0..2000.0, 0.1),
            Waveform::Zigbee => (350.0..4256.0, 192.0..3000.0, 0.1),
            Waveform::Radar { .. } => (0.5..100.0, 100.0..1500.0, 0.0),
            Waveform::Fm { .. } | Waveform::Tone | Waveform::Lora { .. } => {
                (200.0..5000.0, 100.0..2000.0, 0.85)
            }
            Waveform::Qam { .. } | Waveform::Ofdm(_) | Waveform::Fsk { .. } => {
                (150.0..4000.0, 50.0..3000.0, 0.5)
            }
            // Steady noise across the band is a clear channel.
            Waveform::Noise { width } => (
                20.0..700.0,
                100.0..1000.0,
                if width.0 < 8e6 { 0.4 } else { 0.0 },
            ),
        };
        let [on, off] =
            [on, off].map(|micros| Duration::from_secs_f64(rng.log_uniform(micros) / 1e6));
        let room = (15e6 - waveform.width().0).max(0.0) / 2.0;
        let hops = matches!(waveform, Waveform::Ble { .. } | Waveform::Fsk { .. }) && rng.random();
        let offset = match waveform {
            // A tone at the very centre is a receiver's DC offset.
            Waveform::Tone => rng.pick(&[-1.0, 1.0]) * rng.random_range(100e3..room),
            _ if hops || rng.chance(0.25) => 0.0,
            _ => rng.within(room),
        };
        Self {
            waveform,
            offset: Hz(offset),
            hop: Hz(if hops { room } else { 0.0 }),
            bursts: (!rng.chance(steady)).then_some(Bursts { on, off }),
        }
    }

    /// `len` samples from `start` after the beginning of a burst.
    pub fn generate(&self, start: Duration, len: usize, rng: &mut Rng) -> Vec<Iq> {
        let mut output = vec![Iq::ZERO; len];
        let Some(Bursts { on, off }) = self.bursts else {
            // Far enough in to be past any preamble, and at any phase of a symbol.
            let skipped = rng.random_range(WINDOW_LEN / 8..WINDOW_LEN / 4);
            self.add_burst(&mut output, skipped, skipped + len, rng);
            return output;
        };
        let (on, period) = (
            in_samples(on).ceil() as usize,
            in_samples(on + off).ceil().max(1.0) as usize,
        );
        let start = in_samples(start) as usize % period;
        for burst in (0..start + len).step_by(period) {
            let (first, end) = (burst.max(start), (burst + on).min(start + len));
            if first < end {
                self.add_burst(
                    &mut output[first - start..end - start],
                    first - burst,
                    on,
                    rng,
                );
            }
        }
        output
    }

    /// Adds a burst of `whole` samples, less its first `skipped`.
    fn add_burst(&self, output: &mut [Iq], skipped: usize, whole: usize, rng: &mut Rng) {
        // Beyond its opening a burst is the same throughout, so a long lead-in need not be made.
        let skipped = skipped.min(WINDOW_LEN);
        let mut burst = self.waveform.burst(skipped + output.len(), whole, rng);
        let offset = self.offset.0 + rng.within(self.hop.0);
        mix(&mut burst[skipped..], rng.phasor(), offset / RATE);
        add(output, &burst[skipped..]);
    }
}
