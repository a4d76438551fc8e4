//! What a convolutional network is made of.

use crate::nn::{Dense, Network, Parameters};

/// I and Q.
pub const INPUT_CHANNELS: usize = 2;

/// A convolution of stride one, padded with zeros so that it keeps the signal's length.
#[derive(Clone, Debug, PartialEq)]
pub struct Conv<F = f32> {
    /// What it does at each position. Input channel `c` at tap `t` is row `t * inputs + c`.
    pub taps: Dense<F>,
    /// How many taps it has, which is odd.
    pub kernel: usize,
    /// Whether it ends a residual unit, by adding the input of the convolution before it.
    pub residual: bool,
    /// Whether a ReLU comes last.
    pub relu: bool,
}

impl<F> Conv<F> {
    pub fn inputs(&self) -> usize {
        self.taps.weights.nrows() / self.kernel
    }

    pub fn outputs(&self) -> usize {
        self.taps.bias.len()
    }

    /// How many samples it looks to either side.
    pub fn reach(&self) -> usize {
        self.kernel / 2
    }
}

/// One or more convolutions, of which the first is not residual, and then a max-pool.
#[derive(Clone, Debug, PartialEq)]
pub struct Stack<F = f32> {
    pub convs: Vec<Conv<F>>,
    /// The pool's size and stride. Samples that do not fill a last pool are dropped.
    pub pool: usize,
}

impl<F> Stack<F> {
    pub fn outputs(&self) -> usize {
        self.convs[self.convs.len() - 1].outputs()
    }

    /// How many samples its convolutions together look to either side.
    pub fn reach(&self) -> usize {
        self.convs.iter().map(Conv::reach).sum()
    }
}

/// Stacks of convolutions and a dense head, from a window of I and Q to logits.
///
/// [`Architecture::build`](super::Architecture::build) and [`onnx::read`](crate::nn::onnx::read)
/// make one, and a [`Runner`](super::Runner) runs it.
#[derive(Clone, Debug, PartialEq)]
pub struct ConvNet<F = f32> {
    pub(in crate::nn) window_len: usize,
    pub(in crate::nn) stacks: Vec<Stack<F>>,
    /// Takes the last stack's output, channel after channel.
    pub(in crate::nn) head: Network<F>,
}

impl<F: super::Real> ConvNet<F> {
    /// How many complex samples it takes.
    pub fn window_len(&self) -> usize {
        self.window_len
    }

    /// How many logits it gives.
    pub fn outputs(&self) -> usize {
        self.head.outputs()
    }
}

impl<F> Parameters<F> for ConvNet<F> {
    fn layers(&self) -> Vec<&Dense<F>> {
        let convs = self.stacks.iter().flat_map(|stack| &stack.convs);
        let taps = convs.map(|conv| &conv.taps);
        taps.chain(self.head.layers()).collect()
    }

    fn layers_mut(&mut self) -> Vec<&mut Dense<F>> {
        let convs = self.stacks.iter_mut().flat_map(|stack| &mut stack.convs);
        let taps = convs.map(|conv| &mut conv.taps);
        taps.chain(self.head.layers_mut()).collect()
    }
}
