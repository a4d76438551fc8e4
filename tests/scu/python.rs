//! Runs a script with the Python that `CHARM_PYTHON` names.

use std::ffi::OsStr;
use std::process::Stdio;

use serde_json::Value as Json;

/// The JSON on the last line that it prints. The first argument is the script.
pub fn run(arguments: &[&dyn AsRef<OsStr>]) -> Json {
    let output = crate::common::python()
        .args(arguments)
        .stderr(Stdio::inherit())
        .output()
        .expect("CHARM_PYTHON names a Python with tests/oracles/requirements.txt installed");
    assert!(output.status.success(), "the script failed: see its output");
    let printed = String::from_utf8(output.stdout).unwrap();
    serde_json::from_str(printed.lines().last().unwrap()).unwrap()
}
