//! What holds for every waveform, and for the simulator's loops.

use std::time::Duration;

use charm::radio::{Class, Iq};
use charm::synth::channel::Channel;
use charm::synth::other::{Bursts, Signal, Waveform};
use charm::synth::receiver::Receiver;
use charm::synth::{Hz, Kind, Rng, looped, lte, noise, normalise, nr, wifi};
use rand::RngExt;
use rustfft::FftPlanner;

use crate::measure::{db, power, seeded};

type Source = fn(Duration, usize, &mut Rng) -> Vec<Iq>;

const SOURCES: [Source; 6] = [
    |start, len, rng| lte::Downlink::random(rng).generate(start, len, rng),
    |start, len, rng| lte::Uplink::random(rng).generate(start, len, rng),
    |start, len, rng| nr::Downlink::random(rng).generate(start, len, rng),
    |start, len, rng| nr::Uplink::random(rng).generate(start, len, rng),
    |start, len, rng| wifi::Network::random(rng).generate(start, len, rng),
    |start, len, rng| Signal::random(rng).generate(start, len, rng),
];

/// A random example of a random length, and whether its transmitter was on.
fn example(source: Source, seed: u64) -> (Vec<Iq>, bool) {
    let rng = &mut seeded(seed);
    let start = Duration::from_nanos(rng.random_range(0..200_000_000));
    let len = [0, 1, 777]
        .get(seed as usize % 20)
        .map_or(20_000, |&len| len);
    let mut samples = source(start, len, rng);
    assert_eq!(samples.len(), len);
    let on = normalise(&mut samples).is_ok();
    Channel::random(rng).apply(&mut samples);
    Receiver::random(rng).apply(&mut samples, rng);
    (samples, on)
}

#[test]
fn random_examples_are_finite_often_on_and_repeatable() {
    for (index, source) in SOURCES.into_iter().enumerate() {
        let mut heard = 0;
        for seed in 0..300 {
            let (samples, on) = example(source, seed);
            assert!(
                samples.iter().all(|x| x.is_finite()),
                "source {index}, seed {seed}"
            );
            heard += usize::from(on);
        }
        assert!(heard > 100, "source {index} was on {heard} times");
        assert!(example(source, 7) == example(source, 7));
    }
}

#[test]
fn other_waveforms_have_unit_power_within_their_width() {
    let fft = FftPlanner::new().plan_fft_forward(100_000);
    for seed in 0..100 {
        let rng = &mut seeded(seed);
        let waveform = Waveform::random(rng);
        let signal = Signal {
            waveform,
            offset: Hz(0.0),
            hop: Hz(0.0),
            bursts: None,
        };
        let mut samples = signal.generate(Duration::ZERO, 100_000, rng);
        assert!(db(power(&samples)).abs() < 0.7, "{waveform:?}");
        fft.process(&mut samples);
        let edge = (waveform.width().0 / 2.0 / 200.0) as usize + 1;
        let beyond = samples.get(edge..100_000 - edge).unwrap_or_default();
        let leaked: f32 = beyond.iter().map(|bin| bin.norm_sqr() / 1e10).sum();
        assert!(leaked < 0.05, "{waveform:?} leaks {leaked}");
    }
}

#[test]
fn bursts_keep_their_rhythm_from_any_start() {
    let [on, off] = [10, 90].map(Duration::from_micros);
    let radar = Signal {
        waveform: Waveform::Radar { sweep: Hz(5e6) },
        offset: Hz(0.0),
        hop: Hz(0.0),
        bursts: Some(Bursts { on, off }),
    };
    let samples = radar.generate(Duration::from_micros(305), 5000, &mut seeded(1));
    assert!(
        samples
            .iter()
            .enumerate()
            .all(|(n, x)| (x.norm() > 0.5) == ((n + 100) % 2000 < 200))
    );
}

#[test]
fn a_rare_burst_is_scaled_by_its_own_power() {
    for gain in [1e-12, 1.0, 1e12] {
        let mut samples = noise(400_000, &mut seeded(1));
        samples[8000..9600].iter_mut().for_each(|x| *x *= 10.0);
        samples.iter_mut().for_each(|x| *x *= gain);
        normalise(&mut samples).unwrap();
        assert!((power(&samples[8000..9600]) - 1.0).abs() < 0.01);
    }
    assert!(normalise(&mut [Iq::ZERO; 100]).is_err());
    assert!(normalise(&mut []).is_err());
}

#[test]
fn loops_are_at_unit_power_and_busier_under_load() {
    for kind in Kind::ALL {
        let [idle, full] = [0.0, 1.0].map(|load| looped(kind, load, &mut seeded(1)));
        for samples in [&idle, &full] {
            let on: Vec<f32> = samples
                .chunks(80)
                .map(power)
                .filter(|&power| power > 0.05)
                .collect();
            assert!(
                db(on.iter().sum::<f32>() / on.len() as f32).abs() < 0.5,
                "{kind}"
            );
        }
        match kind {
            Kind::Fm | Kind::Tone => {
                // Across the seam the carrier turns as it does just after it.
                let turn = |from: Iq, to: Iq| to * from.conj();
                assert!(
                    (turn(full[full.len() - 1], full[0]) - turn(full[0], full[1])).norm() < 0.1,
                    "{kind}"
                );
            }
            _ => assert!(power(&full) > 2.0 * power(&idle), "{kind}"),
        }
    }
    assert_eq!(looped(Kind::Wifi, 0.5, &mut seeded(1)).len(), 2_048_000);
    assert_eq!(looped(Kind::Lte, 0.5, &mut seeded(1)).len() % 200_000, 0);
}

#[test]
fn kinds_are_read_as_people_write_them() {
    let read = |word: &str| serde_json::from_value::<Kind>(word.into());
    assert_eq!(read("Wi-Fi").unwrap().class(), Class::Wifi);
    assert_eq!(read("ZigBee").unwrap().class(), Class::Unknown);
    assert!(
        read("gsm")
            .unwrap_err()
            .to_string()
            .contains("expected one of wifi, lte")
    );
}
