//! Sets a signal's power while it is on.

use super::dsp::{power, scale};
use crate::radio::Iq;

/// Power is judged over 4 µs, one Wi-Fi symbol.
const STRETCH: usize = 80;

/// The loudest stretches are passed over when finding the peak, so that one click is not it.
const CLICKS: usize = 4;

/// A stretch is on if it is within 13 dB of the peak. That takes in an LTE symbol that holds only
/// pilots, 8 dB below a full one, and leaves out the noise between a recording's bursts.
const ON: f64 = 0.05;

/// There is nothing to scale.
#[derive(Debug, thiserror::Error)]
#[error("the signal is silent")]
pub struct Silence;

/// Scales a signal to unit power while it is on, so that a rare burst is as loud as a steady signal.
pub fn normalise(samples: &mut [Iq]) -> Result<(), Silence> {
    let audible = |power: &f64| *power > f64::from(f32::MIN_POSITIVE);
    let mut powers: Vec<f64> = samples.chunks(STRETCH).map(power).filter(audible).collect();
    let rank = CLICKS.min(powers.len().checked_sub(1).ok_or(Silence)? / 2);
    let (_, &mut peak, _) = powers.select_nth_unstable_by(rank, |a, b| b.total_cmp(a));
    powers.retain(|&power| power >= ON * peak);
    let mean = powers.iter().sum::<f64>() / powers.len() as f64;
    scale(samples, mean.sqrt().recip() as f32);
    Ok(())
}
