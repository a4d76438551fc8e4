//! The vector that the kernels compute on, in memory and in a register.

use fearless_simd::prelude::*;
use fearless_simd::{SimdFloatElement, f32x8, f64x8};
use ndarray::NdFloat;

/// Numbers in a vector. It is the same on every processor, and so is the order of every sum.
pub const LANES: usize = 8;

/// Output channels that a kernel computes at once. Channels are padded to a multiple, with zeros.
pub const GROUP: usize = 4;

/// A float that the kernels run on: `f32`, or `f64` to check gradients.
pub trait Real: NdFloat + SimdFloatElement + From<f32> {
    /// Eight of them.
    type Vector<S: Simd>: SimdFloat<S, Element = Self, Array = [Self; LANES]>;
}

impl Real for f32 {
    type Vector<S: Simd> = f32x8<S>;
}

impl Real for f64 {
    type Vector<S: Simd> = f64x8<S>;
}

/// Samples, weights and gradients below this count as zero, so that their products are not
/// subnormal. Many processors are far slower on those, and safe code cannot turn them off.
pub const TINY: f32 = 1e-15;

/// `x`, or zero if it is [`TINY`].
pub fn flushed<F: Real>(x: F) -> F {
    if x.abs() < TINY.into() { F::zero() } else { x }
}

/// One channel at one row of a signal: a sample of each of its stretches.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct Lanes<F>(pub [F; LANES]);

impl<F: Real> Lanes<F> {
    pub fn zero() -> Self {
        Self([F::zero(); LANES])
    }

    pub fn sum(&self) -> F {
        self.0.iter().fold(F::zero(), |sum, &x| sum + x)
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> F::Vector<S> {
        F::Vector::load_array(simd, self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, vector: F::Vector<S>) {
        self.0 = vector.to_array();
    }
}
