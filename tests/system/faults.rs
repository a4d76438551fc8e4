//! Handovers that fail, messages that are lost, and an xApp that restarts.

use charm::agent::Backend;
use charm::control::{Fault, Notice};
use charm::radio::{Coexistence, Command};
use charm::xapp::{Config, Direction};
use rand::{RngExt, SeedableRng};

use crate::scene::*;
use crate::spy::Spy;

/// Only 5200 MHz is left to go to when Wi-Fi starts at 1.5 s.
fn cornered(faults: &str) -> [String; 2] {
    [
        format!("policy.allowed_channels_mhz = [5180, 5200]\n[faults]\n{faults}\n"),
        emitter(5180, "wifi", "start_s = 1.5"),
    ]
}

#[test]
fn a_failed_handover_is_rolled_back_and_tried_again_after_a_pause() {
    let mut rehearsal = run(&cornered("failed_handovers = 1"), 1.7);
    assert!(matches!(faults(&rehearsal)[..], [Fault::RolledBack { .. }]));
    assert_eq!(settled(&rehearsal).settings.channel.mhz(), 5180.0);

    rehearsal.run_until(at(5.5));
    assert_eq!(
        (moves(&rehearsal), settled(&rehearsal).settings.coexistence),
        (vec![], Coexistence::Wifi)
    );
    rehearsal.run_until(at(6.0));
    assert_eq!(
        (moves(&rehearsal), settled(&rehearsal).ues),
        (vec![(5200, Coexistence::None)], 3)
    );
}

#[test]
fn after_a_partial_handover_both_cells_stay_up_until_every_ue_is_across() {
    let mut rehearsal = run(&cornered("partial_handovers = 1"), 2.0);
    assert!(matches!(
        faults(&rehearsal)[..],
        [Fault::Stranded { ues: 1, .. }]
    ));
    assert!(
        rehearsal
            .backend()
            .state()
            .cells
            .iter()
            .all(|cell| cell.transmitting && cell.ues > 0)
    );

    rehearsal.run_until(at(3.0));
    assert!(
        rehearsal
            .notices()
            .iter()
            .any(|(_, notice)| *notice == Notice::Regrouped)
    );
    assert_eq!(
        (moves(&rehearsal), settled(&rehearsal).ues),
        (vec![(5200, Coexistence::None)], 3)
    );
}

#[test]
fn a_restart_at_any_step_of_a_handover_ends_in_a_tidy_node() {
    for steps in 1..=4 {
        let config = Config {
            policy: policy(r#"{"allowed_channels_mhz": [5180, 5200]}"#),
            ..Config::default()
        };
        let mut rehearsal = connect(config, Spy::new(&[emitter(5180, "wifi", "")]));
        let mut now = 0.0;
        while rehearsal.backend().commands.len() < steps {
            now += 0.0005;
            assert!(now < 2.0, "step {steps} never came");
            rehearsal.run_until(at(now));
        }
        rehearsal.restart_xapp();
        rehearsal.run_until(at(now + 2.0));
        let serving = settled(&rehearsal);
        assert_eq!(
            (serving.settings.channel.mhz(), serving.ues),
            (5200.0, 3),
            "after {steps} steps"
        );
    }
}

#[test]
fn a_control_that_is_repeated_for_a_lost_answer_is_applied_once() {
    let mut rehearsal = connect(
        Config::default(),
        Spy::new(&[emitter(5180, "wifi", "start_s = 1.5")]),
    );
    let mut now = 1.5;
    while !matches!(
        rehearsal.backend().commands.last(),
        Some(Command::Transmit(_, true))
    ) {
        now += 0.0005;
        assert!(now < 2.0, "no handover began");
        rehearsal.run_until(at(now));
    }
    // The state that shows the cell on the air gets through. Nothing about the handover does.
    rehearsal.tap(move |time, direction, _| {
        direction == Direction::ToNode || !(at(now + 0.0011)..at(now + 0.7)).contains(&time)
    });
    rehearsal.run_until(at(4.0));
    let handovers = rehearsal
        .backend()
        .commands
        .iter()
        .filter(|command| matches!(command, Command::Handover(_)));
    assert_eq!(
        (
            handovers.count(),
            settled(&rehearsal).settings.channel.mhz()
        ),
        (1, 5200.0)
    );
}

#[test]
fn the_cell_still_moves_when_one_pdu_in_a_hundred_is_lost() {
    let mut rehearsal = play(
        scenario(&[
            emitter(5200, "wifi", "load = 0"),
            emitter(5180, "lte", "start_s = 4"),
        ]),
        0,
    );
    let mut dice = charm::synth::Rng::seed_from_u64(1);
    rehearsal.tap(move |time, _, _| time < at(0.01) || !dice.random_bool(0.01));
    rehearsal.run_until(at(8.0));
    assert!(
        matches!(moves(&rehearsal)[..], [(5220 | 5240, Coexistence::None)]),
        "{:?}",
        rehearsal.notices()
    );
    assert_eq!(settled(&rehearsal).ues, 3);
}

#[test]
fn a_node_that_falls_silent_is_reported_and_subscribed_to_again() {
    let mut rehearsal = play(scenario(&[emitter(5180, "wifi", "start_s = 3")]), 0);
    rehearsal.tap(|time, direction, _| {
        direction == Direction::ToNode || !(at(0.1)..at(10.0)).contains(&time)
    });
    rehearsal.run_until(at(16.0));
    let faults = faults(&rehearsal);
    assert!(
        faults.contains(&Fault::Silent)
            && faults.contains(&Fault::Unanswered("subscription request")),
        "{faults:?}"
    );
    assert_eq!(moves(&rehearsal).len(), 1);
}
