//! Samples OFDM symbols whose length and timing need not be whole samples.
//!
//! An LTE symbol lasts 1333.3 samples, so no transform has its length. But three symbol lengths are
//! 4000 samples, and on every third bin of that transform the subcarriers come out exactly. A phase
//! ramp across them gives the fraction of a sample.

use std::f32::consts::FRAC_PI_2;

use super::dsp::{Transform, add, mix, turn};
use crate::radio::Iq;

/// Where a symbol lies, in samples from the start of the output.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub start: f64,
    /// The length of the cyclic prefix, at whose end every subcarrier has its stated phase.
    pub prefix: f64,
    /// The length with the prefix.
    pub len: f64,
}

pub(super) struct Modulator {
    transform: Transform,
    stride: usize,
    taper: f64,
    tones: Vec<Iq>,
    period: Vec<Iq>,
    symbol: Vec<Iq>,
}

impl Modulator {
    /// For subcarriers `stride / len` of the sample rate apart. Each symbol fades into the next
    /// over `taper` samples.
    pub fn new(len: usize, stride: usize, taper: f64) -> Self {
        Self {
            transform: Transform::inverse(len),
            stride,
            taper,
            tones: Vec::new(),
            period: vec![Iq::ZERO; len],
            symbol: Vec::new(),
        }
    }

    /// Whether any of the symbol falls into an output of `len` samples.
    pub fn reaches(&self, span: Span, len: usize) -> bool {
        span.start < len as f64 && span.start + span.len + self.taper > 0.0
    }

    /// Adds a symbol whose `tones` start at subcarrier `lowest`, which may be a fraction.
    pub fn add(&mut self, output: &mut [Iq], span: Span, lowest: f64, tones: &[Iq]) {
        if !self.reaches(span, output.len()) || tones.iter().all(|&tone| tone == Iq::ZERO) {
            return;
        }
        let len = self.period.len();
        let spacing = self.stride as f64 / len as f64;
        let origin = span.start + span.prefix;
        self.synthesise(lowest.floor(), tones, spacing * (origin - origin.floor()));

        // Without the allowance, rounding would decide who owns a sample on a boundary.
        let index = |time: f64| ((time - 1e-6).ceil() as usize).min(output.len());
        let (first, end) = (index(span.start), index(span.start + span.len + self.taper));
        let mut from = (first as f64 - origin.floor()).rem_euclid(len as f64) as usize;
        self.symbol.clear();
        while self.symbol.len() < end - first {
            let to = len.min(from + end - first - self.symbol.len());
            self.symbol.extend_from_slice(&self.period[from..to]);
            from = 0;
        }
        let shift = (lowest - lowest.floor()) * spacing;
        if shift != 0.0 {
            mix(
                &mut self.symbol,
                turn(shift * (first as f64 - origin)),
                shift,
            );
        }
        if self.taper > 0.0 {
            self.fade(first as f64 - span.start, span.len);
        }
        add(&mut output[first..end], &self.symbol);
    }

    /// Fills one period with the tones, each delayed by `lag` turns per subcarrier.
    fn synthesise(&mut self, lowest: f64, tones: &[Iq], lag: f64) {
        self.tones.clear();
        self.tones.extend_from_slice(tones);
        if lag != 0.0 {
            mix(&mut self.tones, turn(-lowest * lag), -lag);
        }
        let len = self.period.len();
        let mut bin = (lowest as isize * self.stride as isize).rem_euclid(len as isize) as usize;
        self.period.fill(Iq::ZERO);
        for &tone in &self.tones {
            self.period[bin] = tone;
            bin += self.stride;
            if bin >= len {
                bin -= len;
            }
        }
        self.transform.run(&mut self.period);
    }

    /// Raised-cosine edges on a symbol of which the first `elapsed` samples are not in the output.
    fn fade(&mut self, elapsed: f64, len: f64) {
        let ramp = |time: f64| {
            (FRAC_PI_2 * (time / self.taper).clamp(0.0, 1.0) as f32)
                .sin()
                .powi(2)
        };
        let count = self.symbol.len();
        let index = |time: f64| ((time - elapsed).ceil() as usize).min(count);
        for n in (0..index(self.taper)).chain(index(len)..count) {
            let time = elapsed + n as f64;
            self.symbol[n] *= ramp(time) - ramp(time - len);
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::synth::{Rng, noise};

    #[test]
    fn a_symbol_is_the_sum_of_its_subcarriers() {
        let tones = noise(24, &mut Rng::seed_from_u64(1));
        for (start, lowest) in [(10.4, -600.0), (-300.25, 575.5), (900.0, -11.5)] {
            let span = Span {
                start,
                prefix: 93.75,
                len: 1427.08,
            };
            let mut output = vec![Iq::ZERO; 2000];
            Modulator::new(4000, 3, 0.0).add(&mut output, span, lowest, &tones);
            for (n, sample) in output.iter().enumerate() {
                let seconds = (n as f64 - start - span.prefix) / 20e6;
                let term = |k: usize| tones[k] * turn((lowest + k as f64) * 15e3 * seconds);
                let inside = (start..start + span.len).contains(&(n as f64));
                let expected = if inside {
                    (0..24).map(term).sum()
                } else {
                    Iq::ZERO
                };
                assert!((sample - expected).norm() < 1e-4, "sample {n} from {start}");
            }
        }
    }

    #[test]
    fn tapered_symbols_of_one_value_join_without_a_seam() {
        let mut modulator = Modulator::new(64, 1, 5.5);
        let mut output = vec![Iq::ZERO; 200];
        for start in [-82.3, -2.3, 77.7, 157.7] {
            modulator.add(
                &mut output,
                Span {
                    start,
                    prefix: 16.0,
                    len: 80.0,
                },
                0.0,
                &[Iq::ONE],
            );
        }
        assert!(output.iter().all(|sample| (sample - 1.0).norm() < 1e-5));
    }
}
