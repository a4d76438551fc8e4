//! From the nodes before a `Flatten` to stacks of convolutions.

use ndarray::{Array2, Ix3};

use super::chain::Chain;
use super::{Error, proto};
use crate::nn::Dense;
use crate::nn::conv::{Conv, INPUT_CHANNELS, Stack, cost};

const MAX_WINDOW: u64 = 1 << 16;
const MAX_POOL: u64 = 256;
const MAX_REACH: u64 = 256;

/// About 120 times the paper's ResNet.
const MAX_COST: u64 = 1_000_000_000;

/// The convolutional part of a graph.
pub struct Stacks {
    pub window_len: usize,
    pub stacks: Vec<Stack>,
    /// How many numbers the last stack gives.
    pub features: usize,
}

/// Walks over the stacks and the `Flatten` after them, if the graph starts with a convolution.
pub fn read(chain: &mut Chain) -> Result<Option<Stacks>, Error> {
    let Some(first) = stack(chain, INPUT_CHANNELS)? else {
        return Ok(None);
    };
    let window_len = window_len(chain.input).ok_or(Error::Input)?;
    Error::limit(window_len as u64, MAX_WINDOW, "samples in a window")?;
    let (mut stacks, mut next) = (Vec::new(), Some(first));
    let (mut len, mut features, mut total) = (window_len, 0, 0);
    while let Some(current) = next {
        Error::limit(current.pool as u64, MAX_POOL, "samples in a pool")?;
        Error::limit(
            current.reach() as u64,
            MAX_REACH,
            "samples of padding between two pools",
        )?;
        total += cost(&current, len);
        Error::limit(total, MAX_COST, "multiply-adds for a window")?;
        len /= current.pool;
        features = len * current.outputs();
        next = stack(chain, current.outputs())?;
        stacks.push(current);
    }
    flatten(chain, features)?;
    Ok(Some(Stacks {
        window_len,
        stacks,
        features,
    }))
}

/// PyTorch's older exporter writes a `Flatten`, and its newer one a `Reshape`.
fn flatten(chain: &mut Chain, features: usize) -> Result<(), Error> {
    if let Some(node) = chain.take("Flatten") {
        return node.check(|name, value| name == "axis" && matches!(value.i, 1 | -2));
    }
    let node = chain.take("Reshape").ok_or_else(|| chain.stuck())?;
    match chain.shape(node).as_deref() {
        // The first is the size of the batch, however the file says it.
        Some(&[(-1..), row]) if row == features as i64 => Ok(()),
        Some([(0..), -1]) => Ok(()),
        _ => Err(node.unsupported("shape")),
    }
}

fn window_len(input: &proto::ValueInfo) -> Option<usize> {
    let tensor = input.r#type.as_ref()?.tensor_type.as_ref()?;
    let [_, channels, samples] = &tensor.shape.as_ref()?.dim[..] else {
        return None;
    };
    let iq = tensor.elem_type == proto::FLOAT && channels.dim_value == Some(INPUT_CHANNELS as i64);
    usize::try_from(samples.dim_value.filter(|_| iq)?).ok()
}

/// The next stack, if a convolution comes next.
fn stack(chain: &mut Chain, mut channels: usize) -> Result<Option<Stack>, Error> {
    let mut convs: Vec<Conv> = Vec::new();
    let (mut fed, mut fed_before) = (chain.value, "");
    while let Some(node) = chain.take("Conv") {
        let mut conv = conv(chain, node, channels)?;
        channels = conv.outputs();
        let fits = convs
            .last()
            .is_some_and(|before| before.inputs() == channels);
        conv.residual = fits && chain.take_sum(fed_before);
        conv.relu = chain.take("Relu").is_some();
        convs.push(conv);
        (fed, fed_before) = (chain.value, fed);
    }
    let Some(last) = convs.last_mut() else {
        return Ok(None);
    };
    let pool = chain.take("MaxPool").map_or(Ok(1), pool)?;
    // A ReLU does the same on either side of a maximum.
    last.relu |= chain.take("Relu").is_some();
    Ok(Some(Stack { convs, pool }))
}

fn conv<'a>(chain: &mut Chain<'a>, node: &'a proto::Node, fed: usize) -> Result<Conv, Error> {
    let (weights, name) = chain.weights::<Ix3>(node)?;
    let (outputs, inputs, kernel) = weights.dim();
    let reach = kernel as i64 / 2;
    let same = |value: &proto::Attribute| matches!(&*value.s, b"SAME_UPPER" | b"SAME_LOWER");
    node.check(|name, value| match name {
        "kernel_shape" => value.ints == [kernel as i64],
        "pads" => value.ints == [reach, reach],
        "auto_pad" => value.s == b"NOTSET" || same(value) || (value.s == b"VALID" && kernel == 1),
        "strides" | "dilations" => value.ints == [1],
        "group" => value.i == 1,
        _ => false,
    })?;
    if kernel % 2 == 0 {
        return Err(Error::tensor(name, "has an even number of taps"));
    }
    if kernel > 1 && node.find("pads").is_none() && !node.find("auto_pad").is_some_and(same) {
        return Err(node.unsupported("pads"));
    }
    if inputs != fed {
        return Err(Error::tensor(name, "does not fit the layer before it"));
    }
    let weight = |(row, output)| weights[[output, row % inputs, row / inputs]];
    let taps = Dense {
        weights: Array2::from_shape_fn((kernel * inputs, outputs), weight),
        bias: chain.bias(node, outputs)?,
    };
    Ok(Conv {
        taps,
        kernel,
        residual: false,
        relu: false,
    })
}

/// The size of a pool whose windows lie side by side.
fn pool(node: &proto::Node) -> Result<usize, Error> {
    let size = match node.find("kernel_shape").map(|shape| &shape.ints[..]) {
        Some(&[size]) if size > 0 => size,
        _ => return Err(node.unsupported("kernel_shape")),
    };
    node.check(|name, value| match name {
        "kernel_shape" | "strides" => value.ints == [size],
        "pads" => value.ints == [0, 0],
        "auto_pad" => matches!(&*value.s, b"NOTSET" | b"VALID"),
        "dilations" => value.ints == [1],
        "ceil_mode" | "storage_order" => value.i == 0,
        _ => false,
    })?;
    if size > 1 && node.find("strides").is_none() {
        return Err(node.unsupported("strides"));
    }
    Ok(size as usize)
}
