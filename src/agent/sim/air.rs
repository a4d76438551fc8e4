//! What the sensing radio hears apart from our own cell: its noise, and the scenario's emitters.

use std::time::Duration;

use rand::{RngExt, SeedableRng};

use super::{Emitter, ScenarioError, Source};
use crate::formats::sigmf::Recording;
use crate::radio::{Db, Frequency, Iq, SAMPLE_RATE, Time, WINDOW_LEN};
use crate::synth::{self, Rng};

/// The receiver's noise, relative to full scale. Every SNR is counted from it.
pub(super) const NOISE: Db = Db(-60.0);

/// The receiver's DC offset, relative to the noise's amplitude.
const DC: Iq = Iq::new(0.3, -0.2);

/// Noise is drawn once, and each window adds two stretches from random places in it.
const NOISE_LEN: usize = 8 * WINDOW_LEN;

/// A recording is held in memory, at 160 MB a second.
const LONGEST_RECORDING: Duration = Duration::from_secs(10);

pub(super) struct Air {
    noise: Vec<Iq>,
    /// Each emitter's loop at unit power.
    signals: Vec<Vec<Iq>>,
    rng: Rng,
}

impl Air {
    pub fn new(emitters: &[Emitter], rng: &mut Rng) -> Result<Self, ScenarioError> {
        let level = NOISE.amplitude();
        let half = |x: Iq| (x * 0.5f32.sqrt() + DC / 2.0) * level;
        Ok(Self {
            noise: synth::noise(NOISE_LEN, rng).into_iter().map(half).collect(),
            rng: Rng::from_rng(rng),
            signals: emitters
                .iter()
                .map(|emitter| signal(&emitter.source, rng))
                .collect::<Result<_, _>>()?,
        })
    }

    /// Fills `window` with `channel` from `start` on.
    pub fn hear(
        &mut self,
        emitters: &[Emitter],
        channel: Frequency,
        start: Time,
        window: &mut [Iq; WINDOW_LEN],
    ) {
        // The two come from different halves, so that they share no sample.
        let (low, high) = self.noise.split_at(NOISE_LEN / 2);
        let [a, b] =
            [low, high].map(|half| &half[self.rng.random_range(0..half.len() - WINDOW_LEN)..]);
        for (x, (a, b)) in window.iter_mut().zip(a.iter().zip(b)) {
            *x = a + b;
        }

        let first = sample_at(start);
        let index = |time| sample_at(time).saturating_sub(first).min(WINDOW_LEN as u64) as usize;
        for (emitter, signal) in emitters
            .iter()
            .zip(&self.signals)
            .filter(|(e, _)| e.channel == channel)
        {
            let (from, to) = (index(emitter.start), emitter.stop.map_or(WINDOW_LEN, index));
            let mut offset =
                (first.saturating_sub(sample_at(emitter.start)) % signal.len() as u64) as usize;
            let mut rest = &mut window[from..to];
            while !rest.is_empty() {
                rest = mix(rest, &signal[offset..], NOISE + emitter.snr);
                offset = 0;
            }
        }
    }
}

/// The number of the sample at `time`.
pub(super) fn sample_at(time: Time) -> u64 {
    (time.0.as_nanos() * u128::from(SAMPLE_RATE) / 1_000_000_000) as u64
}

/// Adds `signal` at `level` to as much of `window` as it covers, and returns the rest.
pub(super) fn mix<'a>(window: &'a mut [Iq], signal: &[Iq], level: Db) -> &'a mut [Iq] {
    let amplitude = level.amplitude();
    let (covered, rest) = window.split_at_mut(window.len().min(signal.len()));
    covered
        .iter_mut()
        .zip(signal)
        .for_each(|(x, signal)| *x += signal * amplitude);
    rest
}

fn signal(source: &Source, rng: &mut Rng) -> Result<Vec<Iq>, ScenarioError> {
    match source {
        &Source::Synthetic { kind, load } => {
            // Its frames and beacons keep no step with the scenario's round numbers.
            let mut samples = synth::looped(kind, load, rng);
            let phase = rng.random_range(0..samples.len());
            samples.rotate_left(phase);
            Ok(samples)
        }
        Source::Recording(path) => {
            let unplayable = |why: String| ScenarioError::Recording {
                path: path.clone(),
                why,
            };
            let recording = Recording::open(path).map_err(|error| unplayable(error.to_string()))?;
            let mut samples = recording
                .read_all(LONGEST_RECORDING)
                .map_err(|error| unplayable(error.to_string()))?;
            // The recorder's DC offset was never on the air, and must not count towards the SNR.
            let dc = samples.iter().sum::<Iq>() / samples.len() as f32;
            samples.iter_mut().for_each(|x| *x -= dc);
            synth::normalise(&mut samples).map_err(|error| unplayable(error.to_string()))?;
            Ok(samples)
        }
    }
}
