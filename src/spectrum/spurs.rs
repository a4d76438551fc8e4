//! Removes DC and steady tones from a spectrum. A receiver makes these itself, often with more
//! power than its noise, and they would pass for a signal in every correlation.

use std::f32::consts::PI;
use std::sync::LazyLock;

use super::dsp::{energy, quantiles, ratio, vectorised};
use crate::radio::{Iq, WINDOW_LEN};

/// Bins whose power is averaged. The median of five such bands follows a signal as narrow as one
/// resource block of LTE, and does not follow a tone.
const BAND: usize = 50;

/// A bin this far over its surroundings is a line, as one of noise is in every few windows.
const LINE: f32 = 12.0;

/// A line this far over them leaks above the noise.
const LEAKY: f32 = 60.0;

/// DC drifts if the bins beside it are this far over their surroundings.
const DRIFTING: f32 = 3.0;

/// More leaky lines than this are a periodic signal's, and only their peaks go.
const MAX_LEAKY: usize = 12;

/// Bins on each side of a leaky line that are zeroed, and on each side of a drifting DC.
const CORE: usize = 3;
const DC_CORE: usize = 6;

/// A line's leakage is measured up to this many bins away.
const FITTED: usize = 40;

/// How a step leaks, by distance in bins: as `1 / d` until the two sides meet around the circle.
static LEAKAGE: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let leakage = |distance| HALF_BIN / (HALF_BIN * distance as f32).tan();
    (0..WINDOW_LEN / 2).map(leakage).collect()
});
const HALF_BIN: f32 = PI / WINDOW_LEN as f32;

/// Cleans a window's centred spectrum. Returns the energy of the strongest tone beside DC.
pub fn remove(bins: &mut [Iq]) -> f32 {
    const DC: usize = WINDOW_LEN / 2;
    bins[DC] = Iq::ZERO;
    let mut floors = local_floors(bins);
    let [noise] = quantiles(&floors, [0.25]);
    // A steady offset is gone already, and a wider notch would only damage our own cell.
    let near_dc = energy(&bins[DC - DC_CORE..=DC + DC_CORE]) / (2 * DC_CORE) as f32;
    if near_dc > DRIFTING * floors[DC / BAND] {
        excise(bins, DC, DC_CORE, noise);
        floors = local_floors(bins);
    }

    let mut lines = Vec::new();
    vectorised!(for (band, floor) in floors.iter().enumerate() {
        let range = band * BAND..(band + 1) * BAND;
        let is_line = |bin: &Iq| bin.norm_sqr() > LINE * floor;
        if bins[range.clone()]
            .iter()
            .fold(false, |any, bin| any | is_line(bin))
        {
            lines.extend(range.filter(|&k| is_line(&bins[k])));
        }
    });
    lines.sort_by(|&a, &b| bins[b].norm_sqr().total_cmp(&bins[a].norm_sqr()));
    let (mut strongest, mut leaky) = (0f32, 0);
    for line in lines {
        // Many were only the leakage of a stronger one, and have gone with it.
        let height = ratio(bins[line].norm_sqr(), floors[line / BAND]);
        if height > LEAKY && leaky < MAX_LEAKY {
            strongest = strongest.max(excise(bins, line, CORE, noise));
            leaky += 1;
        } else if height > LINE {
            bins[line] /= height.sqrt();
        }
    }
    strongest
}

/// For each band, the median power per bin of the five nearest.
fn local_floors(bins: &[Iq]) -> Vec<f32> {
    let mut bands = vec![0.0; bins.len() / BAND];
    vectorised!(
        for (power, band) in bands.iter_mut().zip(bins.as_chunks::<BAND>().0) {
            *power = energy(band) / BAND as f32;
        }
    );
    let floor = |band: usize| {
        let first = band.saturating_sub(2).min(bands.len() - 5);
        let [a, b, c, d, e] = std::array::from_fn(|i| bands[first + i]);
        // Neither the least nor the greatest of any four is the median of five.
        let (x, y) = (a.min(b).max(c.min(d)), a.max(b).min(c.max(d)));
        e.max(x.min(y)).min(x.max(y))
    };
    (0..bands.len()).map(floor).collect()
}

