//! How a window is scaled on its way into a network.

use std::fmt;

use fearless_simd::{Level, dispatch};
use num_complex::Complex32;

/// What I and Q are divided by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Normalisation {
    /// A number above zero. The network then depends on the receiver's gain.
    Divisor(f32),
    /// The window's RMS magnitude. Silence stays as it is.
    Rms,
}

impl Normalisation {
    /// The divisor in the code of the paper's authors.
    pub const PAPER: Self = Self::Divisor(2e-4);

    /// Reads what [`fmt::Display`] writes: `rms`, or for example `divisor/0.0002`.
    pub fn parse(text: &str) -> Option<Self> {
        match text.trim().to_ascii_lowercase().as_str() {
            "rms" => Some(Self::Rms),
            text => {
                let divisor: f32 = text.strip_prefix("divisor/")?.parse().ok()?;
                (divisor.is_normal() && divisor > 0.0).then_some(Self::Divisor(divisor))
            }
        }
    }

    /// What to multiply a window by, unless it holds a number that is not finite, or the product
    /// is so loud that sums over it could overflow.
    pub(super) fn gain(self, window: &[Complex32]) -> Option<f32> {
        const LOUDEST: f64 = 1e12;
        let rms = (energy(window) / window.len() as f64).sqrt();
        let gain = match self {
            Self::Divisor(divisor) => divisor.recip(),
            Self::Rms => (rms.recip() as f32).min(f32::MAX),
        };
        (rms * f64::from(gain) < LOUDEST).then_some(gain)
    }
}

impl fmt::Display for Normalisation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Divisor(divisor) => write!(f, "divisor/{divisor}"),
            Self::Rms => f.write_str("rms"),
        }
    }
}

/// In `f64`, where the square of every `f32` is a normal number.
fn energy(window: &[Complex32]) -> f64 {
    let square = |x: f32| f64::from(x) * f64::from(x);
    let (blocks, rest) = window.as_chunks::<8>();
    let mut sums = [[0.0; 2]; 8];
    dispatch!(Level::new(), _ => for block in blocks {
        for (sums, x) in sums.iter_mut().zip(block) {
            *sums = [sums[0] + square(x.re), sums[1] + square(x.im)];
        }
    });
    let rest = rest.iter().map(|x| square(x.re) + square(x.im));
    sums.as_flattened().iter().copied().chain(rest).sum()
}
