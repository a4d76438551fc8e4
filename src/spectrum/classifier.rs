//! From one window of samples to a verdict.

use super::air::Blank;
use super::features::Extractor;
use super::model::{Model, no_opinion};
use crate::nn::conv::Runner;
use crate::radio::{Class, Iq, Technology, Verdict, WINDOW_LEN};

/// A model with the plans and buffers to feed it. Each thread needs its own.
pub struct Classifier {
    input: Input,
    model: Model,
}

enum Input {
    Features(Box<Extractor>),
    Iq(Box<Runner>),
}

impl Classifier {
    /// The first in a process with a model of features also builds the LTE cell search's tables.
    pub fn new(model: Model) -> Self {
        let input = match model.runner() {
            Some(runner) => Input::Iq(Box::new(runner)),
            None => Input::Features(Box::default()),
        };
        Self { input, model }
    }

    /// Who is on the air in a window; with `own`, who is besides that cell.
    ///
    /// The verdict depends on nothing but the arguments, and not on the samples' scale unless the
    /// model has a fixed divisor. Silence is clear. Anything but [`WINDOW_LEN`] finite samples is
    /// unknown.
    ///
    /// A model of raw I/Q cannot leave a cell out. As in the paper, `own` then makes clear of that
    /// cell's class, and so a foreign cell of the same technology goes unseen.
    pub fn classify(&mut self, samples: &[Iq], own: Option<Technology>) -> Verdict {
        let verdict = match &mut self.input {
            Input::Features(extractor) => {
                let features = extractor.extract(samples, own);
                features.map(|features| self.model.judge(&features))
            }
            Input::Iq(_) if is_silent(samples) => Err(Blank::Silent),
            Input::Iq(runner) => {
                let logits = runner.logits(samples).ok_or(Blank::Invalid);
                logits.map(|logits| taken_for_ours(self.model.verdict(logits), own))
            }
        };
        verdict.unwrap_or_else(|blank| match blank {
            Blank::Invalid => no_opinion(),
            Blank::Silent => Verdict {
                class: Class::Clear,
                confidence: 1.0,
                entropy: 0.0,
                abstained: false,
            },
        })
    }
}

fn is_silent(samples: &[Iq]) -> bool {
    samples.len() == WINDOW_LEN && samples.iter().all(|&x| x == Iq::ZERO)
}

fn taken_for_ours(mut verdict: Verdict, own: Option<Technology>) -> Verdict {
    let ours = own.map(|technology| match technology {
        Technology::Lte(_) => Class::Lte,
    });
    if ours == Some(verdict.class) {
        verdict.class = Class::Clear;
    }
    verdict
}
