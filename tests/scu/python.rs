//! Runs a script with the Python that `CHARM_PYTHON` names.

use std::env;
use std::ffi::OsStr;
use std::process::{Command, Stdio};

use serde_json::Value as Json;

/// The JSON on the last line that it prints. The first argument is the script.
pub fn run(arguments: &[&dyn AsRef<OsStr>]) -> Json {
    let output = Command::new(env::var_os("CHARM_PYTHON").unwrap_or("python3".into()))
        .args(arguments)
        .stderr(Stdio::inherit())
        .output()
        .expect("CHARM_PYTHON names a Python with tests/oracles/requirements-model.txt installed");
    assert!(output.status.success(), "the script failed: see its output");
    let printed = String::from_utf8(output.stdout).unwrap();
    serde_json::from_str(printed.lines().last().unwrap()).unwrap()
}
