//! What a clear channel holds besides white noise: the emissions of the computer, the power supply
//! and the receiver itself. A classifier that has never seen these calls every real channel busy.

use std::f32::consts::TAU;
use std::sync::{Arc, LazyLock};

use rand::RngExt;
use rustfft::{Fft, FftPlanner};

use super::emitter::LEN;
use crate::radio::{Db, Iq, SAMPLE_RATE};
use crate::synth::{Rng, noise};

static INVERSE: LazyLock<Arc<dyn Fft<f32>>> =
    LazyLock::new(|| FftPlanner::new().plan_fft_inverse(LEN));

const BIN_HZ: f32 = SAMPLE_RATE as f32 / LEN as f32;

/// Any site's clutter for one scene, in units of the receiver's noise.
pub fn random(rng: &mut Rng) -> Vec<Iq> {
    let mut bins = coloured_noise(rng);
    for _ in 0..rng.random_range(0..=3) {
        add_harmonics(&mut bins, rng);
    }
    INVERSE.process(&mut bins);
    let mut samples: Vec<Iq> = bins.iter().map(|bin| bin / (LEN as f32).sqrt()).collect();
    if rng.random_bool(0.5) {
        add_clicks(&mut samples, rng);
    }
    samples
}

/// Flicker noise around DC, the skirt of a noisy oscillator's spur, and a converter's noise that
/// rises towards the edges of the band.
fn coloured_noise(rng: &mut Rng) -> Vec<Iq> {
    let flicker = hump(0, rng.random_range(-10.0..16.0), rng);
    let skirt = hump(rng.random_range(0..LEN), rng.random_range(-30.0..12.0), rng);
    let rise = Db(rng.random_range(-12.0..5.0)).power();
    let steepness = rng.random_range(1..=4);
    let mut bins = noise(LEN, rng);
    for (k, bin) in bins.iter_mut().enumerate() {
        let edgeness = apart(k, 0) / (LEN / 2) as f32;
        *bin *= (flicker(k) + skirt(k) + rise * edgeness.powi(steepness)).sqrt();
    }
    bins
}

/// The power by bin of a hump that is `height` decibels over the noise, and 3 to 120 kHz wide.
fn hump(centre: usize, height: f32, rng: &mut Rng) -> impl Fn(usize) -> f32 + use<> {
    let corner = 10f32.powf(rng.random_range(3.5..5.1)) / BIN_HZ;
    let height = Db(height).power();
    move |bin| height / (1.0 + (apart(bin, centre) / corner).powi(2))
}

fn apart(bin: usize, other: usize) -> f32 {
    bin.abs_diff(other).min(LEN - bin.abs_diff(other)) as f32
}

/// The comb of a clock or of a switching regulator.
fn add_harmonics(bins: &mut [Iq], rng: &mut Rng) {
    let spacing = 10f32.powf(rng.random_range(4.4..6.3)) / BIN_HZ;
    // The denser the comb, the less power each line has.
    let loudest = Db::from_power(spacing).0 + rng.random_range(-15.0..-2.0);
    let (first, count) = (
        rng.random_range(0.0..spacing),
        (LEN as f32 / spacing) as usize,
    );
    for (harmonic, value) in noise(count, rng).into_iter().enumerate() {
        let bin = (first + harmonic as f32 * spacing) as usize % LEN;
        bins[bin] += value * Db(loudest - rng.random_range(0.0..10.0)).amplitude();
    }
}

/// Switching transients of up to 4 µs, together well under the noise. Each is broad, or rings at
/// the frequency of some loop of wire.
fn add_clicks(samples: &mut [Iq], rng: &mut Rng) {
    let loudest = rng.random_range(0.0..10.0);
    // One pole, with unit gain for noise.
    let pole = Iq::from_polar(
        rng.random_range(0.0..0.99f32).sqrt(),
        rng.random_range(0.0..TAU),
    );
    for _ in 0..rng.random_range(1..60) {
        let click = noise(rng.random_range(2..80), rng);
        let amplitude = Db(loudest - rng.random_range(0.0..12.0)).amplitude();
        let (mut ringing, gain) = (Iq::ZERO, amplitude * (1.0 - pole.norm_sqr()).sqrt());
        for (sample, click) in samples[rng.random_range(0..LEN)..].iter_mut().zip(click) {
            ringing = ringing * pole + click * gain;
            *sample += ringing;
        }
    }
}
