//! The core memory, against SimS done by brute force in double precision.

use std::f64::consts::TAU;

use charm::charting::{CoreMemory, Memories, Offer, Rejected};
use charm::radio::{Csi, CsiShape, Frequency, Iq, Time, UeId};
use charm::synth::{Rng, noise};
use num_complex::Complex64;
use rand::RngExt;

use crate::measure::seeded;

const SHAPE: CsiShape = CsiShape {
    aps: 2,
    antennas: 2,
    subcarriers: 24,
};

fn random_csi(shape: CsiShape, rng: &mut Rng) -> Csi {
    Csi {
        ue: UeId(1),
        time: Time::ZERO,
        carrier: Frequency::from_mhz(5180),
        shape,
        coefficients: noise(shape.coefficients(), rng),
    }
}

/// A UE that moves at an uneven pace.
fn walk(seed: u64) -> impl Iterator<Item = Csi> {
    let mut rng = seeded(seed);
    let mut csi = random_csi(SHAPE, &mut rng);
    std::iter::repeat_with(move || {
        let pace: f32 = rng.random_range(0.1..0.7);
        for (h, step) in csi
            .coefficients
            .iter_mut()
            .zip(noise(SHAPE.coefficients(), &mut rng))
        {
            *h = *h * (1.0 - pace * pace).sqrt() + step * pace;
        }
        csi.clone()
    })
}

fn taps(csi: &Csi) -> Vec<Complex64> {
    let tap = |antenna: &[Iq], delay: i32| {
        let term = |(k, h): (i32, &Iq)| {
            Complex64::new(h.re.into(), h.im.into())
                * Complex64::cis(TAU * f64::from(k * delay) / 24.0)
        };
        (0..).zip(antenna).map(term).sum::<Complex64>() / 24.0
    };
    csi.coefficients
        .chunks(24)
        .flat_map(|antenna| (-5..=7).map(move |delay| tap(antenna, delay)))
        .collect()
}

fn feature(csi: &Csi) -> Vec<f64> {
    let taps = taps(csi);
    let norm = taps.iter().map(|tap| tap.norm_sqr()).sum::<f64>().sqrt();
    taps.iter().map(|tap| tap.norm() / norm).collect()
}

