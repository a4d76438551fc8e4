//! Training a convolutional network batch by batch, on all cores.

use ndarray::Array2;
use num_complex::Complex32;
use prost::Message;
use rayon::prelude::*;

use super::{ConvNet, Normalisation, Runner};
use crate::nn::onnx::{self, Graph, Metadata};
use crate::nn::{Adam, Dense, cross_entropy, softmax};

const STATE_VERSION: u32 = 1;

/// A window as it was received, and the index of its class among the network's logits.
#[derive(Clone, Copy, Debug)]
pub struct Example<'a> {
    /// As long as the network's windows.
    pub window: &'a [Complex32],
    /// Below the network's number of outputs.
    pub label: usize,
}

/// Why a batch was refused. Nothing is learnt from it.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BatchError {
    /// It has no examples.
    #[error("the batch is empty")]
    Empty,
    /// The example with this index names no logit.
    #[error("the label of example {0} is not one of the network's classes")]
    Label(usize),
    /// The example with this index has no [logits](Runner::logits).
    #[error("window {0} has the wrong length, or samples that are not finite or far too large")]
    Window(usize),
    /// The step would spoil the weights.
    #[error("the gradient is not finite; lower the learning rate, or normalise by RMS")]
    Diverged,
}

/// Why saved state cannot be restored.
#[derive(Debug, thiserror::Error)]
pub enum StateError {
    /// It is not what [`Learner::save`] writes.
    #[error("it is not the state of a training run, or is damaged")]
    Damaged,
    /// Another version wrote it.
    #[error("its format is version {0}, and this version reads {STATE_VERSION}")]
    Version(u32),
}

/// How a network does on a batch.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    /// The mean cross-entropy, in nats.
    pub loss: f32,
    /// One row per example, one column per class.
    pub probabilities: Array2<f32>,
}

/// A network and its optimiser.
///
/// The same batches give the same weights to the bit, on any number of threads, and whether or not
/// the state was saved and restored on the way.
#[derive(Clone, Debug)]
pub struct Learner {
    net: ConvNet,
    normalisation: Normalisation,
    adam: Adam,
}

impl Learner {
    /// Starts from a new network, or from a trained one to fine-tune it. See [`Adam::new`].
    pub fn new(net: ConvNet, normalisation: Normalisation, weight_decay: f32) -> Self {
        let adam = Adam::new(&net, weight_decay);
        Self {
            net,
            normalisation,
            adam,
        }
    }

    /// The network as it is now.
    pub fn net(&self) -> &ConvNet {
        &self.net
    }

    /// How it scales every window.
    pub fn normalisation(&self) -> Normalisation {
        self.normalisation
    }

    /// One step of Adam at this learning rate. Returns the batch's mean loss before the step.
    pub fn step(&mut self, batch: &[Example], rate: f32) -> Result<f32, BatchError> {
        let each = self.map(batch, |runner, example| {
            runner.gradients(example.window, example.label)
        })?;
        let share = (batch.len() as f32).recip();
        let (mut loss, mut mean) = (0.0, Dense::zeros_like(&self.net));
        for (own_loss, gradients) in each {
            loss += share * own_loss;
            for (mean, gradient) in mean.iter_mut().zip(gradients) {
                mean.weights.scaled_add(share, &gradient.weights);
                mean.bias.scaled_add(share, &gradient.bias);
            }
        }
        // Adam squares each slope.
        if !mean
            .iter()
            .flat_map(Dense::values)
            .all(|slope| (slope * slope).is_finite())
        {
            return Err(BatchError::Diverged);
        }
        self.adam.step(&mut self.net, &mean, rate);
        Ok(loss)
    }

    /// Runs a batch without learning from it.
    pub fn evaluate(&self, batch: &[Example]) -> Result<Evaluation, BatchError> {
        let rows = self.map(batch, |runner, example| runner.logits(example.window))?;
        let shape = (batch.len(), self.net.outputs());
        let logits = Array2::from_shape_fn(shape, |(row, class)| rows[row][[0, class]]);
        let labels: Vec<_> = batch.iter().map(|example| example.label).collect();
        Ok(Evaluation {
            loss: cross_entropy(logits.clone(), &labels).0,
            probabilities: softmax(logits),
        })
    }

    /// The whole state, for [`Self::restore`].
    pub fn save(&self) -> Vec<u8> {
        let state = State {
            version: STATE_VERSION,
            net: onnx::write(&Graph::Conv(self.net.clone()), &Metadata::new()),
            normalisation: self.normalisation.to_string(),
            adam: Some(self.adam.save()),
        };
        state.encode_to_vec()
    }

    /// Carries on from what [`Self::save`] gave.
    pub fn restore(bytes: &[u8]) -> Result<Self, StateError> {
        let state = State::decode(bytes).map_err(|_| StateError::Damaged)?;
        if state.version > STATE_VERSION {
            return Err(StateError::Version(state.version));
        }
        let restore = || {
            let Ok((Graph::Conv(net), _)) = onnx::read(&state.net) else {
                return None;
            };
            Some(Self {
                normalisation: Normalisation::parse(&state.normalisation)?,
                adam: Adam::restore(&net, &state.adam?)?,
                net,
            })
        };
        restore().ok_or(StateError::Damaged)
    }

    /// Each example's result, in order. Every thread takes an equal share with one runner.
    fn map<T: Send>(
        &self,
        batch: &[Example],
        run: impl Fn(&mut Runner, &Example) -> Option<T> + Sync,
    ) -> Result<Vec<T>, BatchError> {
        if batch.is_empty() {
            return Err(BatchError::Empty);
        }
        let classless = |example: &Example| example.label >= self.net.outputs();
        if let Some(index) = batch.iter().position(classless) {
            return Err(BatchError::Label(index));
        }
        let shares = batch.par_chunks(batch.len().div_ceil(rayon::current_num_threads()));
        let run = &run;
        let results: Vec<_> = shares
            .flat_map_iter(|share| {
                let mut runner = Runner::new(&self.net, self.normalisation);
                share.iter().map(move |example| run(&mut runner, example))
            })
            .collect();
        let indexed = results.into_iter().enumerate();
        indexed
            .map(|(index, result)| result.ok_or(BatchError::Window(index)))
            .collect()
    }
}

#[derive(Message)]
struct State {
    #[prost(uint32, tag = "1")]
    version: u32,
    /// An ONNX file.
    #[prost(bytes = "vec", tag = "2")]
    net: Vec<u8>,
    #[prost(string, tag = "3")]
    normalisation: String,
    #[prost(message, optional, tag = "4")]
    adam: Option<crate::nn::adam::State>,
}
