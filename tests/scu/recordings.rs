//! `charm classify` on real recordings, by the scorer that comes with them.

use std::env;
use std::ffi::OsStr;

use serde_json::Value as Json;

use crate::python;

fn score(options: &[&str]) -> Json {
    let shared = crate::common::shared();
    let [script, folder] = ["tools/score_iq.py", "iq"].map(|path| shared.join(path));
    let mut arguments: Vec<&dyn AsRef<OsStr>> =
        vec![&script, &env!("CARGO_BIN_EXE_charm"), &folder];
    arguments.extend(options.iter().map(|option| option as &dyn AsRef<OsStr>));
    let score = python::run(&arguments);
    println!("{options:?}: {score}");
    score
}

fn number(json: &Json) -> f64 {
    json.as_f64().unwrap()
}

#[test]
#[ignore = "needs the shared recordings, and Python with tests/oracles/requirements.txt"]
fn recorded_signals_get_their_class_at_any_gain_and_in_noise() {
    for options in [["--gain", "-20"], ["--gain", "20"], ["--snr", "25"]] {
        let score = score(&options);
        assert!(number(&score["accuracy"]) >= 0.97 && number(&score["busy_called_clear"]) <= 0.005);
        // Three of the 17 clear windows hold a spur nearly as strong as a tone that counts as a signal.
        for (class, least) in [("clear", 0.75), ("lte", 0.9), ("nr", 0.9), ("wifi", 0.9)] {
            assert!(number(&score["recall"][class]) >= least, "{class}");
        }
    }
    assert!(number(&score(&["--snr", "0"])["accuracy"]) >= 0.9);
}

#[test]
#[ignore = "needs the shared recordings, and Python with tests/oracles/requirements.txt"]
fn recorded_cells_are_clear_alone_and_hide_no_neighbour() {
    let score = score(&["--serving"]);
    assert!(number(&score["alone"]) >= 0.99);
    for class in ["wifi", "lte"] {
        assert!(number(&score[format!("{class} at 0 dB")]) >= 0.9, "{class}");
        assert!(
            number(&score[format!("{class} at -10 dB")]) >= 0.7,
            "{class}"
        );
    }
}
