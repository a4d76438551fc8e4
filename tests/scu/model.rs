//! Model files: what they say about themselves, and whether another runtime agrees with ours.

use std::fs;
use std::path::Path;

use charm::nn::Network;
use charm::nn::onnx::{self, Graph, Metadata};
use charm::radio::Class;
use charm::spectrum::{Extractor, FEATURE_COUNT, Features, Model};
use charm::synth::Rng;
use charm::trainer::Scene;
use ndarray::{Array2, aview2};
use rand::SeedableRng;
use serde_json::json;

use crate::python;

pub const SHIPPED: &[u8] = include_bytes!("../../models/default.onnx");

/// The features of random scenes that no recipe's seed draws.
pub fn features(count: usize) -> Vec<Features> {
    let (mut extractor, rng) = (Extractor::default(), &mut Rng::seed_from_u64(u64::MAX));
    let scenes = (0..count).map(|_| Scene::random(rng));
    scenes
        .map(|scene| extractor.extract(&scene.samples, scene.own).unwrap())
        .collect()
}

fn shipped_with(key: &str, value: &str) -> Result<Model, String> {
    let (network, mut metadata) = onnx::read(SHIPPED).unwrap();
    metadata.insert(key.into(), value.into()).unwrap();
    Model::from_onnx(&onnx::write(&network, &metadata)).map_err(|error| error.to_string())
}

#[test]
fn the_shipped_model_is_written_back_as_it_was_read() {
    assert!(Model::shipped().to_onnx() == SHIPPED);
}

#[test]
fn metadata_that_we_cannot_follow_is_refused_by_name() {
    for (key, value) in [
        ("charm.format", "2"),
        ("charm.input", "features/999"),
        ("charm.normalisation", "rms"),
        ("charm.classes", "clear,lte,nr,wifi,radar"),
        ("charm.classes", "clear,lte,nr,wifi,wifi"),
        ("charm.abstain_entropy", "NaN"),
    ] {
        let error = shipped_with(key, value).unwrap_err();
        assert!(error.contains(key) && error.contains(value), "{error}");
    }
    let error = shipped_with("charm.classes", "clear,lte,wifi").unwrap_err();
    assert!(error.contains("3 classes"), "{error}");
}

#[test]
fn a_graph_of_another_shape_or_without_metadata_is_refused() {
    let network = Network::random(FEATURE_COUNT + 1, &[], 5, &mut Rng::seed_from_u64(1));
    let network = Graph::Dense(network);
    let refusal = |metadata| {
        Model::from_onnx(&onnx::write(&network, &metadata))
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(Metadata::new()).contains("no charm.format"));
    assert!(refusal(onnx::read(SHIPPED).unwrap().1).contains("features"));
}

#[test]
fn the_classes_and_the_threshold_are_the_files() {
    let renamed = shipped_with("charm.classes", "Unknown, Wi-Fi, NR, LTE, Clear").unwrap();
    let timid = shipped_with("charm.abstain_entropy", "1e-30").unwrap();
    for features in features(20) {
        let verdict = Model::shipped().judge(&features);
        if !verdict.abstained {
            assert_eq!(
                renamed.judge(&features).class,
                Class::ALL[4 - verdict.class as usize]
            );
        }
        let unsure = timid.judge(&features);
        assert!(unsure.abstained && unsure.class == Class::Unknown);
    }
}

#[test]
#[ignore = "needs Python with tests/oracles/requirements.txt"]
fn onnx_runtime_accepts_the_shipped_model_and_gives_our_logits() {
    let (features, folder) = (features(200), tempfile::tempdir().unwrap());
    let inputs = folder.path().join("inputs.json");
    let rows: Vec<&[f32]> = features.iter().map(|row| &row[..]).collect();
    fs::write(&inputs, json!(rows).to_string()).unwrap();
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let [script, model] =
        ["tests/oracles/onnx_model.py", "models/default.onnx"].map(|path| root.join(path));
    let answer = python::run(&[&script, &model, &inputs]);

    let (Graph::Dense(network), metadata) = onnx::read(SHIPPED).unwrap() else {
        panic!("the shipped model takes features");
    };
    assert_eq!(answer["metadata"], json!(metadata));
    let theirs: Vec<[f32; 5]> = serde_json::from_value(answer["logits"].clone()).unwrap();
    let errors = network.forward(aview2(&features)) - Array2::from(theirs);
    let worst = errors.fold(0f32, |worst, error| worst.max(error.abs()));
    assert!(worst < 1e-4, "{worst}");
}
