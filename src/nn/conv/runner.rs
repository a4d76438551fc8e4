//! A whole network at work on one window after another.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use ndarray::{Array2, Axis};
use num_complex::Complex32;

use super::lanes::{GROUP, LANES, Lanes, Real, TINY, flushed};
use super::signal::{Layout, Signal};
use super::stage::{Scratch, Stage};
use super::{ConvNet, INPUT_CHANNELS, Normalisation, Stack};
use crate::nn::{Dense, Network};

/// A network's weights as the kernels read them, with the memory to run it. Each thread needs its
/// own.
pub struct Runner<F = f32> {
    body: Body<F>,
    head: Network<F>,
}

impl<F: Real> Runner<F> {
    /// Takes a copy of the network as it is now.
    pub fn new(net: &ConvNet<F>, normalisation: Normalisation) -> Self {
        Self {
            body: Body::new(&net.stacks, net.window_len, normalisation),
            head: net.head.clone(),
        }
    }

    /// One row of logits. A window has none if its length is not the network's, or if it holds
    /// numbers that are not finite or, once normalised, beyond any receiver.
    pub fn logits(&mut self, window: &[Complex32]) -> Option<Array2<F>> {
        Some(self.head.forward(flat(self.body.forward(window)?).view()))
    }

    /// The cross-entropy of a window that has logits, and its gradient by each of the network's
    /// [layers](crate::nn::Parameters).
    pub fn gradients(&mut self, window: &[Complex32], label: usize) -> Option<(F, Vec<Dense<F>>)> {
        let features = flat(self.body.forward(window)?);
        let (loss, head, by_sums) = self.head.backward(features.view(), &[label]);
        let by_features = self.head.layers[0].backward(by_sums.view());
        let mut gradients = self.body.backward(&by_features);
        gradients.extend(head);
        Some((loss, gradients))
    }
}

/// All of a matrix as one row.
fn flat<F: Real>(matrix: Array2<F>) -> Array2<F> {
    matrix.into_flat().insert_axis(Axis(0))
}

/// The stacks of a network.
pub struct Body<F> {
    normalisation: Normalisation,
    stages: Vec<Stage<F>>,
    /// The window, and the output of each stage.
    signals: Vec<Signal<F>>,
    channels: usize,
    scratch: Scratch<F>,
}

impl<F: Real> Body<F> {
    pub fn new(stacks: &[Stack<F>], window_len: usize, normalisation: Normalisation) -> Self {
        // I and Q need no padding, unless they are added to a convolution's output.
        let added = stacks[0].convs.get(1).is_some_and(|conv| conv.residual);
        let mut layout = Layout::tight(window_len, if added { GROUP } else { INPUT_CHANNELS });
        let (mut stages, mut signals) = (Vec::new(), vec![Signal::zeros(layout)]);
        for stack in stacks {
            let stage = Stage::new(stack, layout);
            layout = stage.output;
            stages.push(stage);
            signals.push(Signal::zeros(layout));
        }
        Self {
            normalisation,
            stages,
            signals,
            channels: stacks[stacks.len() - 1].outputs(),
            scratch: Scratch::default(),
        }
    }

    /// The last stack's output, with one row per channel.
    pub fn forward(&mut self, window: &[Complex32]) -> Option<Array2<F>> {
        if window.len() != self.signals[0].layout.len {
            return None;
        }
        load(
            window,
            self.normalisation.gain(window)?,
            &mut self.signals[0],
        );
        for (index, stage) in self.stages.iter().enumerate() {
            let (inputs, outputs) = self.signals.split_at_mut(index + 1);
            stage.forward(&inputs[index], &mut outputs[0], &mut self.scratch);
        }
        let last = &mut self.signals[self.stages.len()];
        let shape = (self.channels, last.layout.len);
        Some(Array2::from_shape_fn(shape, |(channel, time)| {
            *last.at(channel, time)
        }))
    }

    /// The gradient by each convolution, given that by the output of the last [`Self::forward`].
    fn backward(&mut self, by_features: &Array2<F>) -> Vec<Dense<F>> {
        let layout = self.signals[self.stages.len()].layout;
        let mut by_output = Signal::zeros(layout);
        for (index, &slope) in by_features.iter().enumerate() {
            *by_output.at(index / layout.len, index % layout.len) = flushed(slope);
        }
        let mut gradients = Vec::new();
        for (index, stage) in self.stages.iter().enumerate().rev() {
            let ends = (&self.signals[index], &self.signals[index + 1]);
            let mut by_input = (index > 0).then(|| Signal::zeros(ends.0.layout));
            let stack = stage.backward(ends, &by_output, by_input.as_mut(), &mut self.scratch);
            gradients.splice(..0, stack);
            by_output = by_input.unwrap_or(by_output);
        }
        gradients
    }
}

/// Cuts a window into stretches, and scales it.
fn load<F: Real>(window: &[Complex32], gain: f32, signal: &mut Signal<F>) {
    /// Complex samples in a vector.
    const RUN: usize = LANES / 2;
    let Layout { rows, width, .. } = signal.layout;
    let [gain, tiny]: [F; 2] = [gain.into(), TINY.into()];
    let blocks = signal.vectors.chunks_mut(RUN * width).enumerate();
    dispatch!(Level::new(), simd => for (index, block) in blocks {
        let zero = F::Vector::splat(simd, F::zero());
        let mut square = [zero; LANES];
        for (lane, vector) in square.iter_mut().enumerate() {
            let [a, b, c, d] = run(window, lane * rows + index * RUN);
            let parts = [a.re, a.im, b.re, b.im, c.re, c.im, d.re, d.im];
            let scaled = Lanes::<F>(parts.map(Into::into)).load(simd) * gain;
            *vector = scaled.abs().simd_lt(tiny).select(zero, scaled);
        }
        // Three perfect shuffles transpose eight vectors of eight.
        for _ in 0..LANES.ilog2() {
            let before = square;
            for (at, pair) in square.as_chunks_mut::<2>().0.iter_mut().enumerate() {
                (pair[0], pair[1]) = before[at].interleave(before[at + LANES / 2]);
            }
        }
        for (row, &[re, im]) in square.as_chunks().0.iter().enumerate() {
            if let Some([to_re, to_im, ..]) = block.get_mut(row * width..) {
                to_re.store(re);
                to_im.store(im);
            }
        }
    });
}

/// The samples from `start` on, and zeros past the window's end.
#[inline(always)]
fn run<const N: usize>(window: &[Complex32], start: usize) -> [Complex32; N] {
    let rest = window.get(start..).unwrap_or_default();
    match rest.first_chunk() {
        Some(&whole) => whole,
        None => std::array::from_fn(|at| rest.get(at).copied().unwrap_or_default()),
    }
}
