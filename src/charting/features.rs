//! From a frequency response to the paper's delay taps and feature.

use std::ops::RangeInclusive;
use std::sync::Arc;

use ndarray::ArrayView1;
use rustfft::{Fft, FftPlanner};

use crate::radio::{Csi, CsiShape, Iq};

/// Delay taps kept for each antenna: -5 to +7.
pub const TAPS: usize = 13;

/// Taps before zero. A receiver aligns to the strongest path, so energy lies on both sides of it.
const EARLY_TAPS: usize = 5;

/// An NR carrier has at most 3,300 subcarriers.
const SUBCARRIERS: RangeInclusive<usize> = TAPS..=16_384;

/// Why a CSI sample was not considered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejected {
    /// It holds NaN or infinity, or values whose sum overflows.
    #[error("the CSI holds a value that is not finite, or is too large to add up")]
    NotFinite,
    /// It has no direction to compare.
    #[error("the CSI is all zero in the {TAPS} delay taps that are kept")]
    Zero,
    /// It has too few subcarriers to resolve the taps, or more than any radio has.
    #[error("the CSI has {0} subcarriers: expected {min} to {max}", min = SUBCARRIERS.start(), max = SUBCARRIERS.end())]
    Subcarriers(usize),
    /// Its coefficients do not fill its own shape.
    #[error("the CSI has {found} coefficients, which is not {}", dimensions(shape))]
    Length {
        /// The shape that it states.
        shape: CsiShape,
        /// Its coefficients.
        found: usize,
    },
    /// Its shape is not that of the samples before it.
    #[error(
        "the CSI is {}, but the memory holds samples of {}",
        dimensions(found),
        dimensions(expected)
    )]
    Shape {
        /// The memory's shape.
        expected: CsiShape,
        /// The sample's.
        found: CsiShape,
    },
    /// It would need a new memory, and the byte limit leaves no room for one.
    #[error(
        "a new core memory needs {needed} bytes, and {left} are left: raise the limit or lower the capacity"
    )]
    NoRoom {
        /// The size of the new memory when full.
        needed: usize,
        /// What the other memories leave of the limit.
        left: usize,
    },
}

fn dimensions(shape: &CsiShape) -> String {
    format!(
        "{} APs x {} antennas x {} subcarriers",
        shape.aps, shape.antennas, shape.subcarriers
    )
}

/// What is kept of one CSI sample.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// The impulse response as [APs, antennas, [`TAPS`]], in row-major order.
    pub taps: Box<[Iq]>,
    /// The magnitudes of the taps, at unit norm.
    pub feature: Box<[f32]>,
}

impl Sample {
    /// The cosine similarity of two features.
    pub(super) fn similarity(&self, other: &Self) -> f32 {
        ArrayView1::from(&*self.feature).dot(&ArrayView1::from(&*other.feature))
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.taps) + size_of_val(&*self.feature)
    }
}

/// Makes samples from CSI of one shape.
pub(super) struct Extractor {
    shape: CsiShape,
    inverse: Arc<dyn Fft<f32>>,
}

impl Extractor {
    pub fn new(shape: CsiShape) -> Result<Self, Rejected> {
        if !SUBCARRIERS.contains(&shape.subcarriers) {
            return Err(Rejected::Subcarriers(shape.subcarriers));
        }
        let inverse = FftPlanner::new().plan_fft_inverse(shape.subcarriers);
        Ok(Self { shape, inverse })
    }

    /// An allowance for the transform's tables, whose size rustfft does not tell.
    pub fn heap_bytes(&self) -> usize {
        16 * self.shape.subcarriers * size_of::<Iq>()
    }

    pub fn extract(&self, csi: &Csi) -> Result<Sample, Rejected> {
        let (shape, found) = (self.shape, csi.coefficients.len());
        if csi.shape != shape {
            return Err(Rejected::Shape {
                expected: shape,
                found: csi.shape,
            });
        }
        let len = shape.subcarriers;
        if shape.aps.saturating_mul(shape.antennas).saturating_mul(len) != found {
            return Err(Rejected::Length { shape, found });
        }

        let mut response = vec![Iq::ZERO; len];
        let mut scratch = vec![Iq::ZERO; self.inverse.get_inplace_scratch_len()];
        let mut taps = Vec::with_capacity(found / len * TAPS);
        for antenna in csi.coefficients.chunks_exact(len) {
            response.copy_from_slice(antenna);
            self.inverse
                .process_with_scratch(&mut response, &mut scratch);
            let kept = response[len - EARLY_TAPS..]
                .iter()
                .chain(&response[..TAPS - EARLY_TAPS]);
            taps.extend(kept.map(|tap| tap / len as f32));
        }

        // Squares are in f64 so that no receiver's scale overflows or vanishes. Every tap depends
        // on every subcarrier, so one value that is not finite shows in the sum.
        let power = |tap: &Iq| f64::from(tap.re).powi(2) + f64::from(tap.im).powi(2);
        match taps.iter().map(power).sum::<f64>() {
            0.0 => Err(Rejected::Zero),
            energy if !energy.is_finite() => Err(Rejected::NotFinite),
            energy => Ok(Sample {
                feature: taps
                    .iter()
                    .map(|tap| (power(tap) / energy).sqrt() as f32)
                    .collect(),
                taps: taps.into(),
            }),
        }
    }
}
