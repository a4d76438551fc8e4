//! Models that are deployed to a running xApp, as A1 policy type 20101.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use charm::a1::ModelPolicy;
use charm::nn::Network;
use charm::radio::Class;
use charm::spectrum::{FEATURE_COUNT, Model};
use rand::SeedableRng;
use serde_json::json;

use crate::process::{Xapp, charm};
use crate::scene::BAND;

const POLICY: &str = "/A1-P/v2/policytypes/20101/policies/m";

/// A model whose only answer is `class`.
fn always(class: Class) -> Vec<u8> {
    let network = Network::random(
        FEATURE_COUNT,
        &[],
        1,
        &mut charm::synth::Rng::seed_from_u64(0),
    );
    Model::new(network, &[class], 1.0).unwrap().to_onnx()
}

fn put(xapp: &Xapp, body: &impl serde::Serialize) -> (u16, String) {
    xapp.request("PUT", POLICY, &serde_json::to_string(body).unwrap())
}

fn in_force(xapp: &Xapp) -> String {
    xapp.request("GET", "/", "")
        .1
        .lines()
        .find_map(|line| line.strip_prefix("Model: "))
        .unwrap()
        .to_owned()
}

/// Serves `onnx` at `/model`, and redirects there from any other path. Tells of each request.
fn serve(onnx: Vec<u8>) -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let (asked, requests) = channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let head: Vec<_> = BufReader::new(&stream)
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .collect();
            let path = head[0].split(' ').nth(1).unwrap();
            asked.send(path.to_owned()).unwrap();
            let status = if path == "/model" {
                "200 OK"
            } else {
                "302 Found\r\nLocation: /model"
            };
            let head = format!(
                "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n",
                onnx.len()
            );
            stream
                .write_all(&[head.as_bytes(), &onnx].concat())
                .unwrap();
        }
    });
    (origin, requests)
}

#[test]
fn a_model_is_swapped_in_under_load_and_the_previous_one_can_be_gone_back_to() {
    let folder = tempfile::tempdir().unwrap();
    let xapp = Xapp::start(folder.path(), &["--dry-run"]);
    let _agent = xapp.agent(folder.path(), BAND);
    xapp.process.expect("our channel, is clear");

    let [lte, wifi] = [Class::Lte, Class::Wifi].map(|class| ModelPolicy::new(&always(class), None));
    assert_eq!(put(&xapp, &lte).0, 201);
    xapp.process.expect("our channel, has LTE");
    assert_eq!(put(&xapp, &wifi).0, 200);
    xapp.process.expect("our channel, has Wi-Fi");
    assert_eq!(
        in_force(&xapp),
        format!("{}; before it {}", wifi.sha256(), lte.sha256())
    );

    assert_eq!(
        put(&xapp, &json!({"sha256": lte.sha256().to_uppercase()})).0,
        200
    );
    xapp.process.expect("our channel, has LTE");
    assert!(
        !xapp
            .request("GET", "/metrics", "")
            .1
            .contains("charm_dropped_total{")
    );

    assert_eq!(xapp.request("DELETE", POLICY, "").0, 204);
    xapp.process.expect("our channel, is clear");
}

#[test]
fn a_broken_model_is_refused_with_the_reason_and_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let xapp = Xapp::start(folder.path(), &[]);
    let onnx = always(Class::Nr);
    let good = ModelPolicy::new(&onnx, None);
    put(&xapp, &good);

    let other = "0".repeat(64);
    let cases = [
        (
            json!(ModelPolicy::new(&onnx[..onnx.len() / 2], None)),
            "the model cannot be used",
        ),
        (
            json!({"sha256": other, "onnx_base64": json!(good)["onnx_base64"]}),
            "sha256: the file's is",
        ),
        (
            json!({"sha256": other, "onnx_base64": "not*base64"}),
            "onnx_base64:",
        ),
        (
            json!({"sha256": other}),
            "no model with this sha256 is kept",
        ),
        (json!({"onnx_base64": ""}), "missing field `sha256`"),
    ];
    for (body, reason) in cases {
        let (status, problem) = put(&xapp, &body);
        assert!(status == 400 && problem.contains(reason), "{problem}");
        assert_eq!(in_force(&xapp), good.sha256());
    }
}

#[test]
fn a_model_is_fetched_only_from_a_configured_origin_and_only_once() {
    let onnx = always(Class::Lte);
    let [(trusted, fetched), (stranger, pestered)] = [(); 2].map(|()| serve(onnx.clone()));
    let folder = tempfile::tempdir().unwrap();
    let xapp = Xapp::start(
        folder.path(),
        &["--set", &format!("spectrum.model_origins={trusted}")],
    );
    let from = |url: String| put(&xapp, &ModelPolicy::new(&onnx, Some(url)));
    assert!(
        from(format!("{stranger}/model"))
            .1
            .contains("spectrum.model_origins")
    );
    assert!(from(format!("{trusted}/moved")).1.contains("answered 302"));
    assert_eq!(from(format!("{trusted}/model")).0, 201);

    drop(xapp);
    let xapp = Xapp::start(folder.path(), &[]);
    assert_eq!(in_force(&xapp), ModelPolicy::new(&onnx, None).sha256());
    assert_eq!(Vec::from_iter(fetched.try_iter()), ["/moved", "/model"]);
    assert_eq!(pestered.try_iter().count(), 0);
}

#[test]
fn the_trainer_deploys_what_it_has_learnt() {
    let folder = tempfile::tempdir().unwrap();
    let (token, model) = (
        folder.path().join("token"),
        folder.path().join("model.onnx"),
    );
    std::fs::write(&token, "0123456789abcdef\n").unwrap();
    let xapp = Xapp::start(
        folder.path(),
        &["--set", &format!("http.token_file={}", token.display())],
    );
    let mut train = charm();
    train
        .args([
            "train",
            "--windows",
            "100",
            "--epochs",
            "1",
            "--deploy",
            &format!("http://{}", xapp.http),
            "--out",
        ])
        .arg(&model);

    let refused = train.output().unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("401") && !model.exists());
    assert!(
        train
            .arg("--token-file")
            .arg(&token)
            .output()
            .unwrap()
            .status
            .success()
    );
    xapp.process
        .expect(&ModelPolicy::new(&std::fs::read(&model).unwrap(), None).sha256());
}
