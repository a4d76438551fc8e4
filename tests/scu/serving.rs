//! The serving channel: our own cell must raise no alarm, and must hide nobody.

use std::time::Duration;

use charm::radio::{Class, Iq, Pci, Verdict, WINDOW_LEN};
use charm::spectrum::Classifier;
use charm::synth::{self, Kind, Rng, lte, wifi};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::air::{OURS, PCI, busy_window, cell, classifier, hear, window_of};

/// Shares of windows.
#[derive(Debug)]
struct Rates {
    busy: f32,
    /// Busy with a confidence of 0.9 or more, which is what moves a cell.
    surely_busy: f32,
    named: f32,
}

fn rates(
    count: u64,
    class: Class,
    trial: impl Fn(&mut Classifier, &mut Rng) -> Verdict + Sync,
) -> Rates {
    let seeds = (0..count as usize).into_par_iter().with_min_len(50);
    let run = |classifier: &mut _, seed| trial(classifier, &mut Rng::seed_from_u64(seed as u64));
    let verdicts: Vec<Verdict> = seeds.map_init(classifier, run).collect();
    let share = |holds: &dyn Fn(&&Verdict) -> bool| {
        verdicts.iter().filter(holds).count() as f32 / count as f32
    };
    Rates {
        busy: share(&|verdict| verdict.class != Class::Clear),
        surely_busy: share(&|verdict| verdict.class != Class::Clear && verdict.confidence >= 0.9),
        named: share(&|verdict| verdict.class == class),
    }
}

/// Our cell at any width and load, at times with almost blank subframes.
fn ours_alone(classifier: &mut Classifier, rng: &mut Rng) -> Verdict {
    let bandwidth = *[
        lte::Bandwidth::WIDEST,
        *lte::Bandwidth::ALL.choose(rng).unwrap(),
    ]
    .choose(rng)
    .unwrap();
    let mut cell = lte::Downlink::new(PCI, bandwidth.width()).unwrap();
    cell.load = rng.random_range(-0.3..1.3f32).clamp(0.0, 1.0);
    if rng.random_bool(0.2) {
        cell.blank = rng.random();
    }
    let (samples, snr) = (window_of(&cell, rng), rng.random_range(10.0..40.0));
    classifier.classify(&hear(&[(&samples, snr)], rng), OURS)
}

fn noise_alone(classifier: &mut Classifier, rng: &mut Rng) -> Verdict {
    let own = OURS.filter(|_| rng.random());
    classifier.classify(&hear(&[], rng), own)
}

/// All but the tone, which is taken for a spur unless it is 18 dB over the noise.
const OTHERS: [Kind; 5] = [Kind::Ble, Kind::Zigbee, Kind::Radar, Kind::Fm, Kind::Ofdm];

/// Each kind of neighbour: its name, its class, and stretches of it.
fn neighbours() -> Vec<(&'static str, Class, Vec<Vec<Iq>>)> {
    let rng = &mut Rng::seed_from_u64(1);
    let beacon = Duration::from_micros(180);
    let idle = wifi::Network {
        beacon,
        ..wifi::Network::typical()
    };
    let beacon = idle.generate(Duration::from_micros(101_400), 2 * WINDOW_LEN, rng);
    let mut loops = |kinds: &[Kind], load| {
        kinds
            .iter()
            .map(|&kind| synth::looped(kind, load, rng))
            .collect()
    };
    vec![
        ("Wi-Fi, half load", Class::Wifi, loops(&[Kind::Wifi], 0.5)),
        ("one 200 µs beacon", Class::Wifi, vec![beacon]),
        ("LTE, idle", Class::Lte, loops(&[Kind::Lte; 3], 0.0)),
        ("LTE, full", Class::Lte, loops(&[Kind::Lte; 3], 1.0)),
        ("NR, half load", Class::Nr, loops(&[Kind::Nr], 0.5)),
        ("other kinds", Class::Unknown, loops(&OTHERS, 0.95)),
    ]
}

