//! The learner, as a trainer drives it.

use charm::nn::conv::{Architecture, BatchError, Example, Learner, Normalisation, StateError};
use charm::radio::Iq;
use charm::synth::Rng;
use rand::{RngExt, SeedableRng};
use rayon::ThreadPoolBuilder;

use crate::task::{Batch, learner, train};

/// The shortest window that the paper's networks take, which keeps these tests quick.
const LEN: usize = 2000;

#[test]
fn both_networks_learn_a_small_task_from_any_seed() {
    let unseen = Batch::random(90, LEN, &mut Rng::seed_from_u64(u64::MAX));
    let unseen = unseen.examples();
    for architecture in [Architecture::Cnn, Architecture::ResNet] {
        for seed in 0..3 {
            let mut learner = learner(architecture, LEN, seed);
            let before = learner.evaluate(&unseen).unwrap().loss;
            train(&mut learner, 0..100);
            let after = learner.evaluate(&unseen).unwrap();
            let rows = after.probabilities.rows().into_iter().zip(&unseen);
            let right = rows
                .filter(|(row, example)| row[example.label] > 0.5)
                .count();
            assert!(
                right >= 85 && after.loss < before / 3.0,
                "{architecture:?} {seed}: {right} right, loss from {before} to {}",
                after.loss
            );
        }
    }
}

#[test]
fn neither_threads_nor_a_restart_change_a_bit() {
    let run = |threads, restart: bool| {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap().install(|| {
            let mut learner = learner(Architecture::ResNet, LEN, 1);
            train(&mut learner, 0..3);
            if restart {
                learner = Learner::restore(&learner.save()).unwrap();
            }
            train(&mut learner, 3..6);
            learner.save()
        })
    };
    let plain = run(1, false);
    assert!(plain == run(4, false) && plain == run(2, true));
    assert!(plain != learner(Architecture::ResNet, LEN, 1).save());
}

#[test]
fn a_bad_batch_is_named_and_changes_nothing() {
    let mut learner = learner(Architecture::Cnn, LEN, 1);
    let (before, mut broken) = (learner.save(), vec![Iq::ONE; LEN]);
    let sound = broken.clone();
    broken[7].im = f32::NAN;
    let example = |window, label| Example { window, label };
    for (batch, error) in [
        (vec![], BatchError::Empty),
        (vec![example(&sound[..], 3)], BatchError::Label(0)),
        (vec![example(&sound[1..], 0)], BatchError::Window(0)),
        (
            vec![example(&sound, 0), example(&broken, 0)],
            BatchError::Window(1),
        ),
    ] {
        assert_eq!(learner.evaluate(&batch).unwrap_err(), error);
        assert_eq!(learner.step(&batch, 1e-3), Err(error));
    }
    assert!(learner.save() == before);
}

#[test]
fn no_network_is_built_from_windows_that_do_not_fit() {
    let (window, rng) = (vec![Iq::ONE; LEN + 1], &mut Rng::seed_from_u64(1));
    for windows in [&[][..], &[&window[2..]], &[&window[..], &window[1..]]] {
        assert!(
            Architecture::Cnn
                .build(3, Normalisation::Rms, windows, rng)
                .is_none()
        );
    }
}

#[test]
fn damaged_or_newer_state_is_refused() {
    let (whole, rng) = (
        learner(Architecture::Cnn, LEN, 1).save(),
        &mut Rng::seed_from_u64(1),
    );
    for _ in 0..300 {
        let cut = Learner::restore(&whole[..rng.random_range(0..whole.len())]);
        assert!(matches!(cut, Err(StateError::Damaged)));
    }
    let mut newer = whole;
    newer[1] = 2;
    assert!(matches!(
        Learner::restore(&newer),
        Err(StateError::Version(2))
    ));
}
