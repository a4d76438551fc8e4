//! Removes DC and steady tones from a spectrum. A receiver makes these itself, often with more
//! power than its noise, and they would pass for a signal in every correlation.

use super::dsp::{energy, quantiles, ratio, vectorised};
use crate::radio::Iq;

/// Bins whose power is averaged. The median of five such bands follows a signal as narrow as one
/// resource block of LTE, and does not follow a tone.
const BAND: usize = 50;

/// A bin of noise stands this far over its surroundings once in ten million.
const THRESHOLD: f32 = 16.0;

/// More lines than this are a periodic signal's, and stay.
const MAX_SPURS: usize = 16;

/// Bins on each side of a tone that are zeroed, and on each side of DC, which drifts.
const CORE: isize = 3;
const DC_CORE: isize = 6;

/// A tone's leakage is measured up to this many bins away, and removed up to this many.
const FITTED: isize = 40;
const REACH: f32 = 2000.0;

/// Cleans a centred spectrum of 1 kHz bins. Returns the energy of the strongest tone beside DC.
pub fn remove(bins: &mut [Iq]) -> f32 {
    let mut bands = vec![0.0; bins.len() / BAND];
    vectorised!(
        for (power, band) in bands.iter_mut().zip(bins.chunks_exact(BAND)) {
            *power = energy(band) / BAND as f32;
        }
    );
    let floors: Vec<f32> = (0..bands.len()).map(|band| floor(&bands, band)).collect();
    let [noise] = quantiles(&floors, [0.5]);
    excise(bins, bins.len() / 2, DC_CORE, noise);

    let stands_out = |bins: &[Iq], k: usize| bins[k].norm_sqr() > THRESHOLD * floors[k / BAND];
    let mut lines = Vec::new();
    vectorised!(for (band, floor) in floors.iter().enumerate() {
        let range = band * BAND..(band + 1) * BAND;
        let over = |any, bin: &Iq| any | (bin.norm_sqr() > THRESHOLD * floor);
        if bins[range.clone()].iter().fold(false, over) {
            lines.extend(range.filter(|&k| stands_out(bins, k)));
        }
    });
    lines.sort_by(|&a, &b| bins[b].norm_sqr().total_cmp(&bins[a].norm_sqr()));
    let (mut strongest, mut count) = (0f32, 0);
    for line in lines {
        // Most were only the leakage of a stronger one, and have gone with it.
        if count < MAX_SPURS && stands_out(bins, line) {
            strongest = strongest.max(excise(bins, line, CORE, noise));
            count += 1;
        }
    }
    strongest
}

/// The median of the five bands nearest to one.
fn floor(bands: &[f32], band: usize) -> f32 {
    let first = band.saturating_sub(2).min(bands.len() - 5);
    let mut near: [f32; 5] = std::array::from_fn(|i| bands[first + i]);
    near.sort_unstable_by(f32::total_cmp);
    near[2]
}

/// Zeroes a line's core, subtracts its leakage, and returns the core's energy.
///
/// The window cuts any narrow signal off with a step and a kink, which leak as `a / d + b / d²` at
/// `d` bins away. Left in, that would be a burst at the window's ends.
fn excise(bins: &mut [Iq], line: usize, core: isize, noise: f32) -> f32 {
    let len = bins.len() as isize;
    let at = |distance: isize| (line as isize + distance).rem_euclid(len) as usize;
    let take = |distance| std::mem::take(&mut bins[at(distance)]).norm_sqr();
    let removed = (-core..=core).map(take).sum();
    // One term is odd and the other even, so least squares fits each alone.
    let fit = |exponent: i32| {
        let (mut sum, mut norm) = (Iq::ZERO, 0.0);
        for distance in (core + 1..=FITTED).flat_map(|d| [-d, d]) {
            let shape = (distance as f32).powi(-exponent);
            sum += bins[at(distance)] * shape;
            norm += shape * shape;
        }
        sum / norm
    };
    let (step, kink) = (fit(1), fit(2));
    let reach = ratio(step.norm_sqr(), 0.02 * noise).sqrt().min(REACH) as isize;
    for distance in core + 1..=reach.max(FITTED) {
        let shape = (distance as f32).recip();
        bins[at(distance)] -= (kink * shape + step) * shape;
        bins[at(-distance)] -= (kink * shape - step) * shape;
    }
    removed
}
