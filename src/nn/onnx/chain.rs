//! A walk along a graph's nodes, each of which must take what the one before it gave.
//!
//! The walk never looks back or follows a name, so no cycle can hold it up.

use std::collections::{HashMap, HashSet};

use ndarray::{Array, Array1, ArrayD, Dimension};

use super::error::excerpt;
use super::{Error, MAX_BYTES, proto};

pub const OPERATORS: [&str; 8] = [
    "Conv", "Add", "Relu", "MaxPool", "Flatten", "Reshape", "Gemm", "Tanh",
];

/// A tensor may serve many layers, but they may not hold more than a file could.
const MAX_PARAMETERS: u64 = (MAX_BYTES / size_of::<f32>()) as u64;

/// A position in a graph.
pub struct Chain<'a> {
    nodes: &'a [proto::Node],
    tensors: HashMap<&'a str, &'a proto::Tensor>,
    parameters: u64,
    /// The graph's input.
    pub input: &'a proto::ValueInfo,
    /// The name of what the last node gave.
    pub value: &'a str,
}

impl<'a> Chain<'a> {
    pub fn new(graph: &'a proto::Graph) -> Result<Self, Error> {
        let stored = graph.initializer.iter();
        let tensors: HashMap<_, _> = stored.map(|tensor| (&*tensor.name, tensor)).collect();
        // Older exporters list the weights among the inputs.
        let input = graph
            .input
            .iter()
            .find(|input| !tensors.contains_key(&*input.name));
        let input = input.ok_or(Error::NotOnnx)?;
        let mut names: HashSet<&str> = tensors.keys().copied().chain([&*input.name]).collect();
        for node in &graph.node {
            if !matches!(&*node.domain, "" | "ai.onnx") {
                return Err(Error::Operator(excerpt(&format!(
                    "{}.{}",
                    node.domain, node.op_type
                ))));
            }
            if !OPERATORS.contains(&&*node.op_type) {
                return Err(Error::Operator(excerpt(&node.op_type)));
            }
        }
        let unnamed =
            |node: &&'a proto::Node| !node.output.first().is_some_and(|name| names.insert(name));
        if let Some(node) = graph.node.iter().find(unnamed) {
            return Err(misplaced(node));
        }
        Ok(Self {
            nodes: &graph.node,
            tensors,
            parameters: 0,
            input,
            value: &input.name,
        })
    }

    /// Steps over the next node if it is an `operator` that takes the last value first.
    pub fn take(&mut self, operator: &str) -> Option<&'a proto::Node> {
        let value = self.value;
        self.take_if(|node| {
            node.op_type == operator && node.input.first().is_some_and(|fed| fed == value)
        })
    }

    /// Steps over the next node if it adds `other` to the last value.
    pub fn take_sum(&mut self, other: &str) -> bool {
        let value = self.value;
        let adds =
            |node: &proto::Node| node.input == [value, other] || node.input == [other, value];
        self.take_if(|node| node.op_type == "Add" && adds(node))
            .is_some()
    }

    fn take_if(&mut self, fits: impl Fn(&proto::Node) -> bool) -> Option<&'a proto::Node> {
        let (node, rest) = self.nodes.split_first().filter(|(node, _)| fits(node))?;
        (self.nodes, self.value) = (rest, &node.output[0]);
        Some(node)
    }

    /// The error for a walk that cannot go on.
    pub fn stuck(&self) -> Error {
        let end = || Error::NotAChain("the output".into());
        self.nodes.first().map_or_else(end, misplaced)
    }

    /// Checks that the walk has used every node, and arrived at the graph's output.
    pub fn finish(&self, graph: &proto::Graph) -> Result<(), Error> {
        let arrived = graph
            .output
            .first()
            .is_some_and(|output| output.name == self.value);
        (arrived && self.nodes.is_empty())
            .then_some(())
            .ok_or_else(|| self.stuck())
    }

    /// The weights of a `Conv` or `Gemm` node, with their name.
    pub fn weights<D: Dimension>(
        &mut self,
        node: &'a proto::Node,
    ) -> Result<(Array<f32, D>, &'a str), Error> {
        let name = node.input.get(1).ok_or_else(|| misplaced(node))?;
        Ok((self.array(name)?, name))
    }

    /// The bias of such a node, which is optional.
    pub fn bias(&mut self, node: &proto::Node, outputs: usize) -> Result<Array1<f32>, Error> {
        let Some(name) = node.input.get(2).filter(|name| !name.is_empty()) else {
            return Ok(Array1::zeros(outputs));
        };
        let bias = Some(self.array(name)?).filter(|bias| bias.len() == outputs);
        bias.ok_or_else(|| Error::tensor(name, "does not fit its layer's weights"))
    }

    /// The shape that a `Reshape` node asks for, if the file stores it.
    pub fn shape(&self, node: &proto::Node) -> Option<Vec<i64>> {
        let tensor = self.tensors.get(&**node.input.get(1)?)?;
        let raw = tensor.raw_data.as_chunks().0.iter();
        let raw = raw.map(|&bytes| i64::from_le_bytes(bytes));
        let shape = tensor.int64_data.iter().copied().chain(raw);
        (tensor.data_type == proto::INT64).then(|| shape.collect())
    }

    fn array<D: Dimension>(&mut self, name: &str) -> Result<Array<f32, D>, Error> {
        let refuse = |problem| Error::tensor(name, problem);
        let tensor = self.tensors.get(name).ok_or_else(|| refuse("is missing"))?;
        if tensor.data_type != proto::FLOAT {
            return Err(refuse("is not of 32-bit floats"));
        }
        let raw = tensor.raw_data.as_chunks().0.iter();
        let mut values = tensor.float_data.clone();
        values.extend(raw.map(|&bytes| f32::from_le_bytes(bytes)));
        self.parameters += values.len() as u64;
        Error::limit(self.parameters, MAX_PARAMETERS, "parameters")?;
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
}

fn misplaced(node: &proto::Node) -> Error {
    let output = node.output.first().map_or("", String::as_str);
    Error::NotAChain(format!(
        "the {} node that gives {:?}",
        node.op_type,
        excerpt(output)
    ))
}

impl proto::Node {
    pub fn find(&self, attribute: &str) -> Option<&proto::Attribute> {
        self.attribute.iter().find(|found| found.name == attribute)
    }

    /// Refuses the node unless each attribute that it sets is `supported`.
    pub fn check(&self, supported: impl Fn(&str, &proto::Attribute) -> bool) -> Result<(), Error> {
        let other = self
            .attribute
            .iter()
            .find(|found| !supported(&found.name, found));
        other.map_or(Ok(()), |attribute| Err(self.unsupported(&attribute.name)))
    }

    pub fn unsupported(&self, attribute: &str) -> Error {
        Error::Attribute {
            operator: self.op_type.clone(),
            attribute: excerpt(attribute),
        }
    }
}
