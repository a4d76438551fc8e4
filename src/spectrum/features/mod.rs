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
use super::dsp::{Transform, block_powers, level};
use super::lte::{self, Demodulator};
use super::own::{self, Removed};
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

/// A model's input.
pub type Features = [f32; FEATURE_COUNT];

/// Turns windows into features. It holds plans and buffers, and nothing of earlier windows.
pub struct Extractor {
    air: Air,
    demodulator: Demodulator,
    lags: Transform,
    tiles: tiles::Spectrogram,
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
            lags: Transform::new(shape::LAGS),
            tiles: tiles::Spectrogram::new(),
        }
    }
}

impl Extractor {
    /// Describes a window; with `own`, everything in it but that cell.
    pub fn extract(&mut self, samples: &[Iq], own: Option<Technology>) -> Result<Features, Blank> {
        let spur = self.air.load(samples)?;
        let pci = own.map(|Technology::Lte(pci)| pci);
        let removed = pci.and_then(|pci| self.remove(pci));
        let left = removed.as_ref().map_or(1.0, |_| self.air.refresh());

        let mut all = Vec::with_capacity(FEATURE_COUNT);
        all.extend([own.is_some(), removed.is_some()].map(f32::from));
        all.extend([level(spur, left).max(0.0), level(left, 1.0)]);
        all.extend(
            removed
                .as_ref()
                .map_or(&[0.0; own::FEATURE_COUNT][..], |own| &own.features),
        );
        let ours = pci.zip(removed.map(|removed| removed.start));
        let signal = &self.air.signal;
        let powers = block_powers(signal);
        shape::describe(&self.air.bins, &mut self.lags, &mut all);
        envelope::describe(signal, &powers, &mut all);
        self.tiles.describe(signal, &mut all);
        cellular::describe(signal, &powers, ours, &mut self.demodulator, &mut all);
        self.wifi.describe(&mut self.air, &mut all);
        Ok(all
            .try_into()
            .expect("each part gives as many features as it declares"))
    }

    fn remove(&mut self, pci: Pci) -> Option<Removed> {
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
