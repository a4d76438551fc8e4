//! The paper's experiment, a quiet ten minutes, and real recordings as interferers.

use std::path::{Path, PathBuf};
use std::time::Duration;

use charm::agent::sim::Scenario;
use charm::radio::{Class, Coexistence};
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::process::charm;
use crate::scene::*;

const REACTION: Duration = Duration::from_millis(50);

/// Plays Figure 10 as a user would, and returns the second handover.
fn figure_10(arguments: &[&str]) -> Value {
    let output = charm()
        .args(["demo", "--json"])
        .args(arguments)
        .output()
        .unwrap();
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    let [first, second] = result["handovers"].as_array().unwrap().as_slice() else {
        panic!("{result}")
    };
    assert!(
        (24.0..24.05).contains(&first["at_s"].as_f64().unwrap()),
        "{result}"
    );
    assert!(
        first["from_mhz"] == 5180 && first["to_mhz"] == 5200 && first["coexistence"] == "none",
        "{result}"
    );
    assert!(
        (52.0..52.05).contains(&second["at_s"].as_f64().unwrap()) && second["from_mhz"] == 5200,
        "{result}"
    );
    assert!(
        (0.1..0.25).contains(&result["interfered_s"].as_f64().unwrap()),
        "{result}"
    );
    second.clone()
}

#[test]
fn paper_a_ends_in_wifi_coexistence() {
    let second = figure_10(&["--scenario", "paper-a"]);
    assert!(
        second["to_mhz"] == 5240 && second["coexistence"] == "wifi",
        "{second}"
    );
}

#[test]
fn paper_b_ends_in_lte_coexistence() {
    let second = figure_10(&["--scenario", "paper-b", "--seed", "1"]);
    assert!(
        second["to_mhz"] == 5220 && second["coexistence"] == "lte",
        "{second}"
    );
}

#[test]
fn the_tour_dodges_shares_and_comes_back() {
    let tour = Scenario::load(Path::new("tour")).unwrap();
    let end = at(tour.duration.as_secs_f64());
    let mut rehearsal = play(tour, 0);
    rehearsal.run_until(end);
    assert_eq!(
        moves(&rehearsal),
        [
            (5200, Coexistence::None),
            (5240, Coexistence::Wifi),
            (5180, Coexistence::None)
        ]
    );
    let [_, sharing, back] = rehearsal.handovers().collect::<Vec<_>>()[..] else {
        unreachable!()
    };
    assert!(
        back.ordered - sharing.ordered >= Duration::from_secs(10),
        "the minimum stay"
    );
    assert_eq!(faults(&rehearsal), []);
}

#[test]
fn a_seed_decides_the_whole_run() {
    let play = || run(&[emitter(5180, "wifi", "start_s = 1")], 1.5);
    assert_eq!(play().notices(), play().notices());
}

#[test]
#[ignore = "takes minutes"]
fn ten_steady_minutes_give_no_handover() {
    let mut rehearsal = play(Scenario::load(Path::new("steady")).unwrap(), 0);
    rehearsal.run_until(at(600.0));
    assert_eq!(moves(&rehearsal), []);
    let truth = [
        (5180, Class::Clear),
        (5200, Class::Wifi),
        (5220, Class::Lte),
        (5240, Class::Wifi),
        (5745, Class::Clear),
    ];
    for (mhz, class) in truth {
        assert_eq!(classes(&rehearsal, mhz), [Some(class)], "{mhz} MHz");
    }
}

/// The recordings whose names begin with one of `prefixes`.
fn recordings(prefixes: &[&str]) -> Vec<PathBuf> {
    let folder = crate::common::shared().join("iq");
    let paths = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let wanted = |name: &str| {
        name.ends_with(".sigmf-meta") && prefixes.iter().any(|prefix| name.starts_with(prefix))
    };
    let mut paths: Vec<_> = paths
        .filter(|path| wanted(&path.file_name().unwrap().to_string_lossy()))
        .collect();
    paths.sort();
    paths
}

/// Figure 10 with four recordings drawn at random, and both interferers at random times.
#[test]
#[ignore = "needs ../shared/iq"]
fn recorded_interferers_are_left_within_50_ms() {
    let (wifi, lte) = (
        recordings(&["wifi_n210", "wifi_ziria"]),
        recordings(&["lte_hackrf", "cell_"]),
    );
    let mut reactions = Vec::new();
    for seed in 0..20 {
        let rng = &mut charm::synth::Rng::seed_from_u64(seed);
        let starts = [rng.random_range(2.0..3.0), rng.random_range(4.0..5.0)];
        let mut table = |mhz, paths: &[PathBuf], start: f64| {
            let path = &paths[rng.random_range(0..paths.len())];
            format!("[[emitter]]\nchannel_mhz = {mhz}\nrecording = {path:?}\nstart_s = {start}\n")
        };
        let tables = [
            table(5220, &lte, 0.0),
            table(5240, &wifi, 0.0),
            table(5180, &wifi, starts[0]),
            table(5200, &lte, starts[1]),
        ];
        let mut rehearsal = play(scenario(&tables), seed);
        rehearsal.run_until(at(7.0));

        let story = || {
            rehearsal
                .notices()
                .iter()
                .fold(tables.concat(), |story, (at, notice)| {
                    format!("{story}{at:?} {notice}\n")
                })
        };
        let right = matches!(
            moves(&rehearsal)[..],
            [(5200, Coexistence::None), (5180 | 5240, Coexistence::Wifi)]
        );
        assert!(right && settled(&rehearsal).ues == 3, "{}", story());
        for (handover, start) in rehearsal.handovers().zip(starts.map(at)) {
            assert!(
                handover.ordered > start && handover.ordered - start <= REACTION,
                "{}",
                story()
            );
            reactions.push(handover.ordered - start);
        }
    }
    reactions.sort();
    println!(
        "{} handovers ordered after: median {:?}, longest {:?}",
        reactions.len(),
        reactions[20],
        reactions[39]
    );
}
