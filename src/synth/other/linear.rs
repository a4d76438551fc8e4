//! Waveforms whose envelope varies: single-carrier QAM, foreign OFDM and bands of noise.

use std::f32::consts::FRAC_PI_2;

use rand::RngExt;

use crate::radio::Iq;
use crate::radio::lte::zadoff_chu;
use crate::synth::dsp::{RATE, shape};
use crate::synth::grid::comb;
use crate::synth::ofdm::{Modulator, Span};
use crate::synth::random::{Draw, Rng};
use crate::synth::{Hz, Modulation, noise};

pub(super) fn qam(
    modulation: Modulation,
    symbol_len: usize,
    roll_off: f32,
    len: usize,
    rng: &mut Rng,
) -> Vec<Iq> {
    let mut symbols = vec![Iq::ZERO; len.div_ceil(symbol_len)];
    modulation.fill(&mut symbols, symbol_len as f32, rng);
    let mut samples = vec![Iq::ZERO; len];
    comb(&mut samples, 0, symbol_len, &symbols, Iq::ONE);
    shape(&mut samples, |f| {
        match (f.abs() * symbol_len as f32 - 0.5) / roll_off + 0.5 {
            ..=0.0 => 1.0,
            1.0.. => 0.0,
            edge => (FRAC_PI_2 * edge).cos(),
        }
    });
    samples
}

pub(super) fn band_of_noise(width: Hz, len: usize, rng: &mut Rng) -> Vec<Iq> {
    let share = width.step().min(1.0) as f32;
    let mut samples = noise(len, rng);
    shape(&mut samples, |f| {
        if 2.0 * f.abs() <= share {
            share.sqrt().recip()
        } else {
            0.0
        }
    });
    samples
}

/// OFDM of a system that is not LTE, NR or Wi-Fi, such as a drone's link, WiMAX or broadcasting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ofdm {
    /// The subcarriers are `cycles / samples` of the sample rate apart: 3 / 4000 is 15 kHz.
    pub cycles: usize,
    /// See `cycles`.
    pub samples: usize,
    /// Subcarriers on each side of the empty centre one.
    pub half_width: usize,
    /// The cyclic prefix, as a share of the symbol's body.
    pub prefix: f64,
    /// The constellation.
    pub modulation: Modulation,
    /// The distance between fixed, boosted pilots, if it has any.
    pub pilot_step: Option<usize>,
    /// Whether the fourth and sixth of every nine symbols are Zadoff-Chu sequences, as in DroneID.
    pub zadoff_chu: bool,
}

impl Ofdm {
    /// Two in five have LTE's subcarrier spacing. None has Wi-Fi's.
    pub fn random(rng: &mut Rng) -> Self {
        let (cycles, samples, prefix, width) = if rng.chance(0.4) {
            let width = rng.pick(&[1.08e6, 2.7e6, 4.5e6, 9e6, 9e6, 9e6, 18e6]);
            (
                3,
                4000,
                rng.pick(&[144.0, 144.0, 144.0, 256.0]) / 2048.0,
                width,
            )
        } else {
            let samples = rng.pick(&[40, 96, 128, 160, 200, 384, 512, 800, 1024, 1800, 2048, 4480]);
            (
                1,
                samples,
                rng.pick(&[0.25, 0.125, 0.0625, 0.03125]),
                rng.random_range(1.5e6..18e6),
            )
        };
        let pilot_step = rng.pick(&[7, 8, 12, 14]);
        Self {
            cycles,
            samples,
            half_width: (width / 2.0 * samples as f64 / (RATE * cycles as f64)).ceil() as usize,
            prefix,
            modulation: rng.pick(&[
                Modulation::Qpsk,
                Modulation::Qpsk,
                Modulation::Qam16,
                Modulation::Qam64,
            ]),
            pilot_step: rng.chance(0.3).then_some(pilot_step),
            zadoff_chu: rng.chance(0.5),
        }
    }

    pub(super) fn width(&self) -> Hz {
        Hz(RATE * (2 * self.half_width * self.cycles) as f64 / self.samples as f64)
    }

    pub(super) fn burst(&self, len: usize, rng: &mut Rng) -> Vec<Iq> {
        let count = 2 * self.half_width + 1;
        let amplitude = (count as f32).sqrt().recip();
        let body = self.samples as f64 / self.cycles as f64;
        let mut span = Span {
            start: 0.0,
            prefix: body * self.prefix,
            len: body * (1.0 + self.prefix),
        };
        let mut modulator = Modulator::new(self.samples, self.cycles, 0.0);
        let (mut output, mut tones) = (vec![Iq::ZERO; len], vec![Iq::ZERO; count]);
        let mut pilots = tones.clone();
        Modulation::Bpsk.fill(&mut pilots, amplitude * 4.0 / 3.0, rng);

        for symbol in 0..(len as f64 / span.len).ceil() as usize {
            if self.zadoff_chu && matches!(symbol % 9, 3 | 5) {
                let root = rng.random_range(1..count.max(2));
                tones = (0..count)
                    .map(|n| zadoff_chu(root, count, n) * amplitude)
                    .collect();
            } else {
                self.modulation.fill(&mut tones, amplitude, rng);
                if let Some(step) = self.pilot_step {
                    comb(&mut tones, 0, step, &pilots, Iq::ONE);
                }
            }
            tones[self.half_width] = Iq::ZERO;
            modulator.add(&mut output, span, -(self.half_width as f64), &tones);
            span.start += span.len;
        }
        output
    }
}