/// A neighbour `over` dB above our 20 MHz cell, which has this load and SNR.
fn under_ours(
    count: u64,
    (class, signals): (Class, &[Vec<Iq>]),
    load: f32,
    [snr, over]: [f32; 2],
) -> Rates {
    rates(count, class, |classifier, rng| {
        let ours = window_of(&cell(PCI, load), rng);
        let theirs = busy_window(signals.choose(rng).unwrap(), rng);
        classifier.classify(&hear(&[(&ours, snr), (theirs, snr + over)], rng), OURS)
    })
}

#[test]
fn our_cell_and_noise_are_clear() {
    for trial in [ours_alone, noise_alone] {
        let rates = rates(600, Class::Clear, trial);
        assert!(
            rates.surely_busy == 0.0 && rates.busy < 1.0 / 300.0,
            "{rates:?}"
        );
    }
}

#[test]
fn a_neighbour_as_loud_as_we_are_is_named_and_one_10_db_down_is_heard() {
    for (name, class, signals) in neighbours() {
        for load in [0.0, 1.0] {
            let [equal, below] =
                [0.0, -10.0].map(|over| under_ours(40, (class, &signals), load, [25.0, over]));
            assert!(
                equal.busy > 0.95 && equal.named > 0.8,
                "{name}, load {load}: {equal:?}"
            );
            assert!(below.busy > 0.85, "{name}, load {load}: {below:?}");
        }
    }
}

#[test]
fn a_cell_in_step_with_ours_is_not_taken_for_ours() {
    // Pilots beside ours, pilots on ours, and our own identity three subframes on.
    for (pci, lead) in [(Pci(2), 0), (Pci(7), 0), (PCI, 3)] {
        for (our_load, their_load) in [(0.0, 0.0), (0.0, 1.0), (1.0, 0.0), (1.0, 1.0)] {
            let rates = rates(20, Class::Lte, |classifier, rng| {
                let start = Duration::from_micros(rng.random_range(0..10_000));
                let ours = cell(PCI, our_load).generate(start, WINDOW_LEN, rng);
                let start = start + Duration::from_millis(lead);
                let theirs = cell(pci, their_load).generate(start, WINDOW_LEN, rng);
                classifier.classify(&hear(&[(&ours, 25.0), (&theirs, 25.0)], rng), OURS)
            });
            let case = format!("{pci:?}, loads {our_load} and {their_load}");
            assert!(rates.busy == 1.0 && rates.named >= 0.9, "{case}: {rates:?}");
        }
    }
}

/// The figures of `docs/classifier.md`; run it with `--nocapture`.
#[test]
#[ignore = "needs three minutes of processor time"]
fn false_alarms_are_rare_and_neighbours_are_heard_far_down() {
    let alone = [ours_alone, noise_alone].map(|trial| rates(30_000, Class::Clear, trial));
    println!("our cell alone, and noise alone: {alone:#?}");
    println!("% surely busy / named, with our cell idle and full, at 0, -10, -20 and -40 dB");
    let mut at_equal_power = Vec::new();
    for (name, class, signals) in neighbours() {
        print!("| {name} |");
        for levels in [[25.0, 0.0], [25.0, -10.0], [35.0, -20.0], [45.0, -40.0]] {
            let both = [0.0, 1.0].map(|load| under_ours(300, (class, &signals), load, levels));
            let [idle, full] = both
                .each_ref()
                .map(|r| format!("{:.0}/{:.0}", 100.0 * r.surely_busy, 100.0 * r.named));
            print!(" {idle}, {full} |");
            at_equal_power.extend(both.into_iter().filter(|_| levels[1] == 0.0));
        }
        println!();
    }
    assert!(
        alone
            .iter()
            .all(|r| r.surely_busy < 1e-4 && r.busy < 1.0 / 300.0)
    );
    assert!(
        at_equal_power
            .iter()
            .all(|r| r.busy > 0.97 && r.named >= 0.9)
    );
}
