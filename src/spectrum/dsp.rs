//! Arithmetic that the whole classifier shares: transforms, block sums and a few statistics.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use rustfft::{Fft, FftPlanner};

use crate::radio::Iq;

/// Samples that [`block_powers`] and [`lag_products`] sum into one value.
pub const BLOCK: usize = 8;

/// Compiles an expression for each instruction set, and runs the best that this processor has.
/// Only code that is inlined into the expression gains.
macro_rules! vectorised {
    ($body:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), _ => $body)
    };
}
pub(super) use vectorised;

/// An FFT of one length and its inverse. Neither scales; both take any number of rows at once.
pub struct Transform {
    forward: Arc<dyn Fft<f32>>,
    inverse: Arc<dyn Fft<f32>>,
    scratch: Vec<Iq>,
}

impl Transform {
    pub fn new(len: usize) -> Self {
        let mut planner = FftPlanner::new();
        let (forward, inverse) = (planner.plan_fft_forward(len), planner.plan_fft_inverse(len));
        let [a, b] = [&forward, &inverse].map(|fft| fft.get_inplace_scratch_len());
        Self {
            forward,
            inverse,
            scratch: vec![Iq::ZERO; a.max(b)],
        }
    }

    pub fn forward(&mut self, rows: &mut [Iq]) {
        self.forward.process_with_scratch(rows, &mut self.scratch);
    }

    pub fn inverse(&mut self, rows: &mut [Iq]) {
        self.inverse.process_with_scratch(rows, &mut self.scratch);
    }
}

/// The energy of each [`BLOCK`].
pub fn block_powers(x: &[Iq]) -> Vec<f32> {
    let blocks = x.as_chunks().0;
    let mut sums = vec![0.0; blocks.len()];
    dispatch!(Level::new(), simd => for (sum, block) in sums.iter_mut().zip(blocks) {
        let block = lanes(simd, block, |x| [x.re, x.im]);
        *sum = dot(block, block);
    });
    sums
}

/// The sum of `x[n + lag] * conj(x[n])` over each [`BLOCK`] of `n`.
pub fn lag_products(x: &[Iq], lag: usize) -> Vec<Iq> {
    let pairs = x.as_chunks().0.iter().zip(x[lag..].as_chunks().0);
    let mut sums = vec![Iq::ZERO; pairs.len()];
    dispatch!(Level::new(), simd => for (sum, (early, late)) in sums.iter_mut().zip(pairs) {
        let late = lanes(simd, late, |x| [x.re, x.im]);
        let [a, b] = lanes(simd, early, |x| [x.im, x.re]);
        let signs = f32x8::from_fn(simd, |i| [-1.0, 1.0][i % 2]);
        sum.re = dot(lanes(simd, early, |x| [x.re, x.im]), late);
        sum.im = dot([a * signs, b * signs], late);
    });
    sums
}

#[inline(always)]
fn lanes<S: Simd>(simd: S, block: &[Iq; BLOCK], parts: impl Fn(Iq) -> [f32; 2]) -> [f32x8<S>; 2] {
    [
        f32x8::from_fn(simd, |i| parts(block[i / 2])[i % 2]),
        f32x8::from_fn(simd, |i| parts(block[4 + i / 2])[i % 2]),
    ]
}

#[inline(always)]
fn dot<S: Simd>(a: [f32x8<S>; 2], b: [f32x8<S>; 2]) -> f32 {
    (a[0] * b[0] + a[1] * b[1]).reduce_sum()
}

/// The sum of a function of each item, in lanes that the compiler can vectorise.
#[inline(always)]
pub fn sum_by<T: Copy>(items: &[T], term: impl Fn(T) -> f32) -> f32 {
    let (chunks, rest) = items.as_chunks::<8>();
    let mut lanes = [0.0; 8];
    for chunk in chunks {
        for (lane, &item) in lanes.iter_mut().zip(chunk) {
            *lane += term(item);
        }
    }
    lanes
        .into_iter()
        .chain(rest.iter().map(|&item| term(item)))
        .sum()
}

/// The sum of the squared magnitudes.
#[inline(always)]
pub fn energy(x: &[Iq]) -> f32 {
    sum_by(x, |x| x.norm_sqr())
}

/// The mean, or zero of nothing.
#[inline(always)]
pub fn mean(values: &[f32]) -> f32 {
    sum_by(values, |value| value) / values.len().max(1) as f32
}

/// The mean of each run of `len` values. A shorter rest is dropped.
#[inline(always)]
pub fn coarsen(values: &[f32], len: usize) -> Vec<f32> {
    values.chunks_exact(len).map(mean).collect()
}

/// The greatest of values that are not negative.
pub fn greatest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().fold(0.0, f32::max)
}

/// The value below which each share, 0 to 1, of the values lies; zeros if there are none.
pub fn quantiles<const N: usize>(values: &[f32], shares: [f32; N]) -> [f32; N] {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f32::total_cmp);
    let last = sorted.len().saturating_sub(1) as f32;
    shares.map(|share| {
        let index = (share * last).round() as usize;
        sorted.get(index).copied().unwrap_or_default()
    })
}

/// `a / b`, or zero if both are.
#[inline(always)]
pub fn ratio(a: f32, b: f32) -> f32 {
    a / (b + 1e-20)
}

/// The logarithm of a ratio of powers, levelling off at 40 dB either way. What lies further down
/// than that is the transmitter's or the receiver's own dirt, and says nothing of the signal.
pub fn level(power: f32, reference: f32) -> f32 {
    (ratio(power, reference).min(1e4) + 1e-4).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn block_sums_match_their_definitions() {
        let x: Vec<Iq> = (0..43)
            .map(|n| Iq::new(n as f32, (n * n % 7) as f32))
            .collect();
        let by_definition = |lag: usize| {
            let term = |n: usize| x[n + lag] * x[n].conj();
            let block = |block| (block * BLOCK..(block + 1) * BLOCK).map(term).sum();
            (0..(x.len() - lag) / BLOCK).map(block).collect::<Vec<Iq>>()
        };
        assert_eq!(lag_products(&x, 6), by_definition(6));
        let powers: Vec<f32> = by_definition(0).iter().map(|sum| sum.re).collect();
        assert_eq!(block_powers(&x), powers);
        assert_eq!(energy(&x[..40]), powers.iter().sum::<f32>());
    }
}
