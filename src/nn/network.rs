//! A chain of dense layers, each with its activation.

use ndarray::{Array2, ArrayView2, NdFloat};
use rand::Rng;

use super::{Activation, Dense, Parameters, cross_entropy};

/// A multilayer perceptron. It has at least one layer, and each takes what the one before gives.
#[derive(Clone, Debug, PartialEq)]
pub struct Network<F = f32> {
    pub(super) layers: Vec<Dense<F>>,
    /// One after each layer.
    pub(super) activations: Vec<Activation>,
}

impl<F: NdFloat> Network<F> {
    /// An untrained network with hidden layers of the given widths, each with a ReLU.
    pub fn random(inputs: usize, hidden: &[usize], outputs: usize, rng: &mut impl Rng) -> Self {
        let widths = [&[inputs], hidden, &[outputs]].concat();
        let layer = |pair: &[usize]| Dense::random(pair[0], pair[1], rng);
        let mut activations = vec![Activation::Relu; hidden.len()];
        activations.push(Activation::Identity);
        Self {
            layers: widths.windows(2).map(layer).collect(),
            activations,
        }
    }

    /// How many numbers it takes per sample.
    pub fn inputs(&self) -> usize {
        self.layers[0].weights.nrows()
    }

    /// How many logits it gives per sample.
    pub fn outputs(&self) -> usize {
        self.last().bias.len()
    }

    /// The layer that reads the inputs.
    pub fn first_mut(&mut self) -> &mut Dense<F> {
        &mut self.layers[0]
    }

    /// The logits for a batch.
    pub fn forward(&self, inputs: ArrayView2<F>) -> Array2<F> {
        self.trace(inputs).1
    }

    /// A batch's mean cross-entropy, and its gradient by each layer's parameters.
    pub fn gradients(&self, inputs: ArrayView2<F>, labels: &[usize]) -> (F, Vec<Dense<F>>) {
        let (loss, gradients, _) = self.backward(inputs, labels);
        (loss, gradients)
    }

    /// [`Self::gradients`], and also the gradient by the first layer's sums.
    pub(super) fn backward(
        &self,
        inputs: ArrayView2<F>,
        labels: &[usize],
    ) -> (F, Vec<Dense<F>>, Array2<F>) {
        let (hidden, logits) = self.trace(inputs);
        let (loss, mut by_sums) = cross_entropy(logits.clone(), labels);
        self.activations[hidden.len()].backward(&logits, &mut by_sums);
        let mut gradients = Vec::with_capacity(self.layers.len());
        for (index, fed) in hidden.iter().enumerate().rev() {
            gradients.push(Dense::gradient(fed.view(), by_sums.view()));
            by_sums = self.layers[index + 1].backward(by_sums.view());
            self.activations[index].backward(fed, &mut by_sums);
        }
        gradients.push(Dense::gradient(inputs, by_sums.view()));
        gradients.reverse();
        (loss, gradients, by_sums)
    }

    fn last(&self) -> &Dense<F> {
        &self.layers[self.layers.len() - 1]
    }

    /// The output of each hidden layer, and the logits.
    fn trace(&self, inputs: ArrayView2<F>) -> (Vec<Array2<F>>, Array2<F>) {
        let mut hidden = Vec::with_capacity(self.layers.len());
        let mut outputs = self.activations[0].forward(self.layers[0].forward(inputs));
        for (layer, activation) in self.layers.iter().zip(&self.activations).skip(1) {
            let next = activation.forward(layer.forward(outputs.view()));
            hidden.push(std::mem::replace(&mut outputs, next));
        }
        (hidden, outputs)
    }
}

impl<F> Parameters<F> for Network<F> {
    fn layers(&self) -> Vec<&Dense<F>> {
        self.layers.iter().collect()
    }

    fn layers_mut(&mut self) -> Vec<&mut Dense<F>> {
        self.layers.iter_mut().collect()
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_pcg::Pcg64;

    use super::*;

    fn parameter(layer: &mut Dense<f64>, index: usize) -> &mut f64 {
        layer
            .values_mut()
            .nth(index)
            .expect("the index is in range")
    }

    #[test]
    fn every_gradient_matches_a_finite_difference() {
        const STEP: f64 = 1e-6;
        let rng = &mut Pcg64::seed_from_u64(1);
        let network = Network::<f64>::random(4, &[9, 7], 3, rng);
        let inputs = Dense::<f64>::random(5, 4, rng).weights;
        let labels = [0, 2, 1, 1, 0];
        let (_, mut gradients) = network.gradients(inputs.view(), &labels);
        for (layer, gradient) in gradients.iter_mut().enumerate() {
            for index in 0..gradient.weights.len() + gradient.bias.len() {
                let loss_after = |step| {
                    let mut moved = network.clone();
                    *parameter(&mut moved.layers[layer], index) += step;
                    cross_entropy(moved.forward(inputs.view()), &labels).0
                };
                let slope = (loss_after(STEP) - loss_after(-STEP)) / (2.0 * STEP);
                let error = (slope - *parameter(gradient, index)).abs();
                assert!(error < 1e-8, "layer {layer}, parameter {index}: {error}");
            }
        }
    }
}
