//! The non-real-time trainer: draws synthetic air, learns a classifier from it, and tests that on
//! air that it has not seen.
//!
//! The model follows from the [`Recipe`] alone. Each window has a generator of its own, so it does
//! not matter which thread draws it; the descent itself, a small part of the work, is serial.

mod clutter;
mod dataset;
mod deploy;
mod emitter;
mod fit;
mod report;
mod scene;

pub use deploy::{DeployError, Destination};
pub use report::{Confusion, Report};
pub use scene::Scene;

use std::num::NonZeroU32;

use crate::radio::Class;
use crate::spectrum::Model;

/// A window whose entropy reaches this is unknown. An even split between two classes, 0.69 nats,
/// stays below it, and one between three does not.
const ABSTAIN_ENTROPY: f32 = 0.9;

/// One window is held out for testing for every so many that are learnt from.
const LEARNT_PER_TESTED: u32 = 20;

/// All that a model depends on. The default is the shipped model's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recipe {
    /// The source of all chance.
    pub seed: u64,
    /// How many windows to learn from.
    pub windows: NonZeroU32,
    /// How many times to go through them.
    pub epochs: NonZeroU32,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            seed: 1,
            windows: const { NonZeroU32::new(180_000).expect("it is not zero") },
            epochs: const { NonZeroU32::new(30).expect("it is not zero") },
        }
    }
}

/// A piece of work that has just been done.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    /// One more of [`Recipe::all_windows`] is drawn and described.
    Window,
    /// One more epoch is over.
    Epoch {
        /// Its mean cross-entropy, in nats.
        loss: f32,
    },
}

impl Recipe {
    /// How many windows are drawn, with those that are held out.
    pub fn all_windows(&self) -> u64 {
        u64::from(self.windows.get()) + u64::from(self.windows.get().div_ceil(LEARNT_PER_TESTED))
    }

    /// Trains a model on the threads of the current Rayon pool.
    pub fn train(&self, progress: impl Fn(Progress) + Sync) -> (Model, Report) {
        let examples = dataset::draw(self.seed, self.all_windows(), || progress(Progress::Window));
        let (learnt, tested) = examples.split_at(self.windows.get() as usize);
        let network = fit::fit(learnt, self, |loss| progress(Progress::Epoch { loss }));
        let model = Model::new(network, &Class::ALL, ABSTAIN_ENTROPY)
            .expect("the network was built for these features and classes");
        let report = Report::new(&model, tested);
        (model, report)
    }
}
