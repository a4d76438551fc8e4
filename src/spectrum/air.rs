//! One window, conditioned: at unit power, without DC or spurs, as a spectrum and at LTE's rate.
//!
//! Every other sample is negated on the way in. That moves the signal by half the sample rate, so
//! that each FFT of it, of any length, comes out with the lowest frequency first and the channel's
//! centre in the middle. Powers, and correlations at even lags, are the same either way.

use rustfft::FftDirection::{Forward, Inverse};

use super::dsp::{Fourier, energy, ratio, vectorised};
use super::{lte, spurs};
use crate::radio::{Iq, WINDOW_LEN};

/// Bins at each edge of the spectrum that fall outside LTE's rate.
const MARGIN: usize = (WINDOW_LEN - lte::WINDOW_LEN) / 2;

/// Samples at each end in which the transforms ring, because they join the window's two ends.
pub const RINGING: usize = 16;

/// What lies this far below the peak's power is the rounding of our own arithmetic.
const ROUNDING: f32 = 1e-11;

/// Why a window has nothing to describe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blank {
    /// It holds zeros, or only DC.
    Silent,
    /// It is not [`WINDOW_LEN`] finite samples.
    Invalid,
}

/// A window and the transforms between its forms.
pub struct Air {
    /// [`WINDOW_LEN`] bins of 1 kHz, whose powers sum to one.
    pub bins: Vec<Iq>,
    /// The middle 19.2 MHz of the same, as [`lte::WINDOW_LEN`] samples.
    pub signal: Vec<Iq>,
    /// For whoever describes the window.
    pub fourier: Fourier,
}

impl Air {
    /// Silence.
    pub fn new() -> Self {
        Self {
            bins: vec![Iq::ZERO; WINDOW_LEN],
            signal: vec![Iq::ZERO; lte::WINDOW_LEN],
            fourier: Fourier::new(),
        }
    }

    /// Takes in a window. Returns the power of its strongest spur, relative to all that is kept.
    pub fn load(&mut self, samples: &[Iq]) -> Result<f32, Blank> {
        let peak = peak(samples);
        if samples.len() != WINDOW_LEN || !peak.is_finite() {
            return Err(Blank::Invalid);
        }
        if !peak.is_normal() {
            return Err(Blank::Silent);
        }
        shift(samples, peak.recip(), &mut self.bins);
        self.fourier.run(Forward, WINDOW_LEN, &mut self.bins);
        let spur = spurs::remove(&mut self.bins);
        let kept = normalise(&mut self.bins);
        if kept + spur < ROUNDING * (WINDOW_LEN * WINDOW_LEN) as f32 {
            return Err(Blank::Silent);
        }
        let middle = &self.bins[MARGIN..WINDOW_LEN - MARGIN];
        self.signal.truncate(lte::WINDOW_LEN);
        self.fourier
            .run_into(Inverse, lte::WINDOW_LEN, middle, &mut self.signal);
        self.signal[..RINGING].fill(Iq::ZERO);
        self.signal[lte::WINDOW_LEN - RINGING..].fill(Iq::ZERO);
        Ok(ratio(spur, kept))
    }

    /// Follows a change to [`Self::signal`]. Returns the power that the change left, of one.
    pub fn refresh(&mut self) -> f32 {
        let (below, rest) = self.bins.split_at_mut(MARGIN);
        let (middle, above) = rest.split_at_mut(lte::WINDOW_LEN);
        below.fill(Iq::ZERO);
        above.fill(Iq::ZERO);
        self.fourier
            .run_into(Forward, lte::WINDOW_LEN, &self.signal, middle);
        let left = normalise(middle) / (lte::WINDOW_LEN as f32).powi(2);
        scale(&mut self.signal, ratio(1.0, left).sqrt());
        left
    }

    /// The window at 20 MS/s, through a filter if its response is given. It takes the place of
    /// [`Self::signal`], and so comes last.
    pub fn play(&mut self, response: Option<&[Iq]>) -> &[Iq] {
        self.signal.resize(WINDOW_LEN, Iq::ZERO);
        if let Some(response) = response {
            vectorised!(for ((out, bin), gain) in
                self.signal.iter_mut().zip(&self.bins).zip(response)
            {
                *out = bin * gain;
            });
            self.fourier.run(Inverse, WINDOW_LEN, &mut self.signal);
        } else {
            self.fourier
                .run_into(Inverse, WINDOW_LEN, &self.bins, &mut self.signal);
        }
        &self.signal
    }

    /// The response of the filter whose output `n` is the correlation with `template` from `n` on.
    /// White noise passes it with its power unchanged.
    pub fn matched_filter(&mut self, template: &[Iq]) -> Vec<Iq> {
        let mut response = vec![Iq::ZERO; WINDOW_LEN];
        shift(template, energy(template).sqrt().recip(), &mut response);
        self.fourier.run(Forward, WINDOW_LEN, &mut response);
        response.iter().map(Iq::conj).collect()
    }
}

/// The largest part of any sample, which is not finite if any is not.
fn peak(samples: &[Iq]) -> f32 {
    // The bits of floats without a sign order as the floats do, with NaN above infinity.
    let bits = |x: &Iq| x.re.abs().to_bits().max(x.im.abs().to_bits());
    f32::from_bits(vectorised!({
        let mut peak = 0;
        for sample in samples {
            peak = bits(sample).max(peak);
        }
        peak
    }))
}

fn shift(samples: &[Iq], gain: f32, out: &mut [Iq]) {
    let pairs = out.as_chunks_mut().0.iter_mut().zip(samples.as_chunks().0);
    for (out, [even, odd]) in pairs {
        *out = [even * gain, odd * -gain];
    }
}

/// Scales to an energy of one, and returns the energy that there was.
fn normalise(x: &mut [Iq]) -> f32 {
    let total = vectorised!(energy(x));
    scale(x, ratio(1.0, total).sqrt());
    total
}

fn scale(x: &mut [Iq], gain: f32) {
    vectorised!(for x in x {
        *x *= gain;
    });
}
