//! The kernels against the definitions, in `f64`, on networks of every awkward shape.

use ndarray::{Array2, Axis, s};
use num_complex::Complex32;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::*;
use crate::nn::{Activation, Dense, Network, Parameters, cross_entropy};

const AS_IT_IS: Normalisation = Normalisation::Divisor(1.0);

/// Any widths, kernels and pools, over a length that the lanes, tiles and pools need not divide.
pub fn random_net<F: Real>(longest: usize, rng: &mut Pcg64) -> ConvNet<F> {
    let window_len = rng.random_range(1..=longest);
    let (mut len, mut inputs, mut stacks) = (window_len, INPUT_CHANNELS, Vec::new());
    for _ in 0..rng.random_range(1..=3) {
        let mut convs: Vec<Conv<F>> = Vec::new();
        for _ in 0..rng.random_range(1..=4) {
            let shortcut = convs.last().map(Conv::inputs).filter(|_| rng.random());
            let outputs = shortcut.unwrap_or(rng.random_range(1..=9));
            let kernel = 1 + 2 * rng.random_range(0..4);
            let mut taps = Dense::random(kernel * inputs, outputs, rng);
            taps.bias
                .mapv_inplace(|_| rng.random_range(0.0..0.5f32).into());
            let (residual, relu) = (shortcut.is_some(), rng.random_bool(0.7));
            convs.push(Conv {
                taps,
                kernel,
                residual,
                relu,
            });
            inputs = outputs;
        }
        let pool = rng.random_range(1..=len.min(6));
        len /= pool;
        stacks.push(Stack { convs, pool });
    }
    let mut head = Network::random(len * inputs, &[3], 3, rng);
    head.layers[0].weights *= <F as From<f32>>::from(0.1);
    let last = [Activation::Identity, Activation::Tanh][rng.random_range(0..2)];
    head.activations = vec![Activation::Tanh, last];
    ConvNet {
        window_len,
        stacks,
        head,
    }
}

pub fn noise(len: usize, rng: &mut Pcg64) -> Vec<Complex32> {
    let mut part = || rng.random_range(-1.0..1.0);
    (0..len).map(|_| Complex32::new(part(), part())).collect()
}

/// The logits as a textbook computes them, on matrices with one row per time.
fn plain_logits(net: &ConvNet<f64>, window: &[Complex32]) -> Array2<f64> {
    let part = |(time, part): (usize, usize)| f64::from([window[time].re, window[time].im][part]);
    let mut x = Array2::from_shape_fn((window.len(), 2), part);
    for stack in &net.stacks {
        let mut before = x.clone();
        for conv in &stack.convs {
            let patch = |(time, at): (usize, usize)| {
                let time = (time + at / x.ncols()).checked_sub(conv.kernel / 2);
                *time
                    .and_then(|time| x.get((time, at % x.ncols())))
                    .unwrap_or(&0.0)
            };
            let patches = Array2::from_shape_fn((x.nrows(), conv.kernel * x.ncols()), patch);
            let mut y = conv.taps.forward(patches.view());
            if conv.residual {
                y += &before;
            }
            if conv.relu {
                y.mapv_inplace(|y| y.max(0.0));
            }
            before = std::mem::replace(&mut x, y);
        }
        x = Array2::from_shape_fn((x.nrows() / stack.pool, x.ncols()), |(time, channel)| {
            let pool = x.slice(s![time * stack.pool..(time + 1) * stack.pool, channel]);
            pool.fold(f64::NEG_INFINITY, |top, &x| top.max(x))
        });
    }
    net.head
        .forward(x.t().flatten().insert_axis(Axis(0)).view())
}

