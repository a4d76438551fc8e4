//! The operator's policy, from the decision down to the node's cells.

use std::path::Path;

use charm::agent::sim::Scenario;
use charm::control::Notice;
use charm::radio::{Coexistence, Command, Db, Frequency, Settings};
use charm::xapp::Config;

use crate::scene::*;
use crate::spy::Spy;

#[test]
fn a_handover_is_made_before_the_old_cell_is_broken() {
    let tables = [
        emitter(5200, "wifi", ""),
        emitter(5180, "lte", "start_s = 0.5"),
    ];
    let config = Config {
        policy: policy(r#"{"allowed_channels_mhz": [5180, 5200]}"#),
        ..Config::default()
    };
    let mut rehearsal = connect(config, Spy::new(&tables));
    rehearsal.run_until(at(1.0));
    let story: Vec<_> = rehearsal
        .backend()
        .commands
        .iter()
        .map(Command::to_string)
        .collect();
    let ladder = [
        "retune cell 2 to 5200 MHz",
        "set cell 2 to Wi-Fi coexistence",
        "put cell 2 on the air",
        "move the UEs to cell 2",
        "mute cell 1",
    ];
    assert_eq!(story, ladder);
}

#[test]
fn a_real_node_is_only_watched_until_channels_are_allowed() {
    let mut rehearsal = connect(
        Config::default(),
        Spy {
            real: true,
            ..Spy::new(&[emitter(5180, "wifi", "")])
        },
    );
    rehearsal.run_until(at(2.0));
    let would_move = |notice: &Notice| {
        notice
            .to_string()
            .starts_with("Dry run, would move from 5180 MHz")
    };
    assert!(
        rehearsal
            .notices()
            .iter()
            .any(|(_, notice)| would_move(notice))
    );
    assert_eq!(rehearsal.backend().commands, []);

    rehearsal.set_policy(policy(r#"{"allowed_channels_mhz": [5180, 5240]}"#));
    rehearsal.run_until(at(2.2));
    assert_eq!(moves(&rehearsal), [(5240, Coexistence::None)]);
}

#[test]
fn a_rule_shares_the_channel_and_is_undone_when_it_clears() {
    let rule =
        "[policy.rules.wifi]\nfrequency = 'stay'\ntx_gain_offset_db = -3.5\nbandwidth_mhz = 10\n"
            .to_owned();
    let mut rehearsal = run(
        &[rule, emitter(5180, "wifi", "start_s = 1; stop_s = 2")],
        0.9,
    );
    let alone = settled(&rehearsal).settings;

    rehearsal.run_until(at(1.1));
    let sharing = Settings {
        coexistence: Coexistence::Wifi,
        tx_gain: Db(-3.5),
        bandwidth: Frequency::from_mhz(10),
        ..alone
    };
    assert_eq!(settled(&rehearsal).settings, sharing);

    rehearsal.run_until(at(7.5));
    assert_eq!(
        (settled(&rehearsal).settings, moves(&rehearsal)),
        (alone, vec![])
    );
}

#[test]
fn an_unknown_signal_is_never_moved_onto() {
    let others = [5200, 5220, 5240]
        .map(|mhz| emitter(mhz, "ofdm", "load = 1"))
        .concat();
    let rehearsal = run(&[others, emitter(5180, "lte", "start_s = 1")], 2.0);
    assert_eq!(
        (moves(&rehearsal), settled(&rehearsal).settings.coexistence),
        (vec![], Coexistence::Lte)
    );
}

#[test]
fn the_minimum_stay_does_not_delay_a_second_escape() {
    let rehearsal = run(
        &[
            emitter(5180, "wifi", "start_s = 2"),
            emitter(5200, "wifi", "start_s = 2.3"),
        ],
        2.45,
    );
    assert_eq!(
        moves(&rehearsal),
        [(5200, Coexistence::None), (5220, Coexistence::None)]
    );
}

#[test]
fn neighbours_that_come_and_go_are_shared_with_and_not_fled_from_for_ever() {
    let burst = |mhz, start: f64| {
        emitter(
            mhz,
            "wifi",
            &format!("start_s = {start}; stop_s = {}", start + 0.5),
        )
    };
    let bursts = (0..5)
        .map(|n| burst(5180, 1.0 + 3.0 * f64::from(n)) + &burst(5200, 2.5 + 3.0 * f64::from(n)));
    let rehearsal = run(
        &[
            "policy.allowed_channels_mhz = [5180, 5200]\n".into(),
            bursts.collect(),
        ],
        16.0,
    );
    assert!(moves(&rehearsal).len() <= 3, "{:?}", moves(&rehearsal));
    assert_eq!(settled(&rehearsal).settings.coexistence, Coexistence::Wifi);
}

#[test]
fn a_cell_that_starts_on_a_radar_channel_is_moved_off_it() {
    let text = "duration_s = 1\nchannels_mhz = [5180, 5260]\nserving_mhz = 5260";
    let mut rehearsal = play(Scenario::parse(text, Path::new("")).unwrap(), 0);
    rehearsal.run_until(at(1.0));
    assert_eq!(moves(&rehearsal), [(5180, Coexistence::None)]);
}

#[test]
fn channel_numbers_in_place_of_frequencies_are_pointed_out() {
    let rehearsal = run(&["policy.allowed_channels_mhz = [36, 40]".into()], 0.1);
    let told = |(_, notice): &(_, Notice)| {
        notice
            .to_string()
            .contains("[36 MHz, 40 MHz], which the node does not have")
    };
    assert!(rehearsal.notices().iter().any(told));
}
