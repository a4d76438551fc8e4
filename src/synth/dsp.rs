//! Oscillators, transforms and filters.

use std::cell::RefCell;
use std::f64::consts::TAU;
use std::sync::Arc;
use std::time::Duration;
use std::{array, iter};

use num_complex::Complex64;
use rustfft::{Fft, FftDirection, FftPlanner};

use crate::radio::{Iq, SAMPLE_RATE};

pub(super) const RATE: f64 = SAMPLE_RATE as f64;

/// A baseband frequency, width or rate. Unlike a carrier's, it may be negative or fractional.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Hz(pub f64);

impl Hz {
    /// In turns per sample.
    pub(super) fn step(self) -> f64 {
        self.0 / RATE
    }
}

/// A time in sample periods.
pub(super) fn in_samples(time: Duration) -> f64 {
    time.as_nanos() as f64 / (1e9 / RATE)
}

/// Unit magnitude at this phase. Phases are in turns throughout, so whole turns drop out exactly.
pub(super) fn turn(phase: f64) -> Iq {
    Iq::cis((TAU * phase.fract()) as f32)
}

/// Multiplies by a tone that starts at `first` and advances by `step` turns per sample.
pub(super) fn mix(samples: &mut [Iq], first: Iq, step: f64) {
    with_tone(samples, first, step, |sample, tone| *sample *= tone);
}

/// Adds a tone that starts at `first` and advances by `step` turns per sample.
pub(super) fn add_tone(samples: &mut [Iq], first: Iq, step: f64) {
    with_tone(samples, first, step, |sample, tone| *sample += tone);
}

/// A short table times one phasor per block: it vectorises, and does not drift as an `f32`
/// recurrence would.
fn with_tone(samples: &mut [Iq], first: Iq, step: f64, apply: impl Fn(&mut Iq, Iq)) {
    const BLOCK: usize = 32;
    let narrow = |z: Complex64| Iq::new(z.re as f32, z.im as f32);
    let (rotation, mut per_block) = (Complex64::cis(TAU * step), Complex64::ONE);
    let table: [Iq; BLOCK] = array::from_fn(|_| {
        let entry = first * narrow(per_block);
        per_block *= rotation;
        entry
    });
    let bases = iter::successors(Some(Complex64::ONE), |base| Some(base * per_block));
    for (block, base) in samples.chunks_mut(BLOCK).zip(bases.map(narrow)) {
        for (sample, entry) in block.iter_mut().zip(&table) {
            apply(sample, base * entry);
        }
    }
}

pub(super) fn add(sum: &mut [Iq], term: &[Iq]) {
    sum.iter_mut()
        .zip(term)
        .for_each(|(sum, term)| *sum += term);
}

pub(super) fn scale(samples: &mut [Iq], gain: f32) {
    samples.iter_mut().for_each(|sample| *sample *= gain);
}

/// The mean power.
pub(super) fn power(samples: &[Iq]) -> f64 {
    let energy: f64 = samples
        .iter()
        .map(|x| f64::from(x.re).powi(2) + f64::from(x.im).powi(2))
        .sum();
    energy / samples.len().max(1) as f64
}

/// An unscaled Fourier transform of one length, with its working memory.
pub(super) struct Transform {
    fft: Arc<dyn Fft<f32>>,
    scratch: Vec<Iq>,
}

impl Transform {
    pub fn forward(len: usize) -> Self {
        Self::new(len, FftDirection::Forward)
    }

    pub fn inverse(len: usize) -> Self {
        Self::new(len, FftDirection::Inverse)
    }

    fn new(len: usize, direction: FftDirection) -> Self {
        thread_local! {
            // Planning costs more than a millisecond of signal does, and a planner remembers.
            static PLANNER: RefCell<FftPlanner<f32>> = RefCell::new(FftPlanner::new());
        }
        let fft = PLANNER.with_borrow_mut(|planner| planner.plan_fft(len, direction));
        let scratch = vec![Iq::ZERO; fft.get_inplace_scratch_len()];
        Self { fft, scratch }
    }

    pub fn run(&mut self, buffer: &mut [Iq]) {
        self.fft.process_with_scratch(buffer, &mut self.scratch);
    }
}

/// Filters without delay by an amplitude response, a function of turns per sample (-0.5 to 0.5).
pub(super) fn shape(samples: &mut [Iq], response: impl Fn(f32) -> f32) {
    // Round lengths keep the transforms quick and their plans few.
    let len = samples.len().max(1).next_multiple_of(2000);
    let mut bins = samples.to_vec();
    bins.resize(len, Iq::ZERO);
    Transform::forward(len).run(&mut bins);
    let width = (len as f32).recip();
    let (positive, negative) = bins.split_at_mut(len / 2);
    for (half, lowest) in [(positive, 0.0), (negative, -0.5)] {
        for (k, bin) in half.iter_mut().enumerate() {
            *bin *= response(lowest + k as f32 * width) * width;
        }
    }
    Transform::inverse(len).run(&mut bins);
    samples.copy_from_slice(&bins[..samples.len()]);
}