/// The worst error of the gradient along a random direction in each layer.
fn gradient_error(net: &ConvNet<f64>, window: &[Complex32], rng: &mut Pcg64) -> f64 {
    const STEP: f64 = 1e-8;
    let mut runner = Runner::new(net, AS_IT_IS);
    // What an earlier window leaves in the buffers must not matter.
    runner.gradients(&noise(window.len(), rng), 0);
    let (_, gradients) = runner.gradients(window, 1).expect("it fits");
    assert_eq!(gradients.len(), net.layers().len());
    let errors = gradients.iter().enumerate().map(|(layer, gradient)| {
        let direction: Vec<f64> = gradient
            .values()
            .map(|_| rng.random_range(-1.0..1.0))
            .collect();
        let loss_after = |step: f64| {
            let mut moved = net.clone();
            for (value, way) in moved.layers_mut()[layer].values_mut().zip(&direction) {
                *value += step * way;
            }
            let logits = Runner::new(&moved, AS_IT_IS).logits(window);
            cross_entropy(logits.expect("it fits"), &[1]).0
        };
        let slope = (loss_after(STEP) - loss_after(-STEP)) / (2.0 * STEP);
        let ours: f64 = gradient.values().zip(&direction).map(|(a, b)| a * b).sum();
        (slope - ours).abs()
    });
    errors.max_by(f64::total_cmp).expect("there are layers")
}

#[test]
fn logits_match_the_definition() {
    let rng = &mut Pcg64::seed_from_u64(1);
    for longest in [20, 300, 4000].repeat(60) {
        let net = random_net(longest, rng);
        let mut runner = Runner::new(&net, AS_IT_IS);
        for _ in 0..2 {
            let window = noise(net.window_len, rng);
            let errors = runner.logits(&window).expect("it fits") - plain_logits(&net, &window);
            assert!(errors.iter().all(|error| error.abs() < 1e-12), "{errors}");
        }
    }
}

#[test]
fn every_layers_gradient_matches_a_finite_difference() {
    let rng = &mut Pcg64::seed_from_u64(2);
    for longest in [20, 300, 4000].repeat(30) {
        let net = random_net(longest, rng);
        let error = gradient_error(&net, &noise(net.window_len, rng), rng);
        assert!(error < 1e-6, "{error} over {} samples", net.window_len);
    }
}

#[test]
fn equal_maxima_share_one_gradient() {
    let rng = &mut Pcg64::seed_from_u64(3);
    for _ in 0..20 {
        let net = random_net(300, rng);
        let error = gradient_error(&net, &vec![Complex32::ONE; net.window_len], rng);
        assert!(error < 1e-6, "{error}");
    }
}

#[test]
fn the_papers_networks_start_with_every_weight_alive_at_any_gain() {
    let rng = &mut Pcg64::seed_from_u64(4);
    for (architecture, parameters) in [(Architecture::Cnn, 2_900), (Architecture::ResNet, 2_951)] {
        for divisor in [1e-4, 1.0, 1e4] {
            let (window, scaling) = (noise(20_000, rng), Normalisation::Divisor(divisor));
            let net = architecture
                .build(3, scaling, &[&window], rng)
                .expect("it is long enough");
            let count: usize = net
                .layers()
                .iter()
                .map(|layer| layer.values().count())
                .sum();
            assert_eq!(count, parameters);
            let mut runner = Runner::new(&net, scaling);
            let (loss, gradients) = runner.gradients(&noise(20_000, rng), 0).expect("it fits");
            assert!((0.3..3.0).contains(&loss), "{loss}");
            for gradient in gradients {
                assert!(gradient.bias.iter().all(|&slope| slope != 0.0));
            }
        }
    }
}

#[test]
fn a_window_that_is_no_signal_has_no_logits_and_silence_has() {
    let rng = &mut Pcg64::seed_from_u64(5);
    let net = random_net::<f32>(300, rng);
    for scaling in [Normalisation::Rms, Normalisation::PAPER] {
        let mut runner = Runner::new(&net, scaling);
        let mut finite = |value: f32, len| {
            let logits = runner.logits(&vec![Complex32::new(0.0, value); len]);
            logits.map(|logits| logits.iter().all(|logit| logit.is_finite()))
        };
        let len = net.window_len;
        assert_eq!([finite(0.0, len), finite(1e-44, len)], [Some(true); 2]);
        let refused = [
            finite(f32::NAN, len),
            finite(f32::INFINITY, len),
            finite(1.0, len + 1),
        ];
        assert_eq!(refused, [None; 3]);
        assert_eq!(
            finite(f32::MAX, len),
            (scaling == Normalisation::Rms).then_some(true)
        );
    }
}
