//! Configuration and scenario files, as people write them.

use std::path::Path;
use std::process::Command;

use charm::agent::sim::Scenario;

use crate::process::{Xapp, charm};
use crate::scene::{BAND, emitter};

/// Runs a command that must fail, and checks that it names every one of `causes`.
fn assert_refused(command: &mut Command, causes: &[&str]) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{message}");
    for cause in causes {
        assert!(message.contains(cause), "{cause:?} is not in: {message}");
    }
}

#[test]
fn every_mistake_is_reported_at_once_with_its_origin() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("charm.toml");
    let text = "[e2]\nlisen = 1\n[htpp]\n[charting]\ncapacity = 1.0\ncsi_period_ms = 7.5\nmax_mib = 'lots'\n[policy]\nranking = ['unknown']\n";
    std::fs::write(&file, text).unwrap();
    let mut command = charm();
    command
        .args([
            "run",
            "--set",
            "log.format=xml",
            "--http-listen",
            "8080",
            "--config",
        ])
        .arg(&file);
    command
        .env("CHARM_E2__LISTEN", "udp://127.0.0.1:1")
        .env("CHARM_STORE__PAHT", "x")
        .env("CHARM_STORE__PATH", "~/x");
    let causes = [
        "11 problem",
        "unknown key `lisen`",
        "unknown key `htpp`",
        "charting.capacity: expected 2",
        "charting.max_mib (from",
        "charting.csi_period_ms (from",
        "store.path: charm does not expand ~",
        "policy.ranking:",
        "log.format (from --set)",
        "http.listen (from --http-listen)",
        "e2.listen (from CHARM_E2__LISTEN)",
        "store.paht (from CHARM_STORE__PAHT)",
    ];
    assert_refused(&mut command, &causes);
}

#[test]
fn a_flag_beats_the_environment_which_beats_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("charm.toml");
    std::fs::write(
        &file,
        "\u{feff}[http]\r\nlisten = '127.0.0.1:1'\r\n[policy]\r\nranking = ['LTE']\r\n",
    )
    .unwrap();
    let file = file.to_str().unwrap();
    for (flags, ranking) in [
        (&[][..], "lte"),
        (&["--set", "policy.ranking=wifi, Clear"], "wifi, clear"),
    ] {
        let xapp = Xapp::start(folder.path(), &[&["--config", file], flags].concat());
        assert!(!xapp.http.ends_with(":1"));
        assert!(
            xapp.request("GET", "/", "")
                .1
                .contains(&format!("ranking {ranking};"))
        );
    }
}

#[test]
fn control_is_not_exposed_beyond_loopback_without_a_guard() {
    let exposed = |e2: &str| {
        let mut command = charm();
        command.args(["run", "--e2-listen", e2, "--http-listen", "0.0.0.0:0"]);
        command
    };
    assert_refused(
        &mut exposed("tcp://0.0.0.0:0"),
        &["e2.listen: E2 over TCP", "http.token_file"],
    );
    assert_refused(&mut exposed("sctp://0.0.0.0:0"), &["e2.allow"]);
}

#[test]
fn a_bare_no_is_not_an_authorisation() {
    let mut command = charm();
    command
        .args(["demo", "--json"])
        .env("CHARM_POLICY__OUTSIDE_AUTHORISATION", "false");
    assert_refused(&mut command, &["policy.outside_authorisation"]);
}

#[test]
fn the_example_configuration_is_valid() {
    let folder = tempfile::tempdir().unwrap();
    let xapp = Xapp::start(
        folder.path(),
        &[
            "--config",
            concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/charm.toml"),
        ],
    );
    assert_eq!(xapp.request("GET", "/ric/v1/health/ready", "").0, 200);
}

#[test]
fn a_scenario_as_windows_saves_it_reads_like_a_clean_one() {
    let folder = tempfile::tempdir().unwrap();
    let read = |text: String| {
        let file = folder.path().join("scenario.toml");
        std::fs::write(&file, text).unwrap();
        format!("{:?}", Scenario::load(&file).unwrap())
    };
    let clean = format!("{BAND}{}", emitter(5200, "wifi", "start_s = 5"));
    let typed = clean
        .replace("5200", "5200.0")
        .replace("wifi", "Wi-Fi")
        .replace("s = 5", "s = 5.0")
        .replace('\n', "\r\n");
    assert_eq!(read(format!("\u{feff}{typed}")), read(clean));
}

#[test]
fn a_bad_scenario_names_every_cause() {
    let tables = [
        emitter(5810, "wifi", "start_s = 2; stop_s = 1"),
        emitter(5180, "lte", "recording = 'x'; snr_db = nan"),
    ];
    let error = Scenario::parse(
        &format!("{BAND}retune_ms = -1\n{}", tables.concat()),
        Path::new(""),
    )
    .unwrap_err()
    .to_string();
    for cause in [
        "retune_ms",
        "emitter 1: channel_mhz: 5810 MHz",
        "emitter 1: stop_s",
        "emitter 2: snr_db",
        "either kind or recording",
    ] {
        assert!(error.contains(cause), "{cause:?} is not in: {error}");
    }

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("scenario.toml");
    std::fs::write(
        &file,
        format!("{BAND}[[emitter]]\nchannel_mhz = 5180\nrecording = 'gone.sigmf-meta'\n"),
    )
    .unwrap();
    assert_refused(
        charm().args(["demo", "--json", "--scenario"]).arg(file),
        &["gone.sigmf-meta"],
    );
    assert_refused(
        charm().args(["demo", "--scenario", "paper-c"]),
        &["paper-c", "paper-a, paper-b"],
    );
}
