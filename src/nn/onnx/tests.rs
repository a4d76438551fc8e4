//! Files that we write, and the same files damaged.

use ndarray::Array;
use prost::Message;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::*;
use crate::nn::conv::tests::{noise, random_net};
use crate::nn::conv::{Architecture, Normalisation, Runner};

fn dense() -> Graph {
    Graph::Dense(Network::random(3, &[4], 2, &mut Pcg64::seed_from_u64(1)))
}

/// Its nodes begin Conv, Conv, Relu, Conv, Add, Relu, Conv, Relu, Conv, Add, Relu, MaxPool.
fn resnet() -> Graph {
    let rng = &mut Pcg64::seed_from_u64(1);
    let net = Architecture::ResNet.build(3, Normalisation::Rms, &[&noise(2000, rng)], rng);
    Graph::Conv(net.expect("it is long enough"))
}

fn edited(network: &Graph, edit: impl Fn(&mut proto::Graph)) -> Result<Graph, Error> {
    let bytes = write(network, &Metadata::new());
    let mut model = proto::Model::decode(&*bytes).expect("we wrote it");
    edit(model.graph.as_mut().expect("we wrote a graph"));
    read(&model.encode_to_vec()).map(|(network, _)| network)
}

type Damage = fn(&mut proto::Graph);

fn assert_refused(network: &Graph, cases: &[(Damage, &str)]) {
    for (damage, reason) in cases {
        let error = edited(network, damage).expect_err(reason).to_string();
        assert!(error.contains(reason), "{error:?} lacks {reason:?}");
    }
}

fn set(node: &mut proto::Node, name: &str, ints: &[i64]) {
    node.attribute.retain(|attribute| attribute.name != name);
    let (name, i, ints) = (name.into(), ints[0], ints.into());
    node.attribute.push(proto::Attribute {
        name,
        i,
        ints,
        ..Default::default()
    });
}

fn set_pool(graph: &mut proto::Graph, size: i64) {
    set(&mut graph.node[11], "kernel_shape", &[size]);
    set(&mut graph.node[11], "strides", &[size]);
}

fn set_input(graph: &mut proto::Graph, axis: usize, len: Option<i64>) {
    let declared = graph.input[0].r#type.as_mut();
    let shape = declared.and_then(|declared| declared.tensor_type.as_mut()?.shape.as_mut());
    shape.expect("we wrote a shape").dim[axis].dim_value = len;
}

/// Puts a `Reshape` in the place of the `Flatten`, whose output has 4 numbers.
fn reshape(graph: &mut proto::Graph, shape: &[i64]) {
    let node = &mut graph.node[7 * 12];
    node.op_type = "Reshape".into();
    node.input.push("shape".into());
    graph.initializer.push(proto::Tensor {
        name: "shape".into(),
        data_type: proto::INT64,
        int64_data: shape.into(),
        ..Default::default()
    });
}

#[test]
fn what_is_written_is_read_back() {
    let rng = &mut Pcg64::seed_from_u64(1);
    let metadata = Metadata::from([("key".into(), "value".into())]);
    let convs = (0..50).map(|_| Graph::Conv(random_net(300, rng)));
    for network in convs.chain([dense(), resnet()]) {
        let read = read(&write(&network, &metadata)).expect("we wrote it");
        assert_eq!(read, (network, metadata.clone()));
    }
}

#[test]
fn the_same_network_in_other_words_is_the_same() {
    let reworded = edited(&resnet(), |graph| {
        reshape(graph, &[-1, 4]);
        graph.node[4].input.reverse();
        graph.node[0].attribute.clear();
        let (name, s) = ("auto_pad".into(), b"SAME_UPPER".into());
        graph.node[1].attribute = vec![proto::Attribute {
            name,
            s,
            ..Default::default()
        }];
        let [relu, pool] = graph.node.get_disjoint_mut([10, 11]).expect("they exist");
        std::mem::swap(&mut relu.op_type, &mut pool.op_type);
        std::mem::swap(&mut relu.attribute, &mut pool.attribute);
    });
    assert_eq!(reworded.expect("it is sound"), resnet());
}

