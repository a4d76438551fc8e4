//! LTE, against the standard's layout and against other makers' transmitters.

use std::time::Duration;

use charm::radio::lte::{crs, crs_shift, pss, sss};
use charm::radio::{Db, Frequency, Iq, Pci};
use charm::synth::lte::{Bandwidth, Downlink, Duplex, Uplink};

use crate::measure::{body_ts, db, demodulate, likeness, power, recording, seeded};

fn cell(pci: u16, mhz: u32) -> Downlink {
    Downlink::new(Pci(pci), Frequency::from_mhz(mhz)).unwrap()
}

fn frame(cell: &Downlink) -> Vec<Iq> {
    cell.generate(Duration::ZERO, 200_000, &mut seeded(1))
}

/// The middle `width` downlink subcarriers of one symbol.
fn row(samples: &[Iq], symbol: usize, width: i32) -> Vec<Iq> {
    let subcarriers = (-width / 2..=width / 2).filter(|&k| k != 0).map(f64::from);
    demodulate(samples, body_ts(symbol), subcarriers)
}

fn every_sixth(row: &[Iq], first: usize) -> Vec<Iq> {
    row.iter().skip(first).step_by(6).copied().collect()
}

#[test]
fn only_real_bandwidths_and_identities_make_a_cell() {
    assert!(Downlink::new(Pci(503), Frequency::from_hz(1_400_000)).is_some());
    assert!(Downlink::new(Pci(504), Frequency::from_mhz(20)).is_none());
    assert!(Downlink::new(Pci(1), Frequency::from_mhz(7)).is_none());
}

#[test]
fn power_follows_the_resource_elements_in_use() {
    let level = |mhz, load| {
        power(&frame(&Downlink {
            load,
            ..cell(1, mhz)
        }))
    };
    assert!((level(20, 1.0) - 1.0).abs() < 0.02);
    assert!((level(10, 1.0) - 0.5).abs() < 0.01);
    assert!((0.05..0.06).contains(&level(20, 0.0)));
}

#[test]
fn each_port_sends_its_pilots_with_exact_phase_under_load() {
    let ports = vec![
        Iq::ONE,
        Iq::new(0.0, 0.7),
        Iq::new(-0.5, 0.0),
        Iq::new(0.6, -0.6),
    ];
    let samples = frame(&Downlink {
        ports: ports.clone(),
        load: 1.0,
        ..cell(317, 20)
    });
    for (port, slot, symbol) in [(0, 0, 0), (0, 13, 4), (1, 19, 4), (2, 1, 1), (3, 6, 1)] {
        let heard = every_sixth(
            &row(&samples, 7 * slot + symbol, 1200),
            crs_shift(Pci(317), port, slot, symbol),
        );
        let agreement = likeness(&heard, &crs(Pci(317), slot, symbol)[10..210]);
        assert!(
            (agreement - ports[port] / ports[port].norm()).norm() < 2e-3,
            "port {port}: {agreement}"
        );
    }
}

#[test]
fn a_window_is_the_same_stretch_of_the_frame() {
    // Subframes 2 and 3 of an idle cell hold nothing random but the PCFICH.
    let idle = cell(7, 20);
    let window = idle.generate(Duration::from_nanos(12_123_450), 15_000, &mut seeded(2));
    assert!(likeness(&window, &frame(&idle)[42_469..][..15_000]).re > 0.9999);
}

#[test]
fn coexistence_clears_subframes_and_resource_blocks() {
    let mut shared = Downlink {
        load: 1.0,
        prbs: 50..100,
        ..cell(1, 20)
    };
    shared.blank[3] = true;
    let samples = frame(&shared);
    let open = row(&samples, 2 * 14 + 5, 1200);
    assert!(db(power(&open[..595]) / power(&open[600..])) < -40.0);
    assert!(power(&row(&samples, 3 * 14 + 5, 1200)) < 1e-12);
    assert!(power(&row(&samples, 3 * 14 + 4, 1200)) > 1e-4);
}

#[test]
fn tdd_is_silent_in_uplink_subframes_and_moves_its_synchronisation() {
    let duplex = Duplex::Tdd {
        configuration: 2,
        special_symbols: 10,
    };
    let samples = frame(&Downlink {
        duplex,
        load: 1.0,
        ..cell(253, 20)
    });
    let on: Vec<bool> = samples
        .chunks(20_000)
        .map(|subframe| power(subframe) > 0.0)
        .collect();
    assert_eq!(
        on,
        "DSUDDDSUDD"
            .chars()
            .map(|use_| use_ != 'U')
            .collect::<Vec<_>>()
    );
    assert!(likeness(&row(&samples, 13, 62), &sss(Pci(253), 0)).re > 0.999);
    assert!(likeness(&row(&samples, 14 + 2, 62), &pss(Pci(253))).re > 0.999);
}

