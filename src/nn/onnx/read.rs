//! From a file to a network, refusing whatever our layers would not compute as ONNX defines it.

use std::collections::HashMap;

use ndarray::{Array, ArrayD, Dimension, Ix1, Ix2};
use prost::Message;

use super::{Metadata, proto};
use crate::nn::{Dense, Network};

/// The largest file that is read.
pub const MAX_BYTES: usize = 16 << 20;

const MAX_NODES: usize = 64;

/// Why a file is not a network that we can run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It is longer than [`MAX_BYTES`].
    #[error("it is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    /// It is not a protocol buffer with a graph.
    #[error("it is not an ONNX file, or is cut short")]
    NotOnnx,
    /// It needs a layer that we do not have.
    #[error("it uses the operator {0:?}, and only Gemm and Relu are supported")]
    Operator(String),
    /// Its layers are ours, but joined in another way.
    #[error(
        "its graph is not one chain of at most {MAX_NODES} nodes, Gemm and Relu in turn from Gemm to Gemm"
    )]
    NotAChain,
    /// A `Gemm` does more than a dense layer does.
    #[error("a Gemm node sets {0:?}, which is not supported")]
    Attribute(String),
    /// A layer's parameters are unusable.
    #[error("its tensor {name:?} {problem}")]
    Tensor {
        /// The name in the graph.
        name: String,
        /// What is wrong with it.
        problem: &'static str,
    },
}

type Tensors<'a> = HashMap<&'a str, &'a proto::Tensor>;

/// The network in a file, and the file's metadata.
pub fn read(bytes: &[u8]) -> Result<(Network, Metadata), Error> {
    if bytes.len() > MAX_BYTES {
        return Err(Error::TooLarge);
    }
    let model = proto::Model::decode(bytes).map_err(|_| Error::NotOnnx)?;
    let graph = model.graph.ok_or(Error::NotOnnx)?;
    check_chain(&graph)?;
    let stored = graph.initializer.iter();
    let tensors: Tensors = stored.map(|tensor| (&*tensor.name, tensor)).collect();
    let mut layers: Vec<Dense> = Vec::new();
    for node in graph.node.iter().step_by(2) {
        let fed = layers.last().map(|layer| layer.bias.len());
        layers.push(dense(node, &tensors, fed)?);
    }
    let entries = model.metadata_props.into_iter();
    let metadata = entries.map(|entry| (entry.key, entry.value)).collect();
    Ok((Network { layers }, metadata))
}

fn check_chain(graph: &proto::Graph) -> Result<(), Error> {
    const TURNS: [&str; 2] = ["Gemm", "Relu"];
    let nodes = &graph.node;
    if let Some(node) = nodes.iter().find(|node| !TURNS.contains(&&*node.op_type)) {
        return Err(Error::Operator(node.op_type.clone()));
    }
    let mut value = graph.input.first().map(|input| &input.name);
    for (node, &operator) in nodes.iter().zip(TURNS.iter().cycle()) {
        if node.op_type != operator || node.input.first() != value {
            return Err(Error::NotAChain);
        }
        value = node.output.first();
    }
    let ends_at_output = value == graph.output.first().map(|output| &output.name);
    (ends_at_output && nodes.len() % 2 == 1 && nodes.len() <= MAX_NODES)
        .then_some(())
        .ok_or(Error::NotAChain)
}

/// The layer of a `Gemm` node, which the layer before feeds with `fed` numbers.
fn dense(node: &proto::Node, tensors: &Tensors, fed: Option<usize>) -> Result<Dense, Error> {
    let [_, weights_name, bias_name] = &node.input[..] else {
        return Err(Error::NotAChain);
    };
    let mut weights = array::<Ix2>(tensors, weights_name)?;
    for attribute in &node.attribute {
        match (&*attribute.name, attribute.f, attribute.i) {
            ("alpha" | "beta", 1.0, _) | ("transA" | "transB", _, 0) => {}
            ("transB", _, 1) => weights = weights.reversed_axes(),
            _ => return Err(Error::Attribute(attribute.name.clone())),
        }
    }
    let bias = array::<Ix1>(tensors, bias_name)?;
    if bias.len() != weights.ncols() || fed.is_some_and(|fed| fed != weights.nrows()) {
        return Err(Error::Tensor {
            name: weights_name.clone(),
            problem: "does not fit its bias or the layer before it",
        });
    }
    Ok(Dense { weights, bias })
}