#[test]
fn dense_layers_that_we_would_get_wrong_are_refused_with_the_reason() {
    assert_refused(
        &dense(),
        &[
            (|g| g.node[1].op_type = "Gelu".into(), "Gelu"),
            (
                |g| g.node[1].domain = "com.example".into(),
                "com.example.Relu",
            ),
            (|g| g.node[2].input[0] = "sum0".into(), "chain"),
            (|g| g.node.clear(), "chain"),
            (|g| g.initializer.clear(), "missing"),
            (|g| g.initializer[0].dims[0] = -3, "shape"),
            (|g| g.initializer[0].dims = vec![1 << 40; 2], "shape"),
            (|g| g.initializer[2].dims.reverse(), "does not fit"),
            (|g| g.initializer[1].float_data[0] = f32::NAN, "finite"),
            (|g| set(&mut g.node[0], "alpha", &[2]), "alpha"),
        ],
    );
}

#[test]
fn convolutions_that_we_would_get_wrong_are_refused_with_the_reason() {
    assert_refused(
        &resnet(),
        &[
            (|g| g.node[11].op_type = "AveragePool".into(), "AveragePool"),
            (|g| g.node[2].op_type = "Tanh".into(), "the Tanh node"),
            (|g| set(&mut g.node[1], "strides", &[2]), "strides"),
            (|g| set(&mut g.node[1], "dilations", &[2]), "dilations"),
            (|g| set(&mut g.node[1], "group", &[2]), "group"),
            (|g| set(&mut g.node[1], "pads", &[2, 0]), "pads"),
            (|g| g.node[1].attribute.clear(), "pads"),
            (|g| g.node[11].attribute.truncate(1), "strides"),
            (|g| set(&mut g.node[11], "ceil_mode", &[1]), "ceil_mode"),
            (|g| reshape(g, &[-1, 2]), "Reshape"),
            (|g| set_pool(g, 0), "kernel_shape"),
            (|g| set_pool(g, 200), "does not fit"),
            (
                |g| g.node[9].input[1] = "stack0.conv0.sum".into(),
                "the Add node",
            ),
            (|g| g.node[0].input[0] = "logits".into(), "the Conv node"),
            (
                |g| g.node[5].output = g.node[0].output.clone(),
                "the Relu node",
            ),
            (|g| g.initializer[2].float_data[5] = f32::INFINITY, "finite"),
            (|g| set_input(g, 1, Some(3)), "[batch, 2,"),
            (|g| set_input(g, 2, None), "[batch, 2,"),
            (|g| set_input(g, 2, Some(0)), "does not fit"),
        ],
    );
}

#[test]
fn a_graph_that_would_take_too_much_is_refused_by_its_limit() {
    fn widen(graph: &mut proto::Graph) {
        for (tensor, dims) in [
            (0, vec![200_000, 2, 1]),
            (1, vec![200_000]),
            (2, vec![4, 200_000, 3]),
        ] {
            graph.initializer[tensor].float_data = vec![1.0; dims.iter().product::<i64>() as usize];
            graph.initializer[tensor].dims = dims;
        }
        graph.node[4].op_type = "Relu".into();
    }
    assert_refused(
        &resnet(),
        &[
            (|g| set_input(g, 2, Some(i64::MAX)), "samples in a window"),
            (|g| set_pool(g, i64::MAX), "samples in a pool"),
            (widen, "multiply-adds"),
            (
                |g| g.node.resize_with(600_000, Default::default),
                "besides its weights",
            ),
            (
                |g| g.initializer.resize_with(2000, Default::default),
                "tensors",
            ),
        ],
    );
}

#[test]
fn a_damaged_file_is_refused_or_still_runs() {
    let rng = &mut Pcg64::seed_from_u64(2);
    let convs: Vec<_> = (0..9).map(|_| Graph::Conv(random_net(100, rng))).collect();
    let (mut refused, mut ran) = (0, 0);
    for network in convs.iter().chain([&dense()]) {
        let whole = write(network, &Metadata::new());
        for _ in 0..1000 {
            let mut bytes = whole.clone();
            bytes[rng.random_range(0..whole.len())] = rng.random();
            let (logits, outputs) = match read(&bytes) {
                Ok((Graph::Dense(network), _)) => {
                    let inputs = Array::ones((1, network.inputs()));
                    (Some(network.forward(inputs.view())), network.outputs())
                }
                Ok((Graph::Conv(net), _)) => {
                    let window = noise(net.window_len(), rng);
                    (
                        Runner::new(&net, Normalisation::Rms).logits(&window),
                        net.outputs(),
                    )
                }
                Err(_) => {
                    refused += 1;
                    continue;
                }
            };
            assert_eq!(logits.map(|logits| logits.len()), Some(outputs));
            ran += 1;
        }
    }
    assert!(refused > 1000 && ran > 1000, "{refused} refused, {ran} ran");
}
