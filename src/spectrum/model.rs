//! A trained network, with what its file says about how to use it.

use std::sync::Arc;

use ndarray::{Array2, aview2};

use super::features::{FEATURE_COUNT, FEATURE_SET, Features};
use crate::nn::conv::{ConvNet, Normalisation, Runner};
use crate::nn::onnx::{self, Graph, Metadata};
use crate::nn::{Network, softmax};
use crate::radio::{Class, Verdict, WINDOW_LEN};

const FORMAT: &str = "charm.format";
const INPUT: &str = "charm.input";
const NORMALISATION: &str = "charm.normalisation";
const CLASSES: &str = "charm.classes";
const ABSTAIN_ENTROPY: &str = "charm.abstain_entropy";

const VERSION: &str = "1";

/// The features are ratios already, and their standardisation is part of the first layer.
const NO_NORMALISATION: &str = "none";

/// What the paper's logits stand for, and the entropy from which its authors' code abstains.
const PAPER_CLASSES: [Class; 3] = [Class::Clear, Class::Lte, Class::Wifi];
const PAPER_ABSTAIN_ENTROPY: f32 = 0.7;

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
    #[error("it gives {outputs} logits, and not one for each of its {classes} classes")]
    Outputs {
        /// How many numbers the graph gives.
        outputs: usize,
        /// How many classes the metadata names.
        classes: usize,
    },
    /// Its graph takes more or less than a window gives.
    #[error("it takes {found} {unit}, and a window has {expected}")]
    Inputs {
        /// How many the graph takes.
        found: usize,
        /// How many a window has.
        expected: usize,
        /// Features or samples.
        unit: &'static str,
    },
}

/// Turns a window's features, or its raw I/Q, into a verdict. Clones share one network.
#[derive(Clone, Debug)]
pub struct Model {
    graph: Arc<Graph>,
    /// Raw I/Q has one, and features have none.
    normalisation: Option<Normalisation>,
    classes: Arc<[Class]>,
    abstain_entropy: f32,
}

impl Model {
    /// The model that `charm train` makes by default.
    pub fn shipped() -> Self {
        Self::from_onnx(include_bytes!("../../models/default.onnx"))
            .expect("the shipped model was trained on this feature set")
    }

    /// A model of features whose logits stand for `classes`, and that abstains from this entropy
    /// on, in nats.
    pub fn new(
        network: Network,
        classes: &[Class],
        abstain_entropy: f32,
    ) -> Result<Self, ModelError> {
        Self::checked(Graph::Dense(network), None, classes, abstain_entropy)
    }

    /// The same for a model of raw I/Q, such as the paper's.
    pub fn of_iq(
        net: ConvNet,
        normalisation: Normalisation,
        classes: &[Class],
        abstain_entropy: f32,
    ) -> Result<Self, ModelError> {
        Self::checked(
            Graph::Conv(net),
            Some(normalisation),
            classes,
            abstain_entropy,
        )
    }

    fn checked(
        graph: Graph,
        normalisation: Option<Normalisation>,
        classes: &[Class],
        abstain_entropy: f32,
    ) -> Result<Self, ModelError> {
        let (found, expected, unit, outputs) = match &graph {
            Graph::Dense(net) => (net.inputs(), FEATURE_COUNT, "features", net.outputs()),
            Graph::Conv(net) => (net.window_len(), WINDOW_LEN, "samples", net.outputs()),
        };
        if found != expected {
            return Err(ModelError::Inputs {
                found,
                expected,
                unit,
            });
        }
        if outputs != classes.len() {
            let classes = classes.len();
            return Err(ModelError::Outputs { outputs, classes });
        }
        Ok(Self {
            graph: Arc::new(graph),
            normalisation,
            classes: classes.into(),
            abstain_entropy,
        })
    }

    /// Reads a file's bytes. A network from raw I/Q to three logits that has none of our metadata
    /// is taken for the paper's.
    pub fn from_onnx(bytes: &[u8]) -> Result<Self, ModelError> {
        let (graph, metadata) = onnx::read(bytes)?;
        let bare = !metadata.keys().any(|key| key.starts_with("charm."));
        if bare && matches!(&graph, Graph::Conv(net) if net.outputs() == PAPER_CLASSES.len()) {
            let normalisation = Some(Normalisation::PAPER);
            return Self::checked(graph, normalisation, &PAPER_CLASSES, PAPER_ABSTAIN_ENTROPY);
        }
        let exactly = |key, value: &str| {
            let same = |found: &str| (found == value).then_some(());
            entry(&metadata, key, &format!("{value:?}"), same)
        };
        exactly(FORMAT, VERSION)?;
        exactly(INPUT, &input_kind(&graph))?;
        let normalisation = match graph {
            Graph::Dense(_) => exactly(NORMALISATION, NO_NORMALISATION).map(|()| None)?,
            Graph::Conv(_) => {
                let expected = "\"rms\", or a divisor above 0 such as \"divisor/0.0002\"";
                Some(entry(
                    &metadata,
                    NORMALISATION,
                    expected,
                    Normalisation::parse,
                )?)
            }
        };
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
        Self::checked(graph, normalisation, &classes, threshold)
    }

    /// The bytes of a file that [`Self::from_onnx`] and any ONNX runtime read.
    pub fn to_onnx(&self) -> Vec<u8> {
        let names: Vec<_> = self.classes.iter().map(|class| class.name()).collect();
        let normalisation = self.normalisation.map(|kind| kind.to_string());
        let entries = [
            (FORMAT, VERSION.into()),
            (INPUT, input_kind(&self.graph)),
            (
                NORMALISATION,
                normalisation.unwrap_or(NO_NORMALISATION.into()),
            ),
            (CLASSES, names.join(",")),
            (ABSTAIN_ENTROPY, self.abstain_entropy.to_string()),
        ];
        onnx::write(
            &self.graph,
            &entries.map(|(key, value)| (key.into(), value)).into(),
        )
    }

    /// The verdict on a window's features, of which a model of raw I/Q has no opinion.
    pub fn judge(&self, features: &Features) -> Verdict {
        match &*self.graph {
            Graph::Dense(network) => {
                self.verdict(network.forward(aview2(std::slice::from_ref(features))))
            }
            Graph::Conv(_) => no_opinion(),
        }
    }

    /// What gives the logits, if this is a model of raw I/Q.
    pub(super) fn runner(&self) -> Option<Runner> {
        match &*self.graph {
            Graph::Dense(_) => None,
            Graph::Conv(net) => Some(Runner::new(net, self.normalisation?)),
        }
    }

    /// The likeliest class, unless the probabilities are too even (the paper's equations 1 and 2).
    pub(super) fn verdict(&self, logits: Array2<f32>) -> Verdict {
        let probabilities = softmax(logits);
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

fn input_kind(graph: &Graph) -> String {
    match graph {
        Graph::Dense(_) => format!("features/{FEATURE_SET}"),
        Graph::Conv(_) => "iq".into(),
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
