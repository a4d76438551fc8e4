//! Where the ignored tests find what they need. Every test binary includes this file.

#![allow(dead_code, reason = "not every binary needs both")]

use std::env;
use std::path::PathBuf;
use std::process::Command;

/// The Python that has `tests/oracles/requirements.txt` installed.
pub fn python() -> Command {
    Command::new(env::var_os("CHARM_PYTHON").unwrap_or("python3".into()))
}

/// The folder with the evaluation recordings and their scorer.
pub fn shared() -> PathBuf {
    env::var_os("CHARM_SHARED").map_or("../shared".into(), PathBuf::from)
}
