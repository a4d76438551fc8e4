//! What follows a dense layer.

use ndarray::{Array2, NdFloat};

/// A function of each sum by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    Identity,
    Relu,
    Tanh,
}

impl Activation {
    pub fn forward<F: NdFloat>(self, sums: Array2<F>) -> Array2<F> {
        match self {
            Self::Identity => sums,
            Self::Relu => sums.mapv_into(|x| x.max(F::zero())),
            Self::Tanh => sums.mapv_into(F::tanh),
        }
    }

    /// Turns a gradient by the `outputs` that [`Self::forward`] gave into that by the sums.
    pub fn backward<F: NdFloat>(self, outputs: &Array2<F>, gradient: &mut Array2<F>) {
        match self {
            Self::Identity => {}
            Self::Relu => gradient.zip_mut_with(outputs, |slope, &y| {
                *slope = if y > F::zero() { *slope } else { F::zero() };
            }),
            Self::Tanh => gradient.zip_mut_with(outputs, |slope, &y| *slope *= F::one() - y * y),
        }
    }
}
