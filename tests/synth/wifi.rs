//! Wi-Fi, against the standard's timing and against real radios' preambles.

use std::ops::Range;
use std::time::Duration;

use charm::radio::wifi::{long_training, short_training};
use charm::radio::{BEACON_PERIOD, Db, Iq};
use charm::synth::Hz;
use charm::synth::wifi::{Format, Network};

use crate::measure::{amplitude, likeness, power, recording, seeded};

/// A network with no offsets and hard edges, so that frames can be compared sample by sample.
fn plain(format: Format, load: f32) -> Network {
    let mut network = Network {
        load,
        taper: Duration::ZERO,
        ..Network::typical()
    };
    network.access_point.format = format;
    network.access_point.offset = Hz(0.0);
    network.stations = vec![network.access_point];
    assert_eq!(network.access_point.power, Db(0.0));
    network
}

/// The stretches between silences of at least 8 samples.
fn frames(samples: &[Iq]) -> Vec<Range<usize>> {
    let mut frames: Vec<Range<usize>> = Vec::new();
    for n in (0..samples.len()).filter(|&n| samples[n] != Iq::ZERO) {
        match frames.last_mut() {
            Some(frame) if n < frame.end + 8 => frame.end = n + 1,
            _ => frames.push(n..n + 1),
        }
    }
    frames
}

fn preamble() -> Vec<Iq> {
    plain(Format::Legacy, 0.0).generate(Duration::ZERO, 320, &mut seeded(1))
}

#[test]
fn a_frame_opens_with_the_training_fields() {
    let long = long_training();
    let expected = [&short_training().repeat(10)[..], &long[32..], &long, &long].concat();
    assert!(likeness(&preamble(), &expected).norm() > 0.9999);
    assert!((power(&preamble()) - 1.0).abs() < 0.02);
}

#[test]
fn an_idle_network_sends_one_beacon_per_period() {
    let start = BEACON_PERIOD - Duration::from_millis(1);
    let samples = plain(Format::Legacy, 0.0).generate(start, 2_100_000, &mut seeded(1));
    assert_eq!(frames(&samples), [20_000..26_800, 2_068_000..2_074_800]);
}

#[test]
fn load_is_airtime_and_answers_follow_after_sifs() {
    for (load, share) in [(0.3, 0.2..0.35), (1.0, 0.8..0.95)] {
        let samples =
            plain(Format::Legacy, load).generate(Duration::ZERO, 6_000_000, &mut seeded(2));
        assert!(share.contains(&power(&samples)), "{}", power(&samples));
        let gaps: Vec<usize> = frames(&samples)
            .windows(2)
            .map(|pair| pair[1].start - pair[0].end)
            .collect();
        assert!(gaps.iter().all(|&gap| gap >= 320));
        assert!(gaps.iter().filter(|&&gap| gap == 320).count() >= gaps.len() / 2);
    }
}

#[test]
fn each_format_has_its_symbol_length_and_its_band() {
    for (format, preamble, body, guard, highest) in [
        (Format::Legacy, 400, 64, 16, 26),
        (Format::Ht { short_guard: true }, 720, 64, 8, 28),
        (
            Format::Vht {
                short_guard: false,
                bonded: false,
            },
            800,
            64,
            16,
            28,
        ),
        (
            Format::He {
                guard: 32,
                half_band: false,
            },
            1008,
            256,
            32,
            122,
        ),
    ] {
        let samples = plain(format, 1.0).generate(Duration::ZERO, 200_000, &mut seeded(3));
        let frame = frames(&samples)
            .into_iter()
            .skip(1)
            .find(|frame| frame.len() > 5000)
            .unwrap();
        let symbols = samples[frame][preamble..].chunks_exact(body + guard);
        assert!(symbols.remainder().is_empty(), "{format:?}");
        for symbol in symbols {
            assert!(
                likeness(&symbol[..guard], &symbol[body..]).re > 0.9999,
                "{format:?}"
            );
            let used = |k: i32| {
                amplitude(&symbol[guard..], f64::from(k) * 20e6 / body as f64).norm() > 1e-3
            };
            assert_eq!(
                [-highest - 1, -highest, 0, highest, highest + 1].map(used),
                [false, true, false, true, false]
            );
        }
    }
}

#[test]
#[ignore = "needs the shared recordings"]
fn recorded_frames_of_real_radios_have_our_preamble() {
    // The radios' filters and offsets cost some likeness; data reaches about 0.3 by chance.
    let ours = &preamble()[160..];
    for (name, frames, least) in [
        ("wifi_ni_11ac_mcs7", 1, 0.95),
        ("wifi_n210_cond_11a_24", 19, 0.45),
        ("wifi_n210_cond_11a_48", 17, 0.45),
    ] {
        let real = recording(name);
        let matches: Vec<usize> = (0..real.len() - 160)
            .filter(|&n| likeness(&real[n..n + 160], ours).norm() > least)
            .collect();
        assert_eq!(
            matches.chunk_by(|a, b| b - a < 320).count(),
            frames,
            "{name}"
        );
    }
}
