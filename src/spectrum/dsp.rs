//! Arithmetic that the whole classifier shares: transforms, block sums and a few statistics.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use rustfft::{FftDirection, FftPlanner};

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

/// FFTs of any length, either way, without scaling. Each takes any number of rows at once.
///
/// They share one scratch buffer, because a window's buffers only just fit a core's cache.
pub struct Fourier {
    planner: FftPlanner<f32>,
    scratch: Vec<Iq>,
}

impl Fourier {
    /// Each length is planned when it is first used.
    pub fn new() -> Self {
        Self {
            planner: FftPlanner::new(),
            scratch: Vec::new(),
        }
    }

    /// Transforms rows of `len` in place.
    pub fn run(&mut self, direction: FftDirection, len: usize, rows: &mut [Iq]) {
        let fft = self.planner.plan_fft(len, direction);
        fft.process_with_scratch(rows, self.scratch(fft.get_inplace_scratch_len()));
    }

    /// Transforms rows of `len` into `out`.
    pub fn run_into(&mut self, direction: FftDirection, len: usize, rows: &[Iq], out: &mut [Iq]) {
        let fft = self.planner.plan_fft(len, direction);
        fft.process_immutable_with_scratch(
            rows,
            out,
            self.scratch(fft.get_immutable_scratch_len()),
        );
    }

    fn scratch(&mut self, len: usize) -> &mut [Iq] {
        self.scratch.resize(len.max(self.scratch.len()), Iq::ZERO);
        &mut self.scratch[..len]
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
    for (lane, &item) in lanes.iter_mut().zip(rest) {
        *lane += term(item);
    }
    let [a, b, c, d, e, f, g, h] = lanes;
    ((a + e) + (c + g)) + ((b + f) + (d + h))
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
    let mut means = vec![0.0; values.len() / len];
    for (out, run) in means.iter_mut().zip(values.chunks_exact(len)) {
        *out = mean(run);
    }
    means
}

/// The greatest magnitude, or zero of nothing.
pub fn greatest(values: impl IntoIterator<Item = f32>) -> f32 {
    f32::from_bits(
        values
            .into_iter()
            .map(|value| value.abs().to_bits())
            .fold(0, u32::max),
    )
}

/// The value below which each share, 0 to 1, of the values lies; zeros if there are none.
pub fn quantiles<const N: usize>(values: &[f32], shares: [f32; N]) -> [f32; N] {
    // Whole numbers sort fastest. Flipping a negative float's magnitude makes its bits order as it does.
    let flip = |bits: i32| if bits < 0 { bits ^ i32::MAX } else { bits };
    let key = |value: &f32| flip(value.to_bits().cast_signed());
    let mut keys: Vec<i32> = values.iter().map(key).collect();
    keys.sort_unstable();
    let last = keys.len().saturating_sub(1) as f32;
    shares.map(|share| {
        let key = keys.get((share * last + 0.5) as usize).copied();
        f32::from_bits(flip(key.unwrap_or_default()).cast_unsigned())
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