/// Zeroes a line's core, subtracts its leakage, and returns the core's energy.
///
/// The window cuts any narrow signal off with a step and a kink, which leak as `a / d + b / d²` at
/// `d` bins away. Left in, that would be a burst at the window's ends.
fn excise(bins: &mut [Iq], line: usize, core: usize, noise: f32) -> f32 {
    let around = |bin: usize| {
        if bin < WINDOW_LEN {
            bin
        } else {
            bin - WINDOW_LEN
        }
    };
    let sides = |distance: usize| {
        [
            around(line + WINDOW_LEN - distance),
            around(line + distance),
        ]
    };
    let take = |bin: usize| std::mem::take(&mut bins[bin]).norm_sqr();
    let removed = (0..=core).flat_map(sides).map(take).sum();

    // One term is odd and the other even, so least squares fits each alone.
    let leakage = &*LEAKAGE;
    let (mut step, mut kink, mut norms) = (Iq::ZERO, Iq::ZERO, [0.0; 2]);
    for (distance, &shape) in (core + 1..=FITTED).zip(&leakage[core + 1..]) {
        let [below, above] = sides(distance).map(|bin| bins[bin]);
        step += (above - below) * shape;
        kink += (above + below) * shape.powi(2);
        norms[0] += 2.0 * shape.powi(2);
        norms[1] += 2.0 * shape.powi(4);
    }
    let (step, kink) = (step / norms[0], kink / norms[1]);

    // Until it is 17 dB under the noise. The step lies half a sample before the first one.
    let reach = ratio(step.norm_sqr(), 0.02 * noise).sqrt() as usize;
    let shift = step * Iq::new(0.0, HALF_BIN);
    for (distance, &shape) in (core + 1..=reach.max(FITTED)).zip(&leakage[core + 1..]) {
        let ([below, above], even) = (sides(distance), kink * shape.powi(2) + shift);
        bins[below] -= even - step * shape;
        bins[above] -= even + step * shape;
    }
    removed
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use rand::SeedableRng;
    use rustfft::FftDirection::Forward;

    use super::*;
    use crate::spectrum::dsp::Fourier;
    use crate::synth::{Rng, noise};

    /// What is left of noise and these tones (bins from the centre, dB), and the strongest spur,
    /// both relative to the noise.
    fn cleaned(tones: &[(f64, f32)]) -> (f32, f32) {
        let mut bins = noise(WINDOW_LEN, &mut Rng::seed_from_u64(1));
        let unit = energy(&bins) * WINDOW_LEN as f32;
        for &(offset, db) in tones {
            for (n, sample) in bins.iter_mut().enumerate() {
                let turns = ((0.5 + offset / WINDOW_LEN as f64) * n as f64).fract();
                *sample += Iq::from_polar(10f32.powf(db / 20.0), (TAU * turns) as f32);
            }
        }
        Fourier::new().run(Forward, WINDOW_LEN, &mut bins);
        let spur = remove(&mut bins);
        (energy(&bins) / unit, spur / unit)
    }

    #[test]
    fn noise_stays() {
        let (left, spur) = cleaned(&[]);
        assert!(left > 0.995 && spur == 0.0, "{left} {spur}");
    }

    #[test]
    fn a_drifting_dc_offset_goes_with_its_leakage_and_is_no_spur() {
        let (left, spur) = cleaned(&[(0.0, 40.0), (0.3, 40.0)]);
        assert!((left - 1.0).abs() < 0.02 && spur < 0.01, "{left} {spur}");
    }

    #[test]
    fn tones_between_bins_go_and_the_strongest_is_reported() {
        let (left, spur) = cleaned(&[(3100.5, 20.0), (-9990.25, 10.0), (-777.7, -15.0)]);
        assert!((left - 1.0).abs() < 0.02, "{left}");
        assert!((90.0..101.0).contains(&spur), "{spur}");
    }
}
