//! Runs the scripts in `tests/oracles` with the Python that `CHARM_PYTHON` names.

use std::env;
use std::path::Path;
use std::process::Stdio;

use serde_json::Value as Json;

/// Each script reads one JSON value, and then writes one.
pub fn ask(script: &str, question: &Json) -> Json {
    let mut oracle = crate::common::python()
        .arg(
            Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("tests/oracles")
                .join(script),
        )
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("CHARM_PYTHON names a Python with tests/oracles/requirements.txt installed");
    let asked = serde_json::to_writer(oracle.stdin.take().unwrap(), question);
    let output = oracle.wait_with_output().unwrap();
    assert!(
        output.status.success() && asked.is_ok(),
        "{script} failed: see its output"
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

pub fn octets(hex: &Json) -> Vec<u8> {
    hex::decode(hex.as_str().unwrap()).unwrap()
}
