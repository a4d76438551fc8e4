//! Separate processes over real sockets, in real time.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::Stdio;

use crate::process::{Xapp, charm};
use crate::scene::{BAND, emitter};

fn the_loop_runs_over(endpoint: &str) {
    let folder = tempfile::tempdir().unwrap();
    let mut xapp = Xapp::start(folder.path(), &["--e2-listen", endpoint]);
    let others = [
        emitter(5220, "lte", ""),
        emitter(5240, "wifi", ""),
        emitter(5180, "wifi", "start_s = 1"),
    ];
    let mut agent = xapp.agent(folder.path(), &format!("{BAND}{}", others.concat()));

    let decision = xapp.process.expect("Decision: move");
    assert!(
        decision["from_mhz"] == 5180.0 && decision["to_mhz"] == 5200.0,
        "{decision}"
    );
    xapp.process.expect("3 UE(s) on 5200 MHz");
    agent.expect("mute cell 1");
    assert!(
        xapp.request("GET", "/", "")
            .1
            .contains("Serving 3 UE(s) on 5200 MHz")
    );
    let (_, metrics) = xapp.request("GET", "/metrics", "");
    assert!(
        metrics.contains("charm_handovers_total{outcome=\"done\"} 1\n"),
        "{metrics}"
    );
    assert!(
        metrics.contains("charm_csi_samples_total{result=\"stored\"}"),
        "{metrics}"
    );

    assert!(agent.terminate().success());
    xapp.process.expect("The node is disconnected");
    assert!(xapp.process.terminate().success());
}

#[test]
fn the_loop_runs_over_tcp() {
    the_loop_runs_over("tcp://127.0.0.1:0");
}

#[test]
#[ignore = "needs a kernel with SCTP"]
fn the_loop_runs_over_kernel_sctp() {
    the_loop_runs_over("sctp://127.0.0.1:0");
}

#[test]
fn a_policy_over_a1_changes_where_a_running_xapp_goes() {
    let folder = tempfile::tempdir().unwrap();
    let xapp = Xapp::start(
        folder.path(),
        &[
            "--set",
            "policy.min_stay_s=0",
            "--set",
            "policy.hysteresis_s=0",
        ],
    );
    let band = "duration_s = 1\nchannels_mhz = [5180, 5200]\nserving_mhz = 5180\n";
    let _agent = xapp.agent(
        folder.path(),
        &[
            band.into(),
            emitter(5180, "wifi", ""),
            emitter(5200, "lte", ""),
        ]
        .concat(),
    );
    xapp.process
        .expect("stay on 5180 MHz with Wi-Fi coexistence");

    let path = "/A1-P/v2/policytypes/20100/policies/lte-first";
    assert_eq!(
        xapp.request("PUT", path, r#"{"ranking": ["clear", "lte", "wifi"]}"#)
            .0,
        201
    );
    xapp.process
        .expect("move from 5180 MHz to 5200 MHz with LTE coexistence");
    xapp.process.expect("Handover done");
}

#[test]
fn the_agent_comes_back_to_a_restarted_xapp_which_shrugs_off_garbage() {
    let folder = tempfile::tempdir().unwrap();
    let first = Xapp::start(folder.path(), &[]);
    let _agent = first.agent(folder.path(), BAND);
    first.process.expect("The cell is connected");
    let endpoint = first.e2.clone();
    drop(first);

    let second = Xapp::start(folder.path(), &["--e2-listen", &endpoint]);
    second.process.expect("The cell is connected");
    let mut stranger = TcpStream::connect(endpoint.trim_start_matches("tcp://")).unwrap();
    stranger.write_all(b"\0\0\0\x04\xff\xff\xff\xff").unwrap();
    second.process.expect("bad PDU");
    stranger.write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap();
    second.process.expect("does it speak E2?");
    assert!(second.request("GET", "/", "").1.contains("Serving 3 UE(s)"));
}

#[test]
fn the_demo_tells_of_a_handover_and_ends_quietly_when_nobody_listens() {
    let mut demo = charm().arg("demo").stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(demo.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let mut story = lines.skip_while(|line| !line.contains("Wi-Fi starts on 5180 MHz"));
    assert!(story.any(|line| line.contains("Handover done") && line.contains("5200 MHz")));
    drop(story);
    assert!(demo.wait().unwrap().success());
}
