//! Our logits against PyTorch's and ONNX Runtime's.
//!
//! `paper/` holds PyTorch's exports of both networks with random weights, one window, and
//! PyTorch's logits for it.

use std::fs;
use std::path::{Path, PathBuf};

use charm::nn::conv::{Architecture, ConvNet, Normalisation, Runner};
use charm::nn::onnx::{self, Graph, Metadata};
use charm::radio::{Iq, WINDOW_LEN};
use charm::synth::{self, Rng};
use rand::SeedableRng;
use serde_json::{Value as Json, json};

use crate::{common, python};

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn read_net(path: &Path) -> ConvNet {
    match onnx::read(&fs::read(path).unwrap()).unwrap().0 {
        Graph::Conv(net) => net,
        Graph::Dense(_) => panic!("{} has no convolutions", path.display()),
    }
}

/// The numbers in a NumPy file of `<f4`, whose header is one line.
pub fn floats(path: &Path) -> Vec<f32> {
    let bytes = fs::read(path).unwrap();
    let data = &bytes[bytes.iter().position(|&byte| byte == b'\n').unwrap() + 1..];
    data.as_chunks()
        .0
        .iter()
        .map(|&bytes| f32::from_le_bytes(bytes))
        .collect()
}

/// A window from all of its I and then all of its Q.
pub fn window(planar: &[f32]) -> Vec<Iq> {
    let (i, q) = planar.split_at(planar.len() / 2);
    i.iter().zip(q).map(|(&i, &q)| Iq::new(i, q)).collect()
}

fn assert_logits(net: &ConvNet, windows: &[Vec<Iq>], expected: &[f32]) {
    let mut runner = Runner::new(net, Normalisation::Divisor(1.0));
    let ours: Vec<f32> = windows
        .iter()
        .flat_map(|x| runner.logits(x).unwrap())
        .collect();
    assert_eq!(ours.len(), expected.len());
    let close = ours.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5);
    assert!(close, "{ours:?} is not {expected:?}");
}

fn assert_pytorch_agrees(folder: &Path) {
    let input = floats(&folder.join("input.npy"));
    let windows: Vec<_> = input.chunks(2 * WINDOW_LEN).map(window).collect();
    for (model, logits) in [
        ("cnn.onnx", "cnn_logits.npy"),
        ("resnet.onnx", "resnet_logits.npy"),
        ("resnet_dynbatch.onnx", "resnet_logits.npy"),
    ] {
        assert_logits(
            &read_net(&folder.join(model)),
            &windows,
            &floats(&folder.join(logits)),
        );
    }
}

/// Has ONNX Runtime check and run the network as we write it.
fn assert_onnx_runtime_agrees(net: &ConvNet, windows: &[Vec<Iq>]) {
    let folder = tempfile::tempdir().unwrap();
    let [model, inputs] = ["model.onnx", "inputs.json"].map(|name| folder.path().join(name));
    fs::write(
        &model,
        onnx::write(&Graph::Conv(net.clone()), &Metadata::new()),
    )
    .unwrap();
    let planar = |x: &Vec<Iq>| -> (Vec<f32>, Vec<f32>) { x.iter().map(|x| (x.re, x.im)).unzip() };
    let batch: Vec<_> = windows.iter().map(planar).collect();
    fs::write(&inputs, json!(batch).to_string()).unwrap();
    let answer = python::run(&[&in_project("tests/oracles/onnx_model.py"), &model, &inputs]);
    let rows = answer["logits"].as_array().unwrap();
    assert_logits(
        net,
        windows,
        &rows.iter().flat_map(numbers).collect::<Vec<_>>(),
    );
}

fn numbers(json: &Json) -> Vec<f32> {
    serde_json::from_value(json.clone()).unwrap()
}

#[test]
fn pytorchs_exports_give_pytorchs_logits() {
    assert_pytorch_agrees(&in_project("tests/nets/paper"));
}

#[test]
#[ignore = "needs the shared models"]
fn recorded_batch_gives_pytorchs_logits() {
    assert_pytorch_agrees(&common::shared().join("models"));
}

#[test]
#[ignore = "needs Python with tests/oracles/requirements.txt"]
fn onnx_runtime_gives_our_logits_for_the_networks_that_we_build() {
    let rng = &mut Rng::seed_from_u64(1);
    let windows = [(); 3].map(|()| synth::noise(WINDOW_LEN, rng));
    for architecture in [Architecture::Cnn, Architecture::ResNet] {
        let net = architecture.build(5, Normalisation::Divisor(1.0), &[&windows[0]], rng);
        assert_onnx_runtime_agrees(&net.unwrap(), &windows);
    }
}

#[test]
#[ignore = "needs Python with tests/oracles/requirements.txt"]
fn graphs_of_other_shapes_give_onnx_runtimes_logits_both_ways() {
    let folder = tempfile::tempdir().unwrap();
    let cases = python::run(&[&in_project("tests/oracles/conv_graphs.py"), &folder.path()]);
    let cases = cases.as_array().unwrap();
    assert_eq!(cases.len(), 40);
    for (index, case) in cases.iter().enumerate() {
        let net = read_net(&folder.path().join(format!("{index}.onnx")));
        let windows = [window(&numbers(&case["input"]))];
        assert_logits(&net, &windows, &numbers(&case["logits"]));
        if index < 6 {
            assert_onnx_runtime_agrees(&net, &windows);
        }
    }
}
