//! Models of raw I/Q in the classifier, and on the command line.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use charm::nn::conv::{Architecture, Normalisation};
use charm::nn::onnx::{self, Graph, Metadata};
use charm::radio::{Class, Iq, Pci, Technology, WINDOW_LEN};
use charm::spectrum::{Classifier, Model};
use charm::synth::Rng;
use rand::SeedableRng;
use serde_json::{Value as Json, json};

use crate::files::{floats, in_project, read_net, window};
use crate::task::{Batch, learner, train};

const CLASSES: [Class; 3] = [Class::Clear, Class::Lte, Class::Wifi];
const OURS: Option<Technology> = Some(Technology::Lte(Pci(1)));

/// The file of a CNN that calls the small task's tone LTE, and its bursts Wi-Fi.
static TRAINED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut learner = learner(Architecture::Cnn, WINDOW_LEN, 1);
    train(&mut learner, 0..50);
    let model = Model::of_iq(
        learner.net().clone(),
        learner.normalisation(),
        &CLASSES,
        0.9,
    );
    model.unwrap().to_onnx()
});

fn unseen() -> Vec<Vec<Iq>> {
    Batch::random(3, WINDOW_LEN, &mut Rng::seed_from_u64(u64::MAX)).0
}

fn resnet() -> Graph {
    Graph::Conv(read_net(&in_project("tests/nets/paper/resnet.onnx")))
}

#[test]
fn a_bare_model_is_read_as_the_papers() {
    let folder = in_project("tests/nets/paper");
    let model = Model::from_onnx(&fs::read(folder.join("resnet.onnx")).unwrap()).unwrap();
    let metadata = onnx::read(&model.to_onnx()).unwrap().1;
    assert_eq!(
        json!(metadata),
        json!({
            "charm.abstain_entropy": "0.7",
            "charm.classes": "clear,lte,wifi",
            "charm.format": "1",
            "charm.input": "iq",
            "charm.normalisation": "divisor/0.0002",
        })
    );

    let received: Vec<Iq> = window(&floats(&folder.join("input.npy")))
        .iter()
        .map(|x| x * 2e-4)
        .collect();
    let verdict = Classifier::new(model).classify(&received, None);
    let odds = floats(&folder.join("resnet_logits.npy"))
        .into_iter()
        .map(f32::exp);
    let confidence = odds.clone().fold(0.0, f32::max) / odds.sum::<f32>();
    assert!(
        (verdict.confidence - confidence).abs() < 1e-5,
        "{verdict:?}"
    );
    assert!(verdict.abstained && verdict.class == Class::Unknown);
}

#[test]
fn a_trained_model_names_classes_at_any_gain_and_takes_lte_for_our_cell() {
    let model = Model::from_onnx(&TRAINED).unwrap();
    assert!(model.to_onnx() == *TRAINED);
    let mut classifier = Classifier::new(model);
    let besides_us = [Class::Clear, Class::Clear, Class::Wifi];
    for (index, window) in unseen().iter().enumerate() {
        for gain in [1e-20, 1.0, 1e20] {
            let window: Vec<Iq> = window.iter().map(|x| x * gain).collect();
            assert_eq!(classifier.classify(&window, None).class, CLASSES[index]);
            assert_eq!(classifier.classify(&window, OURS).class, besides_us[index]);
        }
    }
}

#[test]
fn silence_is_clear_and_what_is_no_window_is_unknown() {
    let mut classifier = Classifier::new(Model::from_onnx(&TRAINED).unwrap());
    let mut class = |x: f32, len| classifier.classify(&vec![Iq::new(x, 0.0); len], OURS).class;
    assert_eq!(class(0.0, WINDOW_LEN), Class::Clear);
    let broken = [
        class(0.0, 0),
        class(1.0, WINDOW_LEN - 1),
        class(f32::NAN, WINDOW_LEN),
    ];
    assert_eq!(broken, [Class::Unknown; 3]);
}

#[test]
fn metadata_or_a_shape_that_we_cannot_follow_is_refused_by_name() {
    let refusal = |graph: &Graph, metadata: &Metadata| {
        Model::from_onnx(&onnx::write(graph, metadata))
            .unwrap_err()
            .to_string()
    };
    let (graph, sound) = (resnet(), onnx::read(&TRAINED).unwrap().1);
    for (key, value, named) in [
        ("charm.input", "features/1", "charm.input"),
        ("charm.normalisation", "none", "charm.normalisation"),
        ("charm.normalisation", "divisor/0", "charm.normalisation"),
        ("charm.normalisation", "divisor/inf", "charm.normalisation"),
        ("charm.classes", "clear,lte", "2 classes"),
    ] {
        let mut metadata = sound.clone();
        metadata.insert(key.into(), value.into());
        assert!(refusal(&graph, &metadata).contains(named), "{value}");
    }
    let partial = Metadata::from([("charm.classes".into(), "wifi,lte,clear".into())]);
    assert!(refusal(&graph, &partial).contains("no charm.format"));

    let short = learner(Architecture::Cnn, 4000, 1).net().clone();
    assert!(Model::of_iq(short.clone(), Normalisation::Rms, &CLASSES, 0.7).is_err());
    assert!(refusal(&Graph::Conv(short), &Metadata::new()).contains("4000 samples"));
}

#[test]
fn charm_classify_runs_such_a_model() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    let global = json!({"core:datatype": "cf32_le", "core:sample_rate": 20e6});
    write(
        "air.sigmf-meta",
        json!({"global": global}).to_string().as_bytes(),
    );
    let parts = unseen().concat().into_iter().flat_map(|x| [x.re, x.im]);
    write(
        "air.sigmf-data",
        &parts.flat_map(f32::to_le_bytes).collect::<Vec<_>>(),
    );
    write("cnn.onnx", &TRAINED);
    let output = Command::new(env!("CARGO_BIN_EXE_charm"))
        .current_dir(&folder)
        .args([
            "classify",
            "air.sigmf-meta",
            "--model",
            "cnn.onnx",
            "--json",
        ])
        .output()
        .unwrap();
    let lines = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Json>();
    let classes: Vec<Json> = lines.map(|line| line.unwrap()["class"].clone()).collect();
    assert_eq!(classes, ["clear", "lte", "wifi"], "{output:?}");
}