fn similarity(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn a_sample_is_its_delay_taps_and_their_magnitudes_at_any_scale() {
    for scale in [1e-30, 1.0, 1e30] {
        let mut csi = random_csi(SHAPE, &mut seeded(1));
        csi.coefficients.iter_mut().for_each(|h| *h *= scale);
        let mut memory = CoreMemory::new(1, 0);
        memory.offer(&csi).unwrap();
        let sample = memory.samples().next().unwrap();
        assert_eq!((sample.taps.len(), sample.feature.len()), (52, 52));
        for (kept, exact) in sample.taps.iter().zip(taps(&csi)) {
            assert!(
                (Complex64::new(kept.re.into(), kept.im.into()) - exact).norm()
                    < 1e-5 * f64::from(scale)
            );
        }
        assert!(
            sample
                .feature
                .iter()
                .zip(feature(&csi))
                .all(|(&kept, exact)| (f64::from(kept) - exact).abs() < 1e-6)
        );
    }
}

#[test]
fn every_decision_is_that_of_brute_force() {
    let (mut evictions, mut of_the_first) = (0, 0);
    for (seed, capacity) in (0..).zip([2, 3, 10, 25, 40, 40]) {
        let mut memory = CoreMemory::new(capacity, seed);
        let mut stored: Vec<Vec<f64>> = Vec::new();
        for csi in walk(seed).take(1000) {
            let (new, offer) = (feature(&csi), memory.offer(&csi).unwrap());
            if stored.len() < capacity {
                assert_eq!(offer, Offer::Stored);
                stored.push(new);
                continue;
            }
            let pairs = (0..capacity).flat_map(|j| (0..j).map(move |i| (i, j)));
            let scored = pairs.map(|(i, j)| (similarity(&stored[i], &stored[j]), i, j));
            let (limit, i, j) = scored.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
            if stored.iter().any(|old| similarity(old, &new) >= limit) {
                assert_eq!(offer, Offer::Discarded);
                continue;
            }
            assert_eq!(offer, Offer::Replaced);
            let is_new = |feature: &[f32]| {
                feature
                    .iter()
                    .zip(&new)
                    .all(|(&a, b)| (f64::from(a) - b).abs() < 1e-6)
            };
            let slot = memory
                .samples()
                .position(|sample| is_new(&sample.feature))
                .unwrap();
            assert!(slot == i || slot == j);
            stored[slot] = new;
            evictions += 1;
            of_the_first += usize::from(slot == i);
        }
    }
    assert!(evictions > 300, "{evictions}");
    assert!((0.42..0.58).contains(&(of_the_first as f32 / evictions as f32)));
}

#[test]
fn copies_from_a_ue_at_rest_give_way_when_it_moves() {
    let mut memory = CoreMemory::new(50, 0);
    let rest = random_csi(SHAPE, &mut seeded(9));
    for count in 0..60 {
        assert_eq!(memory.offer(&rest).unwrap() == Offer::Stored, count < 50);
    }
    let copy = memory.samples().next().unwrap().clone();
    for csi in walk(1).take(49) {
        assert_eq!(memory.offer(&csi), Ok(Offer::Replaced));
    }
    assert_eq!(
        memory.samples().filter(|sample| **sample == copy).count(),
        1
    );
}

#[test]
fn size_is_flat_over_a_long_stream_and_linear_in_capacity() {
    let size = |capacity, samples| {
        let mut memory = CoreMemory::new(capacity, 0);
        for csi in walk(1).take(samples) {
            memory.offer(&csi).unwrap();
        }
        assert_eq!(memory.len(), capacity);
        memory.bytes()
    };
    assert_eq!(size(100, 100), size(100, 50_000));
    assert_eq!(size(200, 200) - size(100, 100), size(100, 100) - size(0, 5));
    assert!(size(1, 5) > 52 * 12);
}

#[test]
fn a_bad_sample_is_rejected_and_sets_no_shape() {
    let rng = &mut seeded(1);
    let good = random_csi(SHAPE, rng);
    let with = |coefficients| Csi {
        coefficients,
        ..good.clone()
    };
    let mut memory = CoreMemory::new(5, 0);
    for poison in [f32::NAN, f32::INFINITY] {
        for place in 0..96 {
            let mut csi = good.clone();
            csi.coefficients[place].im = poison;
            assert_eq!(memory.offer(&csi), Err(Rejected::NotFinite));
        }
    }
    assert_eq!(memory.offer(&with(vec![Iq::ZERO; 96])), Err(Rejected::Zero));
    assert!(matches!(
        memory.offer(&with(noise(95, rng))),
        Err(Rejected::Length { .. })
    ));
    let narrow = random_csi(
        CsiShape {
            subcarriers: 12,
            ..SHAPE
        },
        rng,
    );
    assert_eq!(memory.offer(&narrow), Err(Rejected::Subcarriers(12)));
    assert!(memory.is_empty());

    assert_eq!(
        memory.offer(&random_csi(CsiShape { aps: 1, ..SHAPE }, rng)),
        Ok(Offer::Stored)
    );
    let message = memory.offer(&good).unwrap_err().to_string();
    assert!(
        message.contains("holds samples of 1 APs x 2 antennas"),
        "{message}"
    );
}

#[test]
fn past_the_limit_a_new_memory_is_refused_and_the_others_go_on() {
    let limit = 150_000;
    let mut memories = Memories::new(100, limit);
    for csi in walk(1).take(300) {
        let moved = Csi {
            carrier: Frequency::from_mhz(5200),
            ..csi.clone()
        };
        memories.offer("a", &csi).unwrap();
        memories.offer("a", &moved).unwrap();
        assert!(matches!(
            memories.offer("b", &csi),
            Err(Rejected::NoRoom { .. })
        ));
    }
    let held: Vec<_> = memories
        .iter()
        .map(|(&key, carrier, memory)| (key, carrier.mhz(), memory.len()))
        .collect();
    assert_eq!(held, [("a", 5180.0, 100), ("a", 5200.0, 100)]);
    assert!(
        memories
            .iter()
            .map(|(.., memory)| memory.bytes())
            .sum::<usize>()
            <= limit
    );
}
