//! The generator, and the draws that every waveform needs.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};
use std::ops::Range;

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::radio::{Db, Iq};

/// The source of all chance. Make one with [`rand::SeedableRng::seed_from_u64`].
pub type Rng = rand_pcg::Pcg64Mcg;

/// White Gaussian noise of unit power.
pub fn noise(len: usize, rng: &mut Rng) -> Vec<Iq> {
    (0..len).map(|_| rng.gaussian()).collect()
}

pub(super) trait Draw: RngExt + Sized {
    /// True with probability `p`, which may lie outside 0 to 1.
    fn chance(&mut self, p: f32) -> bool {
        self.random::<f32>() < p
    }

    /// One of `options`. Repeat an option to make it likelier.
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random_range(0..options.len())]
    }

    /// Uniform in the logarithm, for a quantity that spans decades.
    fn log_uniform(&mut self, range: Range<f64>) -> f64 {
        self.random_range(range.start.ln()..range.end.ln()).exp()
    }

    /// Uniform from `-limit` to `limit`.
    fn within(&mut self, limit: f64) -> f64 {
        limit * self.random_range(-1.0..1.0)
    }

    fn db(&mut self, range: Range<f32>) -> Db {
        Db(self.random_range(range))
    }

    /// Unit magnitude at any phase.
    fn phasor(&mut self) -> Iq {
        Iq::cis(self.random_range(0.0..TAU))
    }

    /// Complex Gaussian of unit power.
    fn gaussian(&mut self) -> Iq {
        Iq::new(self.sample(StandardNormal), self.sample(StandardNormal)) * FRAC_1_SQRT_2
    }

    /// A share of capacity, with idle and saturated as likely as they are on the air.
    fn load(&mut self) -> f32 {
        let share: f32 = self.random();
        self.pick(&[0.0, share * share, share, 1.0])
    }
}

impl Draw for Rng {}
