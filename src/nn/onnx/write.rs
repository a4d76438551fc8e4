//! From a network to a file.

use ndarray::{Array, Array3, Dimension};
use prost::Message;

use super::{Graph, Metadata, proto};
use crate::nn::conv::{Conv, INPUT_CHANNELS, Stack};
use crate::nn::{Activation, Network};

/// Versions of 2020, which every maintained runtime reads.
const IR_VERSION: i64 = 7;
const OPERATOR_SET: i64 = 13;

const INPUT: &str = "input";
const OUTPUT: &str = "logits";

/// The bytes of a model from `input` to `logits`, for a batch of any size.
pub fn write(network: &Graph, metadata: &Metadata) -> Vec<u8> {
    let mut graph = proto::Graph {
        name: "network".into(),
        ..Default::default()
    };
    let head = match network {
        Graph::Dense(network) => {
            graph.input.push(batch(INPUT, &[network.inputs()]));
            network
        }
        Graph::Conv(net) => {
            graph
                .input
                .push(batch(INPUT, &[INPUT_CHANNELS, net.window_len]));
            for (index, stack) in net.stacks.iter().enumerate() {
                graph.stack(&format!("stack{index}"), stack);
            }
            graph.then("Flatten", &[], "features".into());
            &net.head
        }
    };
    graph.dense_layers(head);
    graph.output.push(batch(OUTPUT, &[head.outputs()]));
    let last = graph.node.last_mut().expect("a network has a layer");
    last.output = vec![OUTPUT.into()];
    let entries = metadata.clone().into_iter();
    proto::Model {
        ir_version: IR_VERSION,
        producer_name: env!("CARGO_PKG_NAME").into(),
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

impl proto::Graph {
    fn stack(&mut self, name: &str, stack: &Stack) {
        let mut fed_before = String::new();
        for (index, conv) in stack.convs.iter().enumerate() {
            let (name, fed) = (format!("{name}.conv{index}"), self.value());
            self.conv(&name, conv);
            if conv.residual {
                self.then("Add", &[fed_before], format!("{name}.unit"));
            }
            if conv.relu {
                self.then("Relu", &[], format!("{name}.relu"));
            }
            fed_before = fed;
        }
        let size = [stack.pool];
        let pool = self.then("MaxPool", &[], format!("{name}.pool"));
        pool.attribute = vec![ints("kernel_shape", &size), ints("strides", &size)];
    }

    fn conv(&mut self, name: &str, conv: &Conv) {
        let shape = (conv.outputs(), conv.inputs(), conv.kernel);
        let weight = |(output, input, tap)| conv.taps.weights[[tap * shape.1 + input, output]];
        let operands = [
            self.store(
                format!("{name}.weights"),
                &Array3::from_shape_fn(shape, weight),
            ),
            self.store(format!("{name}.bias"), &conv.taps.bias),
        ];
        let node = self.then("Conv", &operands, format!("{name}.sum"));
        node.attribute = vec![
            ints("kernel_shape", &[conv.kernel]),
            ints("pads", &[conv.reach(); 2]),
        ];
    }

    fn dense_layers(&mut self, network: &Network) {
        for (index, layer) in network.layers.iter().enumerate() {
            let operands = [
                self.store(format!("weights{index}"), &layer.weights),
                self.store(format!("bias{index}"), &layer.bias),
            ];
            self.then("Gemm", &operands, format!("sum{index}"));
            match network.activations[index] {
                Activation::Identity => continue,
                Activation::Relu => self.then("Relu", &[], format!("relu{index}")),
                Activation::Tanh => self.then("Tanh", &[], format!("tanh{index}")),
            };
        }
    }

    /// The name of what the last node gives.
    fn value(&self) -> String {
        self.node
            .last()
            .map_or(INPUT, |node| &node.output[0])
            .into()
    }

    /// Adds a node that takes the last value, and then `operands`.
    fn then(&mut self, operator: &str, operands: &[String], output: String) -> &mut proto::Node {
        let input = [&[self.value()], operands].concat();
        self.node.push_mut(proto::Node {
            input,
            output: vec![output],
            op_type: operator.into(),
            ..Default::default()
        })
    }

    /// Adds a tensor, and gives its name back.
    fn store(&mut self, name: String, values: &Array<f32, impl Dimension>) -> String {
        self.initializer.push(proto::Tensor {
            dims: values.shape().iter().map(|&len| len as i64).collect(),
            data_type: proto::FLOAT,
            float_data: values.iter().copied().collect(),
            name: name.clone(),
            ..Default::default()
        });
        name
    }
}

fn ints(name: &str, values: &[usize]) -> proto::Attribute {
    proto::Attribute {
        name: name.into(),
        ints: values.iter().map(|&value| value as i64).collect(),
        r#type: proto::INTS,
        ..Default::default()
    }
}

/// Declares any number of samples of this shape.
fn batch(name: &str, shape: &[usize]) -> proto::ValueInfo {
    let fixed = shape.iter().map(|&len| (Some(len as i64), None));
    let all = [(None, Some("batch".into()))].into_iter().chain(fixed);
    let dim = all.map(|(dim_value, dim_param)| proto::Dimension {
        dim_value,
        dim_param,
    });
    let tensor_type = Some(proto::TensorType {
        elem_type: proto::FLOAT,
        shape: Some(proto::Shape { dim: dim.collect() }),
    });
    proto::ValueInfo {
        name: name.into(),
        r#type: Some(proto::Type { tensor_type }),
    }
}
