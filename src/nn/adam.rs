//! The Adam optimiser (Kingma and Ba), with decoupled weight decay (Loshchilov and Hutter).

use ndarray::{Array, Dimension, Zip};
use prost::Message;

use super::{Dense, Parameters};

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.999;
const EPSILON: f32 = 1e-8;

/// Running moments of one network's gradients.
#[derive(Clone, Debug)]
pub struct Adam {
    means: Vec<Dense>,
    squares: Vec<Dense>,
    weight_decay: f32,
    steps: i32,
}

/// An [`Adam`] in a file.
#[derive(Message)]
pub struct State {
    /// Every mean, and then every square.
    #[prost(float, repeated, tag = "1")]
    moments: Vec<f32>,
    #[prost(float, tag = "2")]
    weight_decay: f32,
    #[prost(int32, tag = "3")]
    steps: i32,
}

impl Adam {
    /// Each step shrinks the weights, but not the biases, by `weight_decay` times its rate.
    pub fn new(network: &impl Parameters, weight_decay: f32) -> Self {
        Self {
            means: Dense::zeros_like(network),
            squares: Dense::zeros_like(network),
            weight_decay,
            steps: 0,
        }
    }

    /// Moves the network against `gradients`, one for each of its layers.
    pub fn step(&mut self, network: &mut impl Parameters, gradients: &[Dense], rate: f32) {
        self.steps = self.steps.saturating_add(1);
        let unbiased = rate * (1.0 - SQUARE_DECAY.powi(self.steps)).sqrt()
            / (1.0 - MEAN_DECAY.powi(self.steps));
        let layers = network.layers_mut().into_iter().zip(gradients);
        let moments = self.means.iter_mut().zip(&mut self.squares);
        for ((layer, slope), (mean, square)) in layers.zip(moments) {
            layer.weights *= 1.0 - rate * self.weight_decay;
            let moments = (&mut mean.weights, &mut square.weights);
            descend(&mut layer.weights, &slope.weights, moments, unbiased);
            let moments = (&mut mean.bias, &mut square.bias);
            descend(&mut layer.bias, &slope.bias, moments, unbiased);
        }
    }

    pub(super) fn save(&self) -> State {
        let moments = self.means.iter().chain(&self.squares);
        State {
            moments: moments.flat_map(Dense::values).copied().collect(),
            weight_decay: self.weight_decay,
            steps: self.steps,
        }
    }

    /// What was saved, if it is sound and fits the network.
    pub(super) fn restore(network: &impl Parameters, state: &State) -> Option<Self> {
        let mut adam = Self::new(network, state.weight_decay);
        adam.steps = state.steps;
        let mut saved = state.moments.iter();
        let moments = adam.means.iter_mut().chain(&mut adam.squares);
        for moment in moments.flat_map(Dense::values_mut) {
            *moment = *saved.next().filter(|moment| moment.is_finite())?;
        }
        let negative = adam
            .squares
            .iter()
            .flat_map(Dense::values)
            .any(|&x| x < 0.0);
        let sound = adam.steps >= 0 && adam.weight_decay.is_finite() && !negative;
        (sound && saved.next().is_none()).then_some(adam)
    }
}

fn descend<D: Dimension>(
    parameters: &mut Array<f32, D>,
    slopes: &Array<f32, D>,
    (means, squares): (&mut Array<f32, D>, &mut Array<f32, D>),
    rate: f32,
) {
    // Keeps the moments of a dead unit from decaying into subnormal numbers, which are slow.
    const TINY: f32 = 1e-25;
    let all = Zip::from(parameters).and(slopes).and(means).and(squares);
    all.for_each(|parameter, &slope, mean, square| {
        *mean += (1.0 - MEAN_DECAY) * (slope - *mean) + TINY;
        *square += (1.0 - SQUARE_DECAY) * (slope * slope - *square) + TINY;
        *parameter -= rate * *mean / (square.sqrt() + EPSILON);
    });
}

#[cfg(test)]
mod tests {
    use ndarray::array;
    use rand::SeedableRng;
    use rand_pcg::Pcg64;

    use super::*;
    use crate::nn::{Activation, Network};

    #[test]
    fn the_first_step_is_as_long_as_the_rate_whatever_the_slope() {
        let mut network = Network {
            layers: vec![Dense::zeros(1, 2)],
            activations: vec![Activation::Identity],
        };
        let slope = Dense {
            weights: array![[100.0, -0.1]],
            bias: array![0.0, 0.0],
        };
        Adam::new(&network, 0.0).step(&mut network, &[slope], 0.5);
        let error = &network.layers[0].weights - array![[-0.5, 0.5]];
        assert!(error.iter().all(|error| error.abs() < 1e-4), "{error}");
    }

    #[test]
    fn it_learns_exclusive_or() {
        let mut network = Network::random(2, &[8], 2, &mut Pcg64::seed_from_u64(1));
        let inputs = array![[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]];
        let mut adam = Adam::new(&network, 0.0);
        let mut loss = f32::INFINITY;
        for _ in 0..200 {
            let gradients;
            (loss, gradients) = network.gradients(inputs.view(), &[0, 1, 1, 0]);
            adam.step(&mut network, &gradients, 0.05);
        }
        assert!(loss < 0.01, "{loss}");
    }
}