fn array<D: Dimension>(tensors: &Tensors, name: &str) -> Result<Array<f32, D>, Error> {
    let refuse = |problem| Error::Tensor {
        name: name.into(),
        problem,
    };
    let tensor = tensors.get(name).ok_or_else(|| refuse("is missing"))?;
    if tensor.data_type != proto::FLOAT {
        return Err(refuse("is not of 32-bit floats"));
    }
    let raw = tensor.raw_data.as_chunks().0.iter();
    let mut values = tensor.float_data.clone();
    values.extend(raw.map(|&bytes| f32::from_le_bytes(bytes)));
    if values.is_empty() {
        return Err(refuse(
            "has no values in this file; export without external data",
        ));
    }
    if !values.iter().all(|value| value.is_finite()) {
        return Err(refuse("holds a number that is not finite"));
    }
    let shape: Vec<usize> = tensor.dims.iter().map(|&len| len as usize).collect();
    ArrayD::from_shape_vec(shape, values)
        .and_then(ArrayD::into_dimensionality)
        .map_err(|_| refuse("has the wrong shape"))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::super::write;
    use super::*;

    fn network() -> Network {
        Network::random(3, &[4], 2, &mut Pcg64::seed_from_u64(1))
    }

    fn refusal(damage: fn(&mut proto::Graph)) -> String {
        let bytes = write(&network(), &Metadata::new());
        let mut model = proto::Model::decode(&*bytes).expect("we wrote it");
        damage(model.graph.as_mut().expect("we wrote a graph"));
        let error = read(&model.encode_to_vec()).expect_err("it is damaged");
        error.to_string()
    }

    #[test]
    fn what_is_written_is_read_back() {
        let metadata = Metadata::from([("key".into(), "value".into())]);
        let read = read(&write(&network(), &metadata)).expect("we wrote it");
        assert_eq!(read, (network(), metadata));
    }

    #[test]
    fn a_graph_that_we_would_get_wrong_is_refused_with_the_reason() {
        assert!(refusal(|g| g.node[1].op_type = "Tanh".into()).contains("Tanh"));
        assert!(refusal(|g| g.node[2].input[0] = "sum0".into()).contains("chain"));
        assert!(refusal(|g| g.node.clear()).contains("chain"));
        assert!(refusal(|g| g.initializer.clear()).contains("missing"));
        assert!(refusal(|g| g.initializer[0].dims[0] = -3).contains("shape"));
        assert!(refusal(|g| g.initializer[2].dims.reverse()).contains("does not fit"));
        assert!(refusal(|g| g.initializer[1].float_data[0] = f32::NAN).contains("finite"));
        let scaled = refusal(|g| {
            let (name, f, i) = ("alpha".into(), 2.0, 0);
            g.node[0].attribute.push(proto::Attribute { name, f, i });
        });
        assert!(scaled.contains("alpha"));
    }

    #[test]
    fn a_damaged_file_is_refused_or_still_runs() {
        let rng = &mut Pcg64::seed_from_u64(2);
        let whole = write(&network(), &Metadata::new());
        let mut refused = 0;
        for _ in 0..5000 {
            let mut bytes = whole.clone();
            bytes[rng.random_range(0..whole.len())] = rng.random();
            match read(&bytes) {
                Ok((network, _)) => {
                    let logits = network.forward(Array::ones((1, network.inputs())).view());
                    assert_eq!(logits.len(), network.outputs());
                }
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 1000, "{refused}");
    }
}
