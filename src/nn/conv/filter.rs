//! A convolution's parameters, and their gradient, in the order in which the kernels read them.

use std::array;

use ndarray::{Array1, Array2};

use super::Conv;
use super::lanes::{GROUP, Lanes, Real, flushed};
use crate::nn::Dense;

/// A convolution between rows of padded channels.
pub struct Filter<F> {
    /// Vectors in a row of the input, an even number.
    pub inputs: usize,
    /// Vectors in a row of the output, a multiple of [`GROUP`].
    pub outputs: usize,
    /// Consecutive vectors of the input that each output depends on.
    pub span: usize,
    /// For each group of outputs, the weights of each vector of the span.
    pub weights: Vec<[F; GROUP]>,
    pub bias: Vec<[F; GROUP]>,
    /// No output is less: zero for a ReLU.
    pub floor: F,
}

impl<F: Real> Filter<F> {
    /// `conv`, for an input with this many vectors in a row.
    pub fn forward(conv: &Conv<F>, inputs: usize) -> Self {
        let outputs = conv.outputs().next_multiple_of(GROUP);
        let mut filter = Self::linear(conv.kernel, inputs, outputs, |tap, input, output| {
            weight(conv, tap, input, output)
        });
        let padded = filter.bias.as_flattened_mut();
        for (padded, &bias) in padded.iter_mut().zip(&conv.taps.bias) {
            *padded = flushed(bias);
        }
        if conv.relu {
            filter.floor = F::zero();
        }
        filter
    }

    /// The transpose of `conv`, which takes a gradient from its output to its input.
    pub fn backward(conv: &Conv<F>) -> Self {
        let [inputs, outputs] = [conv.outputs(), conv.inputs()].map(|n| n.next_multiple_of(GROUP));
        Self::linear(conv.kernel, inputs, outputs, |tap, input, output| {
            weight(conv, conv.kernel - 1 - tap, output, input)
        })
    }

    fn linear(
        kernel: usize,
        inputs: usize,
        outputs: usize,
        weight: impl Fn(usize, usize, usize) -> F,
    ) -> Self {
        let (groups, span) = (outputs / GROUP, kernel * inputs);
        let weights = (0..groups * span).map(|index| {
            let (group, at) = (index / span, index % span);
            array::from_fn(|member| weight(at / inputs, at % inputs, group * GROUP + member))
        });
        Self {
            inputs,
            outputs,
            span,
            weights: weights.collect(),
            bias: vec![[F::zero(); GROUP]; groups],
            floor: F::neg_infinity(),
        }
    }
}

fn weight<F: Real>(conv: &Conv<F>, tap: usize, input: usize, output: usize) -> F {
    if input < conv.inputs() && output < conv.outputs() {
        flushed(conv.taps.weights[[tap * conv.inputs() + input, output]])
    } else {
        F::zero()
    }
}

/// The gradient by a [`Filter`]'s parameters, which each lane sums apart until a window is done.
pub struct Slopes<F> {
    /// In the order of [`Filter::weights`].
    pub weights: Vec<[Lanes<F>; GROUP]>,
    pub bias: Vec<Lanes<F>>,
}

impl<F: Real> Slopes<F> {
    pub fn zeros(filter: &Filter<F>) -> Self {
        Self {
            weights: vec![[Lanes::zero(); GROUP]; filter.weights.len()],
            bias: vec![Lanes::zero(); filter.outputs],
        }
    }

    /// The gradient by the taps of the `conv` that `filter` was made from.
    pub fn total(&self, conv: &Conv<F>, filter: &Filter<F>) -> Dense<F> {
        let weight = |(row, output): (usize, usize)| {
            let at = row / conv.inputs() * filter.inputs + row % conv.inputs();
            self.weights[output / GROUP * filter.span + at][output % GROUP].sum()
        };
        Dense {
            weights: Array2::from_shape_fn(conv.taps.weights.dim(), weight),
            bias: Array1::from_shape_fn(conv.outputs(), |output| self.bias[output].sum()),
        }
    }
}
