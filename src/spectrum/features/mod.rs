//! A window as a few numbers that do not depend on the receiver's gain.
//!
//! A model is only good for the features that it was trained on: any change to what a feature
//! means, here or in the steps before, needs a new [`FEATURE_SET`] and a new model.

mod cellular;
mod envelope;
mod shape;
mod tiles;
mod wifi;

use super::air::{Air, Blank};
use super::dsp::{block_powers, level};
use super::lte::{self, Demodulator};
use super::own;
use super::prefix::{Correlation, Peak};
use crate::radio::{Iq, Pci, Technology};

/// The version of the features' meaning, which a model's metadata must name.
pub const FEATURE_SET: u32 = 1;

/// How many numbers describe a window.
pub const FEATURE_COUNT: usize = 4
    + own::FEATURE_COUNT
    + shape::COUNT
    + envelope::COUNT
    + tiles::COUNT
    + cellular::COUNT
    + wifi::COUNT;

/// A cyclic prefix this significant names its signal without further help.
const DECISIVE: f32 = 100.0;

/// A model's input.
pub type Features = [f32; FEATURE_COUNT];

/// Turns windows into features. It holds plans and buffers, and nothing of earlier windows.
pub struct Extractor {
    air: Air,
    demodulator: Demodulator,
    wifi: wifi::Detector,
}

impl Default for Extractor {
    fn default() -> Self {
        lte::prepare();
        let mut air = Air::new();
        Self {
            wifi: wifi::Detector::new(&mut air),
            air,
            demodulator: Demodulator::new(),
        }
    }
}

impl Extractor {
    /// Describes a window; with `own`, everything in it but that cell.
    pub fn extract(&mut self, samples: &[Iq], own: Option<Technology>) -> Result<Features, Blank> {
        let spur = self.air.load(samples)?;
        let removed = own.and_then(|Technology::Lte(pci)| self.remove(pci));
        let left = removed.as_ref().map_or(1.0, |_| self.air.refresh());

        let mut all = Vec::with_capacity(FEATURE_COUNT);
        all.extend([own.is_some(), removed.is_some()].map(f32::from));
        all.extend([level(spur, left).max(0.0), level(left, 1.0)]);
        all.extend(removed.as_deref().unwrap_or(&[0.0; own::FEATURE_COUNT]));

        let signal = &self.air.signal;
        let powers = block_powers(signal);
        shape::describe(&self.air.bins, &mut self.air.fourier, &mut all);
        let bursty = envelope::describe(signal, &powers, &mut all);
        tiles::describe(signal, &mut self.air.fourier, &mut all);
        let cellular = cellular::describe(signal, &powers, &mut self.demodulator, &mut all);
        // Under our own cell a frame need not show in the envelope.
        let in_doubt = |wifi: f32| (bursty || removed.is_some()) && wifi.max(cellular) < DECISIVE;
        self.wifi.describe(&mut self.air, in_doubt, &mut all);
        Ok(all
            .try_into()
            .expect("each part gives as many features as it declares"))
    }

    fn remove(&mut self, pci: Pci) -> Option<Vec<f32>> {
        let signal = &mut self.air.signal;
        let correlation = Correlation::new(signal, &block_powers(signal), lte::FFT_LEN);
        own::remove(
            signal,
            pci,
            correlation.peaks(lte::SYMBOL),
            &mut self.demodulator,
        )
    }
}

/// How strong and how sure a cyclic prefix is.
fn strength(peak: Peak) -> [f32; 3] {
    [
        peak.coefficient,
        peak.significance.ln_1p(),
        peak.contrast.ln_1p(),
    ]
}
