//! Gradient descent.

use std::f32::consts::PI;

use ndarray::{Array2, Axis};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::Recipe;
use super::dataset::Example;
use crate::nn::{Adam, Network};
use crate::radio::Class;
use crate::spectrum::FEATURE_COUNT;
use crate::synth::Rng;

const HIDDEN: [usize; 2] = [192, 96];
const BATCH: usize = 256;
const RATE: f32 = 3e-3;
const WEIGHT_DECAY: f32 = 0.2;

/// Each feature is jittered by up to this many of its standard deviations. Real air differs from
/// ours in small ways, so the network must not lean on small differences.
const BLUR: f32 = 0.25;

/// Keeps a feature that hardly varies in the examples from being blown up.
const LEAST_DEVIATION: f32 = 0.01;

/// A network with one logit for each of [`Class::ALL`]. `epoch` is told each epoch's mean loss.
pub fn fit(examples: &[Example], recipe: &Recipe, epoch: impl Fn(f32)) -> Network {
    let shape = (examples.len(), FEATURE_COUNT);
    let inputs = Array2::from_shape_fn(shape, |(row, column)| examples[row].features[column]);
    let mean = inputs.sum_axis(Axis(0)) / examples.len() as f32;
    let deviation = inputs.std_axis(Axis(0), 0.0) + LEAST_DEVIATION;
    let inputs = (inputs - &mean) / &deviation;

    // The windows' seeds come from `recipe.seed` itself.
    let rng = &mut Rng::seed_from_u64(!recipe.seed);
    let mut network = Network::random(FEATURE_COUNT, &HIDDEN, Class::ALL.len(), rng);
    let mut adam = Adam::new(&network, WEIGHT_DECAY);
    let mut order: Vec<usize> = (0..examples.len()).collect();
    for done in 0..recipe.epochs.get() {
        order.shuffle(rng);
        let batches = order.len().div_ceil(BATCH) as f32;
        let mut total = 0.0;
        for (batch, rows) in order.chunks(BATCH).enumerate() {
            let labels: Vec<usize> = rows
                .iter()
                .map(|&row| examples[row].class as usize)
                .collect();
            let mut batch_inputs = inputs.select(Axis(0), rows);
            batch_inputs.mapv_inplace(|input| input + BLUR * rng.random_range(-1.0..1.0));
            let (loss, gradients) = network.gradients(batch_inputs.view(), &labels);
            let share = (done as f32 + batch as f32 / batches) / recipe.epochs.get() as f32;
            adam.step(
                &mut network,
                &gradients,
                RATE * (1.0 + (PI * share).cos()) / 2.0,
            );
            total += loss;
        }
        epoch(total / batches);
    }
    network
        .first_mut()
        .absorb_standardisation(mean.view(), deviation.view());
    network
}
