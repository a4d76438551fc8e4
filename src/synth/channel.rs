//! The way from a transmitter to the listener: echoes, motion, and two clocks that disagree.

use std::time::Duration;

use rand::RngExt;

use super::Hz;
use super::dsp::{RATE, Transform, add_tone, in_samples, mix, turn};
use super::random::{Draw, Rng};
use crate::radio::Iq;

/// The channel is held still for one block, of which a margin on each side is thrown away.
const BLOCK: usize = 1024;
const MARGIN: usize = 160;

/// The longest delay that the margin has room for: that of the ETU model of TS 36.101.
pub const MAX_DELAY: Duration = Duration::from_micros(5);

/// One ray.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Path {
    /// Its delay, at most [`MAX_DELAY`].
    pub delay: Duration,
    /// Its gain at the first sample.
    pub gain: Iq,
    /// Its Doppler shift.
    pub doppler: Hz,
}

/// A fading channel with carrier and clock offsets.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// Its rays.
    pub paths: Vec<Path>,
    /// How far above the listener's carrier the transmitter's is. What that moves out of the band
    /// is cut off, so an offset of megahertz makes a neighbouring carrier.
    pub carrier_offset: Hz,
    /// How much faster the transmitter's sample clock runs, in parts per million.
    pub clock_offset_ppm: f64,
}

impl Default for Channel {
    /// A cable between radios that share a clock.
    fn default() -> Self {
        Self {
            paths: vec![Path {
                delay: Duration::ZERO,
                gain: Iq::ONE,
                doppler: Hz(0.0),
            }],
            carrier_offset: Hz(0.0),
            clock_offset_ppm: 0.0,
        }
    }
}

impl Channel {
    /// Anything from a cable to a city, with rays of unit power in all.
    pub fn random(rng: &mut Rng) -> Self {
        let (spread, doppler) = (rng.log_uniform(10e-9..1e-6), rng.log_uniform(1.0..200.0));
        let direct = Path {
            delay: Duration::ZERO,
            gain: rng.phasor() * rng.db(-6.0..12.0).amplitude(),
            doppler: Hz(0.0),
        };
        let mut paths = vec![direct];
        for _ in 0..rng.pick(&[0, 1, 2, 4, 6, 8]) {
            let lateness: f64 = rng.random_range(0.0..5.0);
            paths.push(Path {
                delay: Duration::from_secs_f64(spread * lateness),
                gain: rng.gaussian() * (-lateness / 2.0).exp() as f32 * 1.5,
                doppler: Hz(rng.within(doppler)),
            });
        }
        let norm = paths
            .iter()
            .map(|path| path.gain.norm_sqr())
            .sum::<f32>()
            .sqrt();
        paths.iter_mut().for_each(|path| path.gain /= norm);

        // One crystal sets both clocks: a disciplined one, a good one or a cheap one.
        let tolerance = rng.pick(&[0.1, 2.5, 20.0]);
        let (ppm, carrier) = (rng.within(tolerance), rng.log_uniform(700e6..6e9));
        Self {
            paths,
            carrier_offset: Hz(carrier * ppm / 1e6),
            clock_offset_ppm: ppm,
        }
    }

    /// Passes `samples` through it, with silence before and after them.
    pub fn apply(&self, samples: &mut [Iq]) {
        let input = samples.to_vec();
        let (mut forward, mut inverse) = (Transform::forward(BLOCK), Transform::inverse(BLOCK));
        let hop = BLOCK - 2 * MARGIN;
        for (first, output) in (0..).step_by(hop).zip(samples.chunks_mut(hop)) {
            let middle = (first + hop / 2) as f64;
            let lead = middle * self.clock_offset_ppm / 1e6;
            let from = (first as isize + lead.round() as isize) - MARGIN as isize;
            let mut block = excerpt(&input, from);
            if block.iter().all(|&sample| sample == Iq::ZERO) {
                output.fill(Iq::ZERO);
                continue;
            }
            forward.run(&mut block);
            let mut response = self.response(middle, lead - lead.round());
            response.rotate_left(BLOCK / 2);
            block
                .iter_mut()
                .zip(response)
                .for_each(|(bin, gain)| *bin *= gain);
            inverse.run(&mut block);
            output.copy_from_slice(&block[MARGIN..][..output.len()]);
        }
        mix(samples, Iq::ONE, self.carrier_offset.step());
    }

    /// The gain of each bin from the lowest frequency up, at sample `time`, `lead` samples early.
    fn response(&self, time: f64, lead: f64) -> [Iq; BLOCK] {
        let mut response = [Iq::ZERO; BLOCK];
        for path in &self.paths {
            let delay = in_samples(path.delay.min(MAX_DELAY)) - lead;
            let lowest = path.gain * turn(path.doppler.step() * time + delay / 2.0);
            add_tone(&mut response, lowest / BLOCK as f32, -delay / BLOCK as f64);
        }
        let lost = BLOCK.min((self.carrier_offset.0.abs() / RATE * BLOCK as f64) as usize);
        let beyond = if self.carrier_offset.0 > 0.0 {
            BLOCK - lost..BLOCK
        } else {
            0..lost
        };
        response[beyond].fill(Iq::ZERO);
        response
    }
}

/// The block that begins at `from`, with zeros where `samples` has none.
fn excerpt(samples: &[Iq], from: isize) -> [Iq; BLOCK] {
    let mut block = [Iq::ZERO; BLOCK];
    let present = samples.iter().skip(from.max(0) as usize);
    for (slot, sample) in block.iter_mut().skip((-from).max(0) as usize).zip(present) {
        *slot = *sample;
    }
    block
}
