//! The two networks of the paper's Table II, before training.

use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate};
use num_complex::Complex32;
use rand::Rng;

use super::runner::Body;
use super::{Conv, ConvNet, INPUT_CHANNELS, Normalisation, Stack};
use crate::nn::{Activation, Dense, Network};

/// Each stack's kernel and pool.
const STACKS: [(usize, usize); 7] = [(3, 2), (5, 5), (3, 2), (5, 5), (3, 2), (5, 5), (3, 2)];

/// Which of the paper's networks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    /// Seven stacks of one convolution with 7 channels, and dense layers of 18 and 16.
    Cnn,
    /// Seven stacks of a 1x1 convolution and two residual units with 4 channels, and dense layers
    /// of 16 and 16.
    ResNet,
}

impl Architecture {
    /// An untrained network for windows as long as those of `calibration`, a few typical ones.
    ///
    /// With so few channels, random weights often leave a whole stack dead. So each convolution
    /// is scaled and shifted until its channels are alive on those windows. There is no network
    /// if there is no window, or one has no [logits](super::Runner::logits) or is shorter than the
    /// 2,000 samples that the pools make one of.
    pub fn build(
        self,
        outputs: usize,
        normalisation: Normalisation,
        calibration: &[&[Complex32]],
        rng: &mut impl Rng,
    ) -> Option<ConvNet> {
        let window_len = calibration.first()?.len();
        if window_len < STACKS.iter().map(|(_, pool)| pool).product() {
            return None;
        }
        let respond = |stacks: &[Stack]| -> Option<Vec<_>> {
            let mut body = Body::new(stacks, window_len, normalisation);
            calibration
                .iter()
                .map(|window| body.forward(window))
                .collect()
        };
        let (width, hidden) = match self {
            Self::Cnn => (7, [18, 16]),
            Self::ResNet => (4, [16, 16]),
        };
        let (mut stacks, mut inputs) = (Vec::new(), INPUT_CHANNELS);
        for (index, (kernel, pool)) in STACKS.into_iter().enumerate() {
            stacks.push(Stack {
                convs: Vec::new(),
                pool: 1,
            });
            for (kernel, residual, relu) in self.convs(kernel) {
                let taps = Dense::random(kernel * inputs, width, rng);
                let bare = Conv {
                    taps,
                    kernel,
                    residual: false,
                    relu: false,
                };
                stacks[index].convs.push(bare);
                let sums = joined(Axis(1), &respond(&stacks)?);
                let conv = stacks[index].convs.last_mut()?;
                (conv.residual, conv.relu, inputs) = (residual, relu, width);
                revive(conv, sums.view());
            }
            stacks[index].pool = pool;
        }
        let features = respond(&stacks)?.into_iter();
        let rows: Vec<_> = features
            .map(|x| x.into_flat().insert_axis(Axis(0)))
            .collect();
        let head = head(joined(Axis(0), &rows).view(), &hidden, outputs, rng);
        Some(ConvNet {
            window_len,
            stacks,
            head,
        })
    }

    /// For each convolution of a stack: its kernel, and whether it is residual and has a ReLU.
    fn convs(self, kernel: usize) -> Vec<(usize, bool, bool)> {
        let (plain, residual) = ((kernel, false, true), (kernel, true, true));
        match self {
            Self::Cnn => vec![plain],
            Self::ResNet => vec![(1, false, false), plain, residual, plain, residual],
        }
    }
}

fn joined(axis: Axis, parts: &[Array2<f32>]) -> Array2<f32> {
    let views: Vec<_> = parts.iter().map(|part| part.view()).collect();
    concatenate(axis, &views).expect("there is a window, and all are equally long")
}

/// Standardises a convolution without bias that gave `sums`, one row per channel.
fn revive(conv: &mut Conv, sums: ArrayView2<f32>) {
    // A residual unit starts near the identity, and any other ReLU starts open more than shut.
    let (deviation, mean) = if conv.residual {
        (0.3, 0.0)
    } else {
        (1.0, 0.3)
    };
    for (channel, sums) in sums.rows().into_iter().enumerate() {
        let sums = sums.mapv(f64::from);
        let scale = Some((deviation / sums.std(0.0)) as f32).filter(|scale| scale.is_normal());
        let scale = scale.unwrap_or(1.0);
        conv.taps
            .weights
            .column_mut(channel)
            .mapv_inplace(|weight| weight * scale);
        conv.taps.bias[channel] = mean - scale * (sums.sum() / sums.len() as f64) as f32;
    }
}

/// Dense layers whose tanh starts unsaturated on `features`, one row per window.
fn head(
    features: ArrayView2<f32>,
    hidden: &[usize],
    outputs: usize,
    rng: &mut impl Rng,
) -> Network {
    let mut head = Network::random(features.ncols(), hidden, outputs, rng);
    head.activations[..hidden.len()].fill(Activation::Tanh);
    for layer in &mut head.layers {
        layer.weights *= 0.5;
    }
    let mean = features.sum_axis(Axis(0)) / features.nrows() as f32;
    let as_it_is = Array1::ones(mean.len());
    head.first_mut()
        .absorb_standardisation(mean.view(), as_it_is.view());
    head
}
