//! The shape of the spectrum, and what its fine structure says about repetition.

use rustfft::FftDirection::Inverse;

use crate::radio::{Iq, WINDOW_LEN};
use crate::spectrum::dsp::{
    Fourier, coarsen, energy, greatest, level, mean, quantiles, ratio, sum_by, vectorised,
};

/// How many features are added here.
pub const COUNT: usize = 7 + 4 + 5 + RINGS.len() - 1 + 6;

/// Bins summed before the autocorrelation, which then reaches lags of 125 µs.
const FINE: usize = 4;
const LAGS: usize = WINDOW_LEN / FINE;

/// Bands of 100 kHz.
const BANDS: usize = 200;

/// Distances from the centre, in bands, that part the edges of Wi-Fi (8.3 MHz, and 9.5 for
/// 802.11ax), of 20 MHz LTE (9 MHz) and of 10 MHz LTE (4.5 MHz).
const RINGS: [usize; 10] = [0, 1, 5, 22, 45, 68, 82, 90, 95, 100];

/// `bins` is the centred spectrum.
pub fn describe(bins: &[Iq], fourier: &mut Fourier, out: &mut Vec<f32>) {
    let mut fine = vec![0.0; LAGS];
    vectorised!(
        for (power, [a, b, c, d]) in fine.iter_mut().zip(bins.as_chunks::<FINE>().0) {
            *power = a.norm_sqr() + b.norm_sqr() + c.norm_sqr() + d.norm_sqr();
        }
    );
    let bands = coarsen(&fine, LAGS / BANDS);
    let overall = mean(&bands);
    let levels: Vec<f32> = bands.iter().map(|&band| level(band, overall)).collect();
    out.extend(quantiles(
        &levels[10..BANDS - 10],
        [0.02, 0.1, 0.25, 0.5, 0.75, 0.95, 1.0],
    ));

    let [top] = quantiles(&bands, [0.99]);
    let within = |down: f32| bands.iter().filter(|&&band| band > top * down).count() as f32;
    let width =
        ratio(overall * overall, sum_by(&bands, |band| band * band)) * (BANDS * BANDS) as f32;
    out.extend([within(0.5), within(0.1), within(0.01), width].map(f32::ln_1p));

    // A receiver's filters are smooth and the same on both sides. A signal has edges, and fades.
    let smooth = coarsen(&levels, 4);
    let steps: Vec<f32> = smooth.windows(3).map(|w| (w[2] - w[0]).abs()).collect();
    let mirrored = smooth.iter().zip(smooth.iter().rev());
    let skews: Vec<f32> = mirrored.map(|(low, high)| (low - high).abs()).collect();
    let inner = &steps[10..steps.len() - 10];
    let [steepest, steepest_inner, skew] =
        [&steps, inner, &skews].map(|x| greatest(x.iter().copied()));
    out.extend(
        [steepest, steepest_inner, mean(inner), skew, mean(&skews)].map(|x| (x + 0.02).ln()),
    );

    out.extend(RINGS.windows(2).map(|ring| {
        let (below, above) = bands.split_at(BANDS / 2);
        let below = &below[BANDS / 2 - ring[1]..BANDS / 2 - ring[0]];
        level(mean(below) + mean(&above[ring[0]..ring[1]]), 2.0 * overall)
    }));
    out.extend(repetitions(&fine, &bands, fourier));
}

/// The autocorrelation's peaks, over its usual level: at Wi-Fi's lags, at those of NR and LTE, and
/// at any other, where a foreign kind of OFDM shows. Then that usual level itself.
fn repetitions(fine: &[f32], bands: &[f32], fourier: &mut Fourier) -> [f32; 6] {
    const KNOWN: [usize; 4] = [64, 256, 667, 1333];
    const SHORTEST: usize = 12;
    // Without its smooth shape, the spectrum's transform has no peak around lag zero.
    let mut lags = vec![Iq::ZERO; LAGS];
    let runs = lags
        .chunks_exact_mut(LAGS / BANDS)
        .zip(fine.chunks_exact(LAGS / BANDS));
    for ((ripples, powers), band) in runs.zip(bands) {
        for (ripple, power) in ripples.iter_mut().zip(powers) {
            ripple.re = power - band;
        }
    }
    let expected = sum_by(bands, |band| band * band) * (LAGS / BANDS / FINE) as f32;
    fourier.run(Inverse, LAGS, &mut lags);
    let lags = &mut lags[..LAGS / 2];
    let usual = energy(lags) / lags.len() as f32;
    let [a, b, c, d] = KNOWN.map(|lag| {
        let near = lags[lag - 2..=lag + 2].iter_mut();
        greatest(near.map(|value| std::mem::take(value).norm_sqr()))
    });
    let other = greatest(lags[SHORTEST..].iter().map(Iq::norm_sqr));
    let [a, b, c, d, other] = [a, b, c, d, other].map(|peak| ratio(peak, usual).ln_1p());
    [a, b, c, d, other, level(usual, expected)]
}
