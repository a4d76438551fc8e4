//! What the classifier promises of any window, and what it calls each kind of emitter.

use charm::radio::{Class, Iq, Pci, Technology, WINDOW_LEN};
use charm::spectrum::Extractor;
use charm::synth::{self, Kind, Rng};
use charm::trainer::Scene;
use rand::{RngExt, SeedableRng};

use crate::air::{OURS, busy_window, cell, classifier, hear, window_of};

#[test]
fn each_kind_of_emitter_gets_its_class() {
    let (mut classifier, rng) = (classifier(), &mut Rng::seed_from_u64(1));
    for kind in Kind::ALL {
        let signal = synth::looped(kind, 0.9, rng);
        let mut call =
            || classifier.classify(&hear(&[(busy_window(&signal, rng), 25.0)], rng), None);
        let classes: Vec<Class> = (0..20).map(|_| call().class).collect();
        let right = classes.iter().filter(|&&class| class == kind.class());
        assert!(right.count() >= 18, "{kind}: {classes:?}");
    }
}

#[test]
fn a_verdict_depends_neither_on_gain_nor_on_earlier_windows() {
    let (mut used, rng) = (classifier(), &mut Rng::seed_from_u64(2));
    for _ in 0..20 {
        let Scene { samples, own, .. } = Scene::random(rng);
        let verdict = used.classify(&samples, own);
        assert_eq!(verdict, classifier().classify(&samples, own));
        for gain in [1e-25, 0.1, 10.0, 1e25] {
            let scaled: Vec<Iq> = samples.iter().map(|x| x * gain).collect();
            let other = used.classify(&scaled, own);
            assert_eq!(other.class, verdict.class);
            assert!((other.confidence - verdict.confidence).abs() < 0.02);
        }
    }
}

#[test]
fn silence_is_clear_and_what_is_no_window_is_unknown() {
    let mut classifier = classifier();
    for own in [None, OURS] {
        for level in [0.0, 1e-42, 0.25, f32::MAX] {
            let steady = [Iq::new(level, -level); WINDOW_LEN];
            assert_eq!(
                classifier.classify(&steady, own).class,
                Class::Clear,
                "{level}"
            );
        }
        let with = |sample: f32| [&[Iq::ONE; WINDOW_LEN - 1][..], &[Iq::new(0.0, sample)]].concat();
        let too_long = vec![Iq::ONE; WINDOW_LEN + 1];
        for samples in [
            with(f32::NAN),
            with(f32::NEG_INFINITY),
            Vec::new(),
            too_long,
        ] {
            let verdict = classifier.classify(&samples, own);
            assert!(verdict.class == Class::Unknown && verdict.abstained);
        }
    }
}

#[test]
fn odd_windows_have_finite_features() {
    let (mut extractor, rng) = (Extractor::default(), &mut Rng::seed_from_u64(3));
    let mut described = 0;
    for round in 0..600 {
        // Any stretch of a cell, of a short pattern or of a tone, with nothing at all around it.
        let period = rng.random_range(1..40);
        let mut samples = match round % 3 {
            0 => window_of(&cell(Pci(1), rng.random()), rng),
            1 => synth::noise(period, rng).repeat(WINDOW_LEN)[..WINDOW_LEN].to_vec(),
            _ => (0..WINDOW_LEN)
                .map(|n| Iq::cis(n as f32 / period as f32))
                .collect(),
        };
        let len = (WINDOW_LEN >> rng.random_range(0..15)).max(1);
        samples[len..].fill(Iq::ZERO);
        samples.rotate_right(rng.random_range(0..WINDOW_LEN) * (round % 2));
        let own = [OURS, OURS, None, Some(Technology::Lte(Pci(u16::MAX)))][round / 6 % 4];
        if let Ok(features) = extractor.extract(&samples, own) {
            assert!(
                features.iter().all(|x| x.is_finite()),
                "{round}: {features:?}"
            );
            described += 1;
        }
    }
    assert!(described > 500, "{described}");
}
