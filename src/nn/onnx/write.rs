//! From a network to a file.

use ndarray::{Array, Dimension};
use prost::Message;

use super::{Metadata, proto};
use crate::nn::Network;

/// Versions of 2020, which every maintained runtime reads.
const IR_VERSION: i64 = 7;
const OPERATOR_SET: i64 = 13;

/// The bytes of a model from `input`, `[batch, inputs]`, to `logits`, `[batch, outputs]`.
pub fn write(network: &Network, metadata: &Metadata) -> Vec<u8> {
    let mut graph = proto::Graph {
        name: "network".into(),
        input: vec![batch("input", network.inputs())],
        output: vec![batch("logits", network.outputs())],
        ..Default::default()
    };
    let mut value = "input".to_owned();
    for (index, layer) in network.layers.iter().enumerate() {
        let [weights, bias, sum, relu] =
            ["weights", "bias", "sum", "relu"].map(|part| format!("{part}{index}"));
        graph.initializer.push(tensor(&weights, &layer.weights));
        graph.initializer.push(tensor(&bias, &layer.bias));
        let operands = [value.as_str(), &weights, &bias];
        if index + 1 == network.layers.len() {
            graph.node.push(node("Gemm", &operands, "logits"));
        } else {
            graph.node.push(node("Gemm", &operands, &sum));
            graph.node.push(node("Relu", &[&sum], &relu));
        }
        value = relu;
    }
    let entries = metadata.clone().into_iter();
    proto::Model {
        ir_version: IR_VERSION,
        producer_name: "charm".into(),
        graph: Some(graph),
        opset_import: vec![proto::OperatorSet {
            version: OPERATOR_SET,
        }],
        metadata_props: entries
            .map(|(key, value)| proto::Entry { key, value })
            .collect(),
    }
    .encode_to_vec()
}

fn node(operator: &str, inputs: &[&str], output: &str) -> proto::Node {
    proto::Node {
        input: inputs.iter().map(|&name| name.into()).collect(),
        output: vec![output.into()],
        op_type: operator.into(),
        attribute: Vec::new(),
    }
}

fn tensor(name: &str, values: &Array<f32, impl Dimension>) -> proto::Tensor {
    proto::Tensor {
        dims: values.shape().iter().map(|&len| len as i64).collect(),
        data_type: proto::FLOAT,
        float_data: values.iter().copied().collect(),
        name: name.into(),
        raw_data: Vec::new(),
    }
}

/// Declares a matrix of any number of rows.
fn batch(name: &str, width: usize) -> proto::ValueInfo {
    let dim =
        [(None, Some("batch".into())), (Some(width as i64), None)].map(|(dim_value, dim_param)| {
            proto::Dimension {
                dim_value,
                dim_param,
            }
        });
    let tensor_type = Some(proto::TensorType {
        elem_type: proto::FLOAT,
        shape: Some(proto::Shape { dim: dim.into() }),
    });
    proto::ValueInfo {
        name: name.into(),
        r#type: Some(proto::Type { tensor_type }),
    }
}
