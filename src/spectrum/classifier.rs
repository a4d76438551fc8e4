//! From one window of samples to a verdict.

use super::air::Blank;
use super::features::Extractor;
use super::model::{Model, no_opinion};
use crate::radio::{Class, Iq, Technology, Verdict};

/// A model with the plans and buffers to feed it. Each thread needs its own.
pub struct Classifier {
    extractor: Extractor,
    model: Model,
}

impl Classifier {
    /// The first in a process also builds the tables of the LTE cell search.
    pub fn new(model: Model) -> Self {
        Self {
            extractor: Extractor::default(),
            model,
        }
    }

    /// Who is on the air in a window; with `own`, who is besides that cell.
    ///
    /// The verdict depends on nothing but the arguments, and not on the samples' scale. Silence is
    /// clear. Anything but [`WINDOW_LEN`](crate::radio::WINDOW_LEN) finite samples is unknown.
    pub fn classify(&mut self, samples: &[Iq], own: Option<Technology>) -> Verdict {
        match self.extractor.extract(samples, own) {
            Ok(features) => self.model.judge(&features),
            Err(Blank::Invalid) => no_opinion(),
            Err(Blank::Silent) => Verdict {
                class: Class::Clear,
                confidence: 1.0,
                entropy: 0.0,
                abstained: false,
            },
        }
    }
}
