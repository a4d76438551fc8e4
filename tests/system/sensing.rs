//! What the xApp makes of the air, and how it spends the radio's time.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use charm::control::Notice;
use charm::radio::{Class, Coexistence, Frequency, WINDOW};
use charm::xapp::{ChartingConfig, Config};

use crate::scene::*;
use crate::spy::Spy;

#[test]
fn a_fast_radio_is_never_away_for_more_than_25_ms() {
    for retune_ms in [0.0, 2.5, 5.0, 9.0] {
        let mut rehearsal = connect(
            Config::default(),
            Spy::new(&[format!("retune_ms = {retune_ms}\n")]),
        );
        rehearsal.run_until(at(1.0));
        let home = rehearsal
            .backend()
            .heard
            .iter()
            .filter(|(_, channel)| channel.mhz() == 5180.0);
        let home: Vec<_> = home.map(|&(start, _)| start).collect();
        let away = home
            .array_windows()
            .map(|&[left, back]| back - (left + WINDOW))
            .max()
            .unwrap();
        assert!(
            (Duration::from_millis(20)..=Duration::from_millis(25)).contains(&away),
            "{away:?} at {retune_ms} ms"
        );
    }
}

#[test]
fn an_idle_access_point_is_never_taken_for_clear() {
    for (seed, retune_ms) in [(1, 5), (2, 5), (3, 1), (4, 9), (5, 100)] {
        let tables = [
            format!("retune_ms = {retune_ms}\n"),
            emitter(5200, "wifi", "load = 0; snr_db = 12"),
            emitter(5220, "lte", ""),
            emitter(5180, "lte", "start_s = 0.2"),
        ];
        let mut rehearsal = play(scenario(&tables), seed);
        rehearsal.run_until(at(5.0));
        assert_eq!(
            classes(&rehearsal, 5200),
            [Some(Class::Wifi)],
            "seed {seed}"
        );
        assert_eq!(
            moves(&rehearsal),
            [(5240, Coexistence::None)],
            "seed {seed}"
        );
    }
}

#[test]
fn beacons_under_our_own_cell_are_noticed() {
    for (retune_ms, seconds) in [(5, 5.0), (600, 15.0)] {
        let beacons = emitter(5180, "wifi", "load = 0; start_s = 1.5");
        let rehearsal = run(&[format!("retune_ms = {retune_ms}\n"), beacons], seconds);
        assert_eq!(
            moves(&rehearsal),
            [(5200, Coexistence::None)],
            "{retune_ms} ms"
        );
    }
}

#[test]
fn blips_move_nothing() {
    let blip = |start: f64| {
        emitter(
            5180,
            "lte",
            &format!("start_s = {start}; stop_s = {}", start + 0.002),
        )
    };
    // Only some fall in a stay on the serving channel, and one of those yields at most a window or two.
    let rehearsal = run(&[1.5, 2.01, 2.52, 3.03].map(blip), 3.5);
    assert_eq!(moves(&rehearsal), []);
}

#[test]
fn a_target_that_has_just_been_taken_is_found_out_by_the_last_look() {
    let rehearsal = run(
        &[
            emitter(5180, "lte", "start_s = 2"),
            emitter(5200, "lte", "start_s = 2"),
        ],
        2.5,
    );
    assert_eq!(moves(&rehearsal), [(5220, Coexistence::None)]);
    assert!(
        rehearsal
            .notices()
            .iter()
            .any(|(_, notice)| matches!(notice, Notice::CalledOff(_)))
    );
}

#[test]
fn a_stale_channel_is_never_a_target() {
    let tables = [
        emitter(5220, "lte", ""),
        emitter(5240, "wifi", ""),
        emitter(5180, "radar", "start_s = 7"),
    ];
    let spy = Spy {
        deaf: Some((at(2.0), Frequency::from_mhz(5200))),
        ..Spy::new(&tables)
    };
    let mut rehearsal = connect(Config::default(), spy);
    rehearsal.run_until(at(8.0));
    assert_eq!(classes(&rehearsal, 5200), [Some(Class::Clear), None]);
    assert_eq!(moves(&rehearsal), [(5240, Coexistence::Wifi)]);
    assert_eq!(
        faults(&rehearsal).len(),
        1,
        "the deaf channel is reported once"
    );
}

#[test]
fn a_cell_that_is_taken_for_a_stranger_does_not_bounce_for_ever() {
    let config = Config {
        policy: policy(r#"{"allowed_channels_mhz": [5180, 5200]}"#),
        ..Config::default()
    };
    let mut rehearsal = connect(
        config,
        Spy {
            misconfigured: true,
            ..Spy::new(&[])
        },
    );
    rehearsal.run_until(at(12.0));
    // Unchecked, it would move about twice a second.
    assert!(
        (2..=6).contains(&moves(&rehearsal).len()),
        "{:?}",
        moves(&rehearsal)
    );
    assert!(
        rehearsal
            .notices()
            .iter()
            .any(|(_, notice)| notice.to_string().contains("check the PCI"))
    );
}

#[test]
fn no_pdu_is_larger_than_8000_bytes() {
    let largest = Rc::new(RefCell::new(0));
    let mut rehearsal = play(scenario(&[]), 0);
    let seen = largest.clone();
    rehearsal.tap(move |_, _, pdu| {
        seen.replace_with(|largest| pdu.len().max(*largest));
        true
    });
    rehearsal.run_until(at(0.2));
    assert!((7000..=8000).contains(&*largest.borrow()), "{largest:?}");
}

#[test]
fn csi_fills_one_bounded_memory_for_each_carrier() {
    let config = Config {
        charting: ChartingConfig {
            capacity: 20,
            ..Default::default()
        },
        ..Config::default()
    };
    let mut rehearsal = connect(config, Spy::new(&[emitter(5180, "wifi", "start_s = 1.5")]));
    rehearsal.run_until(at(3.0));
    let memories: Vec<_> = rehearsal
        .memories()
        .iter()
        .map(|(_, carrier, memory)| (carrier.mhz(), memory.len()))
        .collect();
    assert_eq!(memories, [(5180.0, 20), (5200.0, 20)]);
}
