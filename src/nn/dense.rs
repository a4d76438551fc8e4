//! The fully connected layer.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, NdFloat};
use rand::Rng;
use rand_distr::{Distribution, StandardNormal};

/// `outputs = inputs · weights + bias`. A layer's gradient has the same shape, and so this type.
#[derive(Clone, Debug, PartialEq)]
pub struct Dense<F = f32> {
    /// One row per input, one column per output.
    pub weights: Array2<F>,
    /// One per output.
    pub bias: Array1<F>,
}

/// Something to train. Its gradient is one [`Dense`] for each of its layers, in their order.
pub trait Parameters<F = f32> {
    /// Every layer's weights and bias.
    fn layers(&self) -> Vec<&Dense<F>>;
    /// The same, to change them.
    fn layers_mut(&mut self) -> Vec<&mut Dense<F>>;
}

impl<F: NdFloat> Dense<F> {
    /// A layer that outputs zero.
    pub fn zeros(inputs: usize, outputs: usize) -> Self {
        Self {
            weights: Array2::zeros((inputs, outputs)),
            bias: Array1::zeros(outputs),
        }
    }

    /// A gradient of zero for each layer of a network.
    pub(super) fn zeros_like(network: &impl Parameters<F>) -> Vec<Self> {
        let zeros = |layer: &Self| Self::zeros(layer.weights.nrows(), layer.weights.ncols());
        network.layers().into_iter().map(zeros).collect()
    }

    /// The weights row by row, and then the bias.
    pub(super) fn values(&self) -> impl Iterator<Item = &F> {
        self.weights.iter().chain(&self.bias)
    }

    /// The same, to change them.
    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut F> {
        self.weights.iter_mut().chain(&mut self.bias)
    }

    /// He's initialisation, which keeps the signal's variance from one ReLU to the next.
    pub fn random(inputs: usize, outputs: usize, rng: &mut impl Rng) -> Self {
        let deviation = (2.0 / inputs as f64).sqrt();
        let draw = || {
            let normal: f64 = StandardNormal.sample(rng);
            F::from(normal * deviation).expect("every float type holds a small number")
        };
        Self {
            weights: Array2::from_shape_simple_fn((inputs, outputs), draw),
            bias: Array1::zeros(outputs),
        }
    }

    /// The outputs for a batch.
    pub fn forward(&self, inputs: ArrayView2<F>) -> Array2<F> {
        inputs.dot(&self.weights) + &self.bias
    }

    /// The loss's gradient by this layer's parameters, given that by its outputs.
    pub fn gradient(inputs: ArrayView2<F>, by_outputs: ArrayView2<F>) -> Self {
        Self {
            weights: inputs.t().dot(&by_outputs),
            bias: by_outputs.sum_axis(Axis(0)),
        }
    }

    /// The loss's gradient by this layer's inputs, given that by its outputs.
    pub fn backward(&self, by_outputs: ArrayView2<F>) -> Array2<F> {
        by_outputs.dot(&self.weights.t())
    }

    /// Makes a layer that was trained on `(inputs - mean) / deviation` take the inputs as they are.
    pub fn absorb_standardisation(&mut self, mean: ArrayView1<F>, deviation: ArrayView1<F>) {
        self.weights /= &deviation.insert_axis(Axis(1));
        self.bias -= &mean.dot(&self.weights);
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn absorbing_the_standardisation_keeps_the_outputs() {
        let mut layer = Dense {
            weights: array![[1.0, -2.0], [0.5, 4.0]],
            bias: array![0.25, 1.0],
        };
        let (mean, deviation) = (array![3.0, -1.0], array![2.0, 0.5]);
        let inputs = array![[5.0, 0.0], [-1.0, 2.0]];
        let before = layer.forward(((&inputs - &mean) / &deviation).view());
        layer.absorb_standardisation(mean.view(), deviation.view());
        assert_eq!(layer.forward(inputs.view()), before);
        assert_eq!(before, array![[2.25, 7.0], [1.25, 29.0]]);
    }
}
