//! Slow and plain measurements, straight from their definitions.

use std::f64::consts::TAU;
use std::time::Duration;

use charm::formats::sigmf::Recording;
use charm::radio::{Db, Iq};
use charm::synth::Rng;
use rand::SeedableRng;

pub fn seeded(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

pub fn power(samples: &[Iq]) -> f32 {
    let energy: f64 = samples.iter().map(|x| f64::from(x.norm_sqr())).sum();
    (energy / samples.len() as f64) as f32
}

pub fn db(power: f32) -> f32 {
    Db::from_power(power).0
}

/// A tone of `hz` at sample `n`.
pub fn tone(hz: f64, n: f64) -> Iq {
    Iq::cis((TAU * (hz * n / 20e6).fract()) as f32)
}

/// The complex amplitude at `hz`.
pub fn amplitude(samples: &[Iq], hz: f64) -> Iq {
    let terms = samples
        .iter()
        .enumerate()
        .map(|(n, x)| x * tone(-hz, n as f64));
    terms.sum::<Iq>() / samples.len() as f32
}

/// The normalised correlation: of magnitude 1 if one is a multiple of the other.
pub fn likeness(a: &[Iq], b: &[Iq]) -> Iq {
    assert_eq!(a.len(), b.len());
    let product: Iq = a.iter().zip(b).map(|(a, b)| a * b.conj()).sum();
    product / (a.len() as f32 * (power(a) * power(b)).sqrt()).max(1e-30)
}

/// The subcarriers of a 15 kHz symbol whose body begins `ts` periods of 30.72 MHz in.
pub fn demodulate(samples: &[Iq], ts: usize, subcarriers: impl Iterator<Item = f64>) -> Vec<Iq> {
    let origin = ts as f64 / 1.536;
    // Halfway into the prefix, clear of both edges.
    let first = origin as usize - 45;
    let body = &samples[first..first + 1333];
    subcarriers
        .map(|k| amplitude(body, k * 15e3) * tone(k * 15e3, origin - first as f64))
        .collect()
}

/// Where the body of a symbol with the normal prefix begins, counting symbols from a frame's start.
pub fn body_ts(symbol: usize) -> usize {
    15_360 * (symbol / 7) + 160 + 2192 * (symbol % 7)
}

/// One of the shared recordings, at 20 MS/s.
pub fn recording(name: &str) -> Vec<Iq> {
    let shared = crate::common::shared();
    let recording = Recording::open(shared.join("iq").join(name)).unwrap();
    recording.read_all(Duration::from_secs(1)).unwrap()
}
