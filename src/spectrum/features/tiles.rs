//! How power moves in time and frequency together. A burst that is both short and narrow hardly
//! shows in the spectrum or in the envelope.

use ndarray::{Array1, Array2, Axis, aview1};
use rustfft::FftDirection::Forward;

use crate::radio::Iq;
use crate::spectrum::dsp::{Fourier, block_powers, greatest, level, quantiles, ratio};
use crate::spectrum::lte::WINDOW_LEN;

/// How many features are added here.
pub const COUNT: usize = 12;

/// A tile is 1.2 MHz by 33 µs: a block of 8 bins, in 5 FFTs of 128 samples.
const FFT_LEN: usize = 128;
const BANDS: usize = 16;
const FFTS: usize = 5;

/// Samples at each end that are left out, because a strong spur or DC offset rings there.
const MARGIN: usize = FFTS * FFT_LEN / 2;
const TIMES: usize = (WINDOW_LEN - 2 * MARGIN) / FFT_LEN / FFTS;

/// `signal` is at LTE's rate.
pub fn describe(signal: &[Iq], fourier: &mut Fourier, out: &mut Vec<f32>) {
    let mut tiles = Array2::<f32>::zeros((TIMES, BANDS));
    let mut bins = [Iq::ZERO; FFTS * FFT_LEN];
    for (mut row, samples) in tiles
        .rows_mut()
        .into_iter()
        .zip(signal[MARGIN..].chunks_exact(bins.len()))
    {
        fourier.run_into(Forward, FFT_LEN, samples, &mut bins);
        for spectrum in block_powers(&bins).chunks_exact(BANDS) {
            row += &aview1(spectrum);
        }
    }
    // The floor is 30 dB below the mean tile.
    let tiles = &tiles * ratio(tiles.len() as f32, tiles.sum()) + 1e-3;
    let by_band = tiles.sum_axis(Axis(0)) / TIMES as f32;
    let by_time = tiles.sum_axis(Axis(1)) / BANDS as f32;

    // Each tile over its band's mean: near 1 for any steady signal, whatever its spectrum.
    let swings = &tiles / &by_band;
    let variances = swings.var_axis(Axis(0), 0.0);
    let log = |value| level(value, 1.0);
    out.extend(quantiles(&variances.to_vec(), [0.0, 0.5, 1.0]).map(log));
    out.push(log(variances.dot(&by_band) / BANDS as f32));
    out.push(log(greatest(swings.iter().copied())));
    let longer = swings.axis_windows(Axis(0), 4).into_iter();
    out.push(log(
        greatest(longer.flat_map(|run| run.sum_axis(Axis(0)))) / 4.0
    ));
    // What remains once the whole band's coming and going is taken out too.
    let apart = swings / by_time.view().insert_axis(Axis(1));
    out.extend([apart.var(0.0), greatest(apart)].map(log));

    // The width and the place of the signal at each time, weighted by its power then.
    let weights = &by_time / by_time.sum();
    let widths = (&by_time * BANDS as f32).pow2() / tiles.pow2().sum_axis(Axis(1));
    let places = tiles.dot(&Array1::linspace(-1.0, 1.0, BANDS)) / (by_time * BANDS as f32);
    for values in [widths.ln(), places] {
        let centre = values.dot(&weights);
        out.extend([centre.abs(), log((values - centre).pow2().dot(&weights))]);
    }
}
