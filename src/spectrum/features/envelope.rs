//! How power comes and goes in time.

use crate::radio::Iq;
use crate::spectrum::dsp::{BLOCK, coarsen, level, mean, quantiles, ratio, sum_by, vectorised};

/// How many features are added here.
pub const COUNT: usize = 5 + 4 + 2 + LAGS.len() + 3;

/// Blocks in one step of the envelope: 3.3 µs.
const STEP: usize = 8;

/// A level 3 dB over the quiet steps, which steady noise seldom reaches.
const BURST: f32 = std::f32::consts::LN_2;

/// In steps: within a short frame, a symbol of NR at 30 kHz and one of LTE, the two distances
/// between LTE's pilots, and a slot.
const LAGS: [usize; 7] = [1, 4, 11, 21, 64, 86, 150];

/// `powers` are the signal's block powers. Returns whether a burst stands out.
pub fn describe(signal: &[Iq], powers: &[f32], out: &mut Vec<f32>) -> bool {
    // The outermost steps hold what the removal of spurs leaves.
    let powers = &powers[STEP..powers.len() - STEP];
    let signal = &signal[STEP * BLOCK..][..powers.len() * BLOCK];
    let steps = coarsen(powers, STEP);
    let overall = mean(&steps);
    let levels: Vec<f32> = steps.iter().map(|&step| level(step, overall)).collect();
    let spread @ [_, quiet, .., loudest] = quantiles(&levels, [0.05, 0.25, 0.5, 0.9, 1.0]);
    out.extend(spread);
    let slow = quantiles(&coarsen(&steps, 10), [0.0, 0.25, 0.75, 1.0]);
    out.extend(slow.map(|power| level(power, overall)));

    // Kurtosis within each step, so that bursts do not count: 2 for noise and OFDM, less for
    // SC-FDMA, 1 for a constant envelope, and more for pulses.
    let squares = sum_by(&steps, |step| step * step) * STEP as f32;
    let fourth = vectorised!(sum_by(signal, |x| x.norm_sqr() * x.norm_sqr()));
    out.push(level(fourth * BLOCK as f32, squares));
    out.push(level(sum_by(powers, |power| power * power), squares));

    let swings: Vec<f32> = steps
        .iter()
        .map(|&step| ratio(step, overall).sqrt())
        .collect();
    let centre = mean(&swings);
    let swings: Vec<f32> = swings.iter().map(|swing| swing - centre).collect();
    let covariance = |lag: usize| {
        let products = swings.iter().zip(&swings[lag..]).map(|(a, b)| a * b);
        products.sum::<f32>() / (swings.len() - lag) as f32
    };
    let variance = covariance(0);
    out.extend(LAGS.map(|lag| ratio(covariance(lag), variance)));
    out.extend(bursts(&coarsen(&levels, 2)));
    loudest - quiet > BURST
}

/// The share of the time that is loud, the number of loud stretches, and the longest one's length.
fn bursts(levels: &[f32]) -> [f32; 3] {
    let [quiet, loud] = quantiles(levels, [0.05, 0.98]);
    // At least 3 dB down, so that a steady signal is one stretch.
    let threshold = loud - ((loud - quiet) / 2.0).max(0.7);
    let stretches = levels.split(|&level| level < threshold).map(<[f32]>::len);
    let lengths: Vec<usize> = stretches.filter(|&len| len > 0).collect();
    let share = |len: usize| len as f32 / levels.len() as f32;
    let longest = lengths.iter().copied().max().unwrap_or_default();
    [
        share(lengths.iter().sum()),
        (lengths.len() as f32).ln_1p(),
        share(longest),
    ]
}
