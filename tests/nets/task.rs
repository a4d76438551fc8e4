//! A small task to learn: noise alone, with a tone, or with bursts, at any gain.

use charm::nn::conv::{Architecture, Example, Learner, Normalisation};
use charm::radio::{Db, Iq};
use charm::synth::{self, Rng};
use rand::{RngExt, SeedableRng};

/// Windows, and their labels in turn.
pub struct Batch(pub Vec<Vec<Iq>>);

impl Batch {
    pub fn random(count: usize, len: usize, rng: &mut Rng) -> Self {
        Self(
            (0..count)
                .map(|index| window(index % 3, len, rng))
                .collect(),
        )
    }

    pub fn examples(&self) -> Vec<Example<'_>> {
        let labelled = self.0.iter().zip((0..3).cycle());
        labelled
            .map(|(window, label)| Example { window, label })
            .collect()
    }
}

fn window(label: usize, len: usize, rng: &mut Rng) -> Vec<Iq> {
    let (turn, delay) = (rng.random_range(-0.3..0.3), rng.random_range(0..500));
    let gain = Db(rng.random_range(-80.0..-20.0)).amplitude();
    let mut window = synth::noise(len, rng);
    for (time, x) in window.iter_mut().enumerate() {
        match label {
            1 => *x += Iq::from_polar(2.0, turn * time as f32),
            2 if (time + delay) % 500 < 100 => *x *= 5.0,
            _ => {}
        }
        *x *= gain;
    }
    window
}

pub fn learner(architecture: Architecture, len: usize, seed: u64) -> Learner {
    let rng = &mut Rng::seed_from_u64(seed);
    let batch = Batch::random(6, len, rng);
    let windows: Vec<&[Iq]> = batch.0.iter().map(Vec::as_slice).collect();
    let net = architecture.build(3, Normalisation::Rms, &windows, rng);
    Learner::new(net.unwrap(), Normalisation::Rms, 0.01)
}

/// Trains on the batches with these numbers.
pub fn train(learner: &mut Learner, batches: std::ops::Range<u64>) {
    for number in batches {
        let batch = Batch::random(
            9,
            learner.net().window_len(),
            &mut Rng::seed_from_u64(number),
        );
        learner.step(&batch.examples(), 3e-3).unwrap();
    }
}
