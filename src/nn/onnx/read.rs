//! From a file to a network.

use ndarray::Ix2;
use prost::Message;

use super::chain::Chain;
use super::{Error, Graph, Metadata, proto, stacks};
use crate::nn::conv::ConvNet;
use crate::nn::{Activation, Dense, Network};

/// The largest file that is read.
pub const MAX_BYTES: usize = 16 << 20;

const MAX_NODES: u64 = 512;
const MAX_TENSORS: u64 = 2 * MAX_NODES;
const MAX_STRUCTURE: u64 = 1 << 20;

/// The network in a file, and the file's metadata.
pub fn read(bytes: &[u8]) -> Result<(Graph, Metadata), Error> {
    check_size(bytes)?;
    let model: proto::Model = decode(bytes)?;
    let graph = model.graph.ok_or(Error::NotOnnx)?;
    let mut chain = Chain::new(&graph)?;
    Error::limit(graph.node.len() as u64, MAX_NODES, "nodes")?;
    let network = match stacks::read(&mut chain)? {
        None => Graph::Dense(dense_layers(&mut chain, None)?),
        Some(body) => Graph::Conv(ConvNet {
            head: dense_layers(&mut chain, Some(body.features))?,
            window_len: body.window_len,
            stacks: body.stacks,
        }),
    };
    chain.finish(&graph)?;
    let entries = model.metadata_props.into_iter();
    Ok((
        network,
        entries.map(|entry| (entry.key, entry.value)).collect(),
    ))
}

fn decode<M: Message + Default>(bytes: &[u8]) -> Result<M, Error> {
    M::decode(bytes).map_err(|_| Error::NotOnnx)
}

/// Two bytes of a file can become a hundred in memory, so all but the weights has a lower limit.
fn check_size(bytes: &[u8]) -> Result<(), Error> {
    if bytes.len() > MAX_BYTES {
        return Err(Error::TooLarge);
    }
    let count = decode::<proto::Outline<()>>(bytes)?.tensors().len();
    Error::limit(count as u64, MAX_TENSORS, "tensors")?;
    let tensors = decode::<proto::Outline<proto::Values>>(bytes)?.tensors();
    let weights: usize = tensors.iter().map(Message::encoded_len).sum();
    let structure = bytes.len().saturating_sub(weights);
    Error::limit(structure as u64, MAX_STRUCTURE, "bytes besides its weights")
}

/// Walks over one or more `Gemm` nodes, of which the first is `fed` so many numbers.
fn dense_layers(chain: &mut Chain, mut fed: Option<usize>) -> Result<Network, Error> {
    let (mut layers, mut activations) = (Vec::new(), Vec::new());
    while let Some(node) = chain.take("Gemm") {
        node.check(|name, value| match name {
            "alpha" | "beta" => value.f == 1.0,
            "transA" => value.i == 0,
            "transB" => matches!(value.i, 0 | 1),
            _ => false,
        })?;
        let (mut weights, name) = chain.weights::<Ix2>(node)?;
        if node.find("transB").is_some_and(|value| value.i == 1) {
            weights = weights.reversed_axes();
        }
        if fed.is_some_and(|fed| fed != weights.nrows()) {
            return Err(Error::tensor(name, "does not fit the layer before it"));
        }
        let bias = chain.bias(node, weights.ncols())?;
        fed = Some(bias.len());
        layers.push(Dense { weights, bias });
        activations.push(if chain.take("Relu").is_some() {
            Activation::Relu
        } else if chain.take("Tanh").is_some() {
            Activation::Tanh
        } else {
            Activation::Identity
        });
    }
    if layers.is_empty() {
        return Err(chain.stuck());
    }
    Ok(Network {
        layers,
        activations,
    })
}
