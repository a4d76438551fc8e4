//! The node's quick look at every window: is it worth sending, and how busy is the channel?
//!
//! Only a few windows of a dwell can cross E2. This picks them from samples alone, for any radio.

use crate::radio::{Db, Iq, WINDOW_LEN};

/// Samples per block. Two blocks are 8 µs, the length of Wi-Fi's short training field.
const BLOCK: usize = 80;

/// The short training field repeats after this many samples, and is unlike itself after half as
/// many. Tones and narrow signals are alike at both.
const PERIOD: usize = 16;

/// Blocks at the end of a window in which a preamble is passed over: too little of its frame
/// would be in the window.
const TAIL: usize = 10;

/// A likeness above this is taken for a preamble. Noise reaches about 0.2 in a window.
const PREAMBLE: f32 = 0.3;

/// A block this far above the noise floor is busy.
const BUSY: Db = Db(6.0);

/// How fast the floor may rise, per window, after a change of gain: about 1 dB a second.
const FLOOR_RISE: f32 = 1.0002;

/// How telling a window is. The greater one is the one to send.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Interest {
    /// The power of its loudest 8 µs.
    Peak(f32),
    /// How much its likeliest 8 µs resemble a Wi-Fi preamble. A beacon need not be the loudest
    /// thing beside our own transmitter, so this outranks any peak.
    Preamble(f32),
}

/// What a quick look at one window found.
#[derive(Clone, Copy, Debug)]
pub struct Glance {
    /// How telling it is.
    pub interest: Interest,
    /// The share of it, 0 to 1, that stands clear of the noise floor.
    pub busy: f32,
    /// Its mean power.
    pub power: f32,
}

/// Looks at the windows of one radio, and learns its noise floor from their quietest moments.
#[derive(Debug)]
pub struct Survey {
    floor: f32,
}

impl Default for Survey {
    fn default() -> Self {
        Self {
            floor: f32::INFINITY,
        }
    }
}

impl Survey {
    /// Looks at one window.
    pub fn glance(&mut self, window: &[Iq; WINDOW_LEN]) -> Glance {
        const SPANS: usize = (WINDOW_LEN - PERIOD) / BLOCK - 1;
        let lagged =
            |block: usize, lag| correlate(&window[block * BLOCK..], &window[block * BLOCK + lag..]);
        let blocks: [_; SPANS + 1] =
            std::array::from_fn(|block| (lagged(block, 0).re, lagged(block, PERIOD)));
        let energies: [f32; SPANS] =
            std::array::from_fn(|span| blocks[span].0 + blocks[span + 1].0);

        let likeness = |span: usize| {
            let repeats = (blocks[span].1 + blocks[span + 1].1).norm_sqr().sqrt() / energies[span];
            let half = || {
                (lagged(span, PERIOD / 2) + lagged(span + 1, PERIOD / 2))
                    .norm_sqr()
                    .sqrt()
            };
            (repeats > PREAMBLE).then(|| repeats - half() / energies[span])
        };
        let preamble = (0..SPANS - TAIL).filter_map(likeness).fold(0.0, f32::max);
        let peak = energies.iter().copied().fold(0.0, f32::max);

        let heard = energies.iter().copied().filter(|&energy| energy > 0.0);
        self.floor = heard.fold(self.floor * FLOOR_RISE, f32::min);
        let threshold = self.floor * BUSY.power();
        Glance {
            interest: if preamble > PREAMBLE {
                Interest::Preamble(preamble)
            } else {
                Interest::Peak(peak)
            },
            busy: energies
                .iter()
                .filter(|&&energy| energy > threshold)
                .count() as f32
                / SPANS as f32,
            power: energies.iter().sum::<f32>() / (2 * BLOCK * SPANS) as f32,
        }
    }
}

/// The sum of `a` conjugated times `b` over one block, in lanes that the compiler vectorises.
#[inline(always)]
fn correlate(a: &[Iq], b: &[Iq]) -> Iq {
    const LANES: usize = 4;
    let (mut straight, mut crossed) = ([Iq::ZERO; LANES], [Iq::ZERO; LANES]);
    for (a, b) in a[..BLOCK]
        .as_chunks::<LANES>()
        .0
        .iter()
        .zip(b[..BLOCK].as_chunks::<LANES>().0)
    {
        for lane in 0..LANES {
            straight[lane] += Iq::new(a[lane].re * b[lane].re, a[lane].im * b[lane].im);
            crossed[lane] += Iq::new(a[lane].re * b[lane].im, a[lane].im * b[lane].re);
        }
    }
    let (straight, crossed): (Iq, Iq) = (straight.iter().sum(), crossed.iter().sum());
    Iq::new(straight.re + straight.im, crossed.re - crossed.im)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::radio::wifi;
    use crate::synth;

    fn noise(seed: u64, amplitude: f32) -> Box<[Iq; WINDOW_LEN]> {
        let noise = synth::noise(WINDOW_LEN, &mut synth::Rng::seed_from_u64(seed));
        noise
            .iter()
            .map(|x| x * amplitude)
            .collect::<Vec<_>>()
            .try_into()
            .expect("a window")
    }

    #[test]
    fn the_busy_share_does_not_depend_on_gain() {
        for gain in [1e-4, 1e-1] {
            let mut window = noise(1, gain);
            let mut survey = Survey::default();
            let quiet = survey.glance(&window);
            assert_eq!(quiet.busy, 0.0);
            assert!((quiet.power / (gain * gain) - 1.0).abs() < 0.05);
            window[5000..10_000].iter_mut().for_each(|x| *x *= 10.0);
            assert!((survey.glance(&window).busy - 0.25).abs() < 0.02);
        }
    }

    #[test]
    fn a_preamble_under_our_own_cell_outranks_a_louder_window_and_a_tone() {
        let mut survey = Survey::default();
        let training = wifi::short_training();
        let scale = (16.0 / training.iter().map(Iq::norm_sqr).sum::<f32>()).sqrt();
        let mut beacon = noise(2, 1.0);
        for (x, training) in beacon[7013..][..160]
            .iter_mut()
            .zip(training.iter().cycle())
        {
            *x += training * scale;
        }
        let mut tone = noise(3, 1.0);
        tone.iter_mut()
            .enumerate()
            .for_each(|(n, x)| *x += Iq::from_polar(5.0, n as f32 * 0.3));

        let beacon = survey.glance(&beacon).interest;
        assert!(beacon > survey.glance(&noise(4, 3.0)).interest);
        assert!(beacon > survey.glance(&tone).interest);
    }
}
