//! A trained network, with what its file says about how to use it.

use std::sync::Arc;

use ndarray::{ArrayView2, aview2};

use super::features::{FEATURE_COUNT, FEATURE_SET, Features};
use crate::nn::onnx::{self, Metadata};
use crate::nn::{Network, softmax};
use crate::radio::{Class, Verdict};

const CLASSES: &str = "charm.classes";
const ABSTAIN_ENTROPY: &str = "charm.abstain_entropy";

/// The metadata of which this version understands only one value.
fn fixed_metadata() -> [(&'static str, String); 3] {
    [
        ("charm.format", "1".into()),
        ("charm.input", format!("features/{FEATURE_SET}")),
        // The features are ratios already, and their standardisation is part of the first layer.
        ("charm.normalisation", "none".into()),
    ]
}

/// Why a model cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    /// Its graph cannot be run.
    #[error(transparent)]
    Graph(#[from] onnx::Error),
    /// It does not say how to use it.
    #[error("its metadata has no {0}; `charm train` writes models that have")]
    Missing(&'static str),
    /// It asks for something that this version does not do.
    #[error("its {key} is {found:?}, and this version needs {expected}")]
    Unsupported {
        /// The key in the metadata.
        key: &'static str,
        /// Its value there.
        found: String,
        /// What it may be.
        expected: String,
    },
    /// Its graph contradicts its metadata.
    #[error(
        "it maps {inputs} numbers to {outputs}, and not {FEATURE_COUNT} features to its {classes} classes"
    )]
    Shape {
        /// How many numbers the graph takes.
        inputs: usize,
        /// How many it gives.
        outputs: usize,
        /// How many classes the metadata names.
        classes: usize,
    },
}

/// Turns a window's features into a verdict. Clones share one network.
#[derive(Clone, Debug)]
pub struct Model {
    network: Arc<Network>,
    classes: Arc<[Class]>,
    abstain_entropy: f32,
}

impl Model {
    /// The model that `charm train` makes by default.
    pub fn shipped() -> Self {
        Self::from_onnx(include_bytes!("../../models/default.onnx"))
            .expect("the shipped model was trained on this feature set")
    }

    /// A model whose logits stand for `classes`, and that abstains from this entropy on, in nats.
    pub fn new(
        network: Network,
        classes: &[Class],
        abstain_entropy: f32,
    ) -> Result<Self, ModelError> {
        let (inputs, outputs) = (network.inputs(), network.outputs());
        if (inputs, outputs) != (FEATURE_COUNT, classes.len()) {
            return Err(ModelError::Shape {
                inputs,
                outputs,
                classes: classes.len(),
            });
        }
        Ok(Self {
            network: Arc::new(network),
            classes: classes.into(),
            abstain_entropy,
        })
    }

    /// Reads a file's bytes.
    pub fn from_onnx(bytes: &[u8]) -> Result<Self, ModelError> {
        let (network, metadata) = onnx::read(bytes)?;
        for (key, value) in fixed_metadata() {
            let same = |found: &str| (found == value).then_some(());
            entry(&metadata, key, &format!("{value:?}"), same)?;
        }
        let expected = "some of clear, lte, nr, wifi and unknown, each once, between commas";
        let classes = entry(&metadata, CLASSES, expected, |list| {
            let classes: Vec<Class> = list
                .split(',')
                .map(|name| name.parse().ok())
                .collect::<Option<_>>()?;
            let distinct = Class::ALL.iter().filter(|class| classes.contains(class));
            (distinct.count() == classes.len()).then_some(classes)
        })?;
        let threshold = entry(&metadata, ABSTAIN_ENTROPY, "a number above 0", |number| {
            number.trim().parse().ok().filter(|&nats: &f32| nats > 0.0)
        })?;
        Self::new(network, &classes, threshold)
    }

    /// The bytes of a file that [`Self::from_onnx`] and any ONNX runtime read.
    pub fn to_onnx(&self) -> Vec<u8> {
        let names: Vec<_> = self.classes.iter().map(|class| class.name()).collect();
        let own = [
            (CLASSES, names.join(",")),
            (ABSTAIN_ENTROPY, self.abstain_entropy.to_string()),
        ];
        let entries = fixed_metadata().into_iter().chain(own);
        onnx::write(
            &self.network,
            &entries.map(|(key, value)| (key.into(), value)).collect(),
        )
    }

    /// The likeliest class, unless the probabilities are too even (the paper's equations 1 and 2).
    pub fn judge(&self, features: &Features) -> Verdict {
        let batch: ArrayView2<f32> = aview2(std::slice::from_ref(features));
        let probabilities = softmax(self.network.forward(batch));
        let surprise = |&p: &f32| if p == 0.0 { 0.0 } else { p * p.ln().abs() };
        let entropy: f32 = probabilities.iter().map(surprise).sum();
        let ranked = self.classes.iter().zip(probabilities);
        match ranked.max_by(|a, b| a.1.total_cmp(&b.1)) {
            // Finite weights can still overflow.
            Some((&likeliest, confidence)) if entropy.is_finite() => {
                let abstained = entropy >= self.abstain_entropy;
                let class = if abstained { Class::Unknown } else { likeliest };
                Verdict {
                    class,
                    confidence,
                    entropy,
                    abstained,
                }
            }
            _ => no_opinion(),
        }
    }
}

/// The verdict of one who finds every class as likely as the next.
pub(super) fn no_opinion() -> Verdict {
    let classes = Class::ALL.len() as f32;
    Verdict {
        class: Class::Unknown,
        confidence: classes.recip(),
        entropy: classes.ln(),
        abstained: true,
    }
}

fn entry<T>(
    metadata: &Metadata,
    key: &'static str,
    expected: &str,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<T, ModelError> {
    let found = metadata.get(key).ok_or(ModelError::Missing(key))?;
    parse(found).ok_or_else(|| ModelError::Unsupported {
        key,
        found: found.chars().take(80).collect(),
        expected: expected.into(),
    })
}