#[test]
fn the_extended_prefix_repeats_a_fifth_of_the_signal() {
    let mut multicast = Downlink {
        load: 1.0,
        ..cell(1, 3)
    };
    let repeated = |cell: &Downlink| {
        let subframe = &frame(cell)[23_400..40_000];
        likeness(&subframe[1333..], &subframe[..subframe.len() - 1333]).re
    };
    assert!(repeated(&multicast) < 0.11);
    assert!(
        repeated(&Downlink {
            extended_prefix: true,
            ..multicast.clone()
        }) > 0.16
    );
    multicast.mbsfn[1] = true;
    assert!(repeated(&multicast) > 0.16);
}

/// The spread of magnitudes across each uplink symbol of a subframe: near zero in a pilot symbol.
fn unevenness(samples: &[Iq], width: i32) -> Vec<f32> {
    let spread = |symbol| {
        let row = demodulate(
            samples,
            body_ts(symbol),
            (-width / 2..width / 2).map(|k| f64::from(k) + 0.5),
        );
        let mean = row.iter().map(|x| x.norm()).sum::<f32>() / row.len() as f32;
        1.0 - mean * mean / power(&row)
    };
    (0..14).map(spread).collect()
}

fn assert_pilots_in_symbols_3_and_10(samples: &[Iq]) {
    let even = unevenness(samples, 120)
        .into_iter()
        .map(|spread| spread < 0.01);
    assert!(even.eq((0..14).map(|symbol| symbol % 7 == 3)));
}

#[test]
fn the_uplink_has_flat_pilots_half_a_subcarrier_off() {
    let uplink = Uplink {
        bandwidth: Bandwidth::ALL[3],
        duplex: Duplex::Fdd,
        sidelink: false,
        load: 1.0,
        burstiness: 0.0,
        power_spread: Db(0.0),
        control_prbs: 0,
        sounding: false,
        taper: Duration::ZERO,
    };
    assert_pilots_in_symbols_3_and_10(&uplink.generate(Duration::ZERO, 20_000, &mut seeded(3)));
}

#[test]
#[ignore = "needs the shared recordings"]
fn recorded_uplink_of_a_signal_generator_has_them_too() {
    assert_pilots_in_symbols_3_and_10(&recording("lte_ni_ul_10"));
}

#[test]
#[ignore = "needs the shared recordings"]
fn recorded_cells_have_our_pilots_and_synchronisation() {
    for (name, pci, mhz, width) in [
        ("cell_100prb_pci101_idle", 101, 20, 1200),
        ("cell_100prb_pci317_loaded", 317, 20, 1200),
        ("cell_50prb_pci7_partial", 7, 10, 600),
        ("lte_ni_tm11_20", 1, 20, 1200),
    ] {
        let (real, ours) = (recording(name), frame(&cell(pci, mhz)));
        for symbol in [5, 6, 75, 76] {
            let agreement = likeness(&row(&real, symbol, 62), &row(&ours, symbol, 62));
            assert!(
                agreement.norm() > 0.999,
                "{name}, symbol {symbol}: {agreement}"
            );
        }
        for (slot, symbol) in [(0, 4), (7, 0), (11, 4)] {
            let shift = crs_shift(Pci(pci), 0, slot, symbol);
            let [real, ours] =
                [&real, &ours].map(|x| every_sixth(&row(x, 7 * slot + symbol, width), shift));
            let agreement = likeness(&real, &ours);
            assert!(agreement.norm() > 0.999, "{name}, slot {slot}: {agreement}");
        }
    }
}

#[test]
#[ignore = "needs the shared recordings"]
fn recorded_idle_srsenb_uses_the_same_resource_elements() {
    let (real, ours) = (recording("cell_100prb_pci101_idle"), frame(&cell(101, 20)));
    let used = |samples: &[Iq], symbol| {
        let pilot = power(&row(samples, 4, 1200)) * 6.0;
        row(samples, symbol, 1200)
            .iter()
            .map(|x| x.norm_sqr() > pilot / 10.0)
            .collect::<Vec<_>>()
    };
    for symbol in 0..28 {
        assert!(
            used(&real, symbol) == used(&ours, symbol),
            "symbol {symbol}"
        );
    }
}
