//! `charm classify` and `charm train`, as their users run them.

use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use charm::radio::{Iq, WINDOW_LEN};
use charm::synth::{self, Kind, Rng};
use rand::SeedableRng;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::air::{PCI, busy_window, cell, hear, window_of};

fn record(folder: &Path, name: &str, samples: &[Iq]) {
    let global =
        json!({"core:datatype": "cf32_le", "core:sample_rate": 20e6, "core:version": "1.2.0"});
    fs::write(
        folder.join(format!("{name}.sigmf-meta")),
        json!({"global": global}).to_string(),
    )
    .unwrap();
    let bytes = samples
        .iter()
        .flat_map(|x| [x.re, x.im])
        .flat_map(f32::to_le_bytes);
    fs::write(
        folder.join(format!("{name}.sigmf-data")),
        bytes.collect::<Vec<u8>>(),
    )
    .unwrap();
}

/// A folder with `air`: a millisecond each of noise, our cell and Wi-Fi, and half of one more.
fn folder() -> TempDir {
    let (folder, rng) = (tempfile::tempdir().unwrap(), &mut Rng::seed_from_u64(1));
    let (ours, wifi) = (
        window_of(&cell(PCI, 0.5), rng),
        synth::looped(Kind::Wifi, 0.8, rng),
    );
    let wifi = busy_window(&wifi, rng);
    let windows =
        [&[][..], &[(&ours[..], 25.0)], &[(wifi, 25.0)], &[]].map(|signals| hear(signals, rng));
    record(
        folder.path(),
        "air",
        &windows.concat()[..7 * WINDOW_LEN / 2],
    );
    folder
}

fn command(folder: &TempDir, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_charm"));
    command.current_dir(folder).args(line.split(' '));
    command
}

fn succeeds(folder: &TempDir, line: &str) -> String {
    let Output {
        status,
        stdout,
        stderr,
    } = command(folder, line).output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

fn classes(folder: &TempDir, options: &str) -> Vec<Json> {
    let printed = succeeds(folder, &format!("classify air.sigmf-meta {options}"));
    let class = |(millisecond, line): (usize, &str)| {
        let line: Json = serde_json::from_str(line).unwrap();
        assert_eq!(line["time_ms"], millisecond);
        assert!((0.2..=1.0).contains(&line["confidence"].as_f64().unwrap()));
        line["class"].clone()
    };
    printed.lines().enumerate().map(class).collect()
}

#[test]
fn json_has_a_line_for_each_whole_millisecond() {
    let folder = folder();
    assert_eq!(classes(&folder, "--json"), ["clear", "lte", "wifi"]);
    assert_eq!(
        classes(&folder, "--json --own-cell 1"),
        ["clear", "clear", "wifi"]
    );
    assert_eq!(
        classes(&folder, "--json --own-cell 2"),
        ["clear", "lte", "wifi"]
    );
}

#[test]
fn the_summary_has_a_row_for_each_class_that_was_heard() {
    let summary = succeeds(&folder(), "classify air.sigmf-meta --own-cell 1");
    assert!(summary.starts_with("air.sigmf-meta: 3 ms, besides our cell (PCI 1)\n"));
    let rows: Vec<Vec<_>> = summary
        .lines()
        .skip(3)
        .map(|row| row.split_whitespace().take(3).collect())
        .collect();
    assert_eq!(rows, [["clear", "2", "66.7%"], ["Wi-Fi", "1", "33.3%"]]);
}

#[test]
fn a_trained_model_is_reported_on_and_can_be_used() {
    let folder = folder();
    let report = succeeds(
        &folder,
        "train --seed 5 --windows 40 --epochs 2 --out new.onnx",
    );
    assert!(
        report.contains("recall") && report.ends_with("Wrote new.onnx\n"),
        "{report}"
    );
    let with = |model| succeeds(&folder, &format!("classify air.sigmf-meta --json{model}"));
    assert_ne!(with(" --model new.onnx"), with(""));
}

#[test]
fn each_mistake_is_named() {
    let folder = folder();
    record(folder.path(), "short", &[Iq::ONE; 100]);
    for (line, cause) in [
        ("classify none.sigmf-meta", "none.sigmf-meta"),
        ("classify short.sigmf-meta", "lasts only 5µs"),
        ("classify air.sigmf-meta --own-cell 504", "0..504"),
        (
            "classify air.sigmf-meta --model none.onnx",
            "the model none.onnx",
        ),
        (
            "classify air.sigmf-meta --model air.sigmf-meta",
            "not an ONNX file",
        ),
        (
            "train --out nowhere/new.onnx",
            "cannot write nowhere/new.onnx",
        ),
        ("train --windows 0", "--windows"),
        ("train --windows 4000000000", "at most"),
    ] {
        let Output {
            status,
            stdout,
            stderr,
        } = command(&folder, line).output().unwrap();
        let error = String::from_utf8(stderr).unwrap();
        assert!(
            !status.success() && stdout.is_empty() && error.contains(cause),
            "{line}: {error}"
        );
    }
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let folder = folder();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut classify = command(&folder, "classify air.sigmf-meta --json");
    let output = classify.stdout(Stdio::from(writer)).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
