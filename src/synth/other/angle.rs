//! Waveforms of constant envelope.

use std::f32::consts::PI;
use std::iter;

use rand::RngExt;

use crate::radio::Iq;
use crate::synth::Hz;
use crate::synth::dsp::{add_tone, turn};
use crate::synth::random::{Draw, Rng};

/// A carrier whose frequency at sample `n` is `frequency(n)`, in turns per sample.
fn swept(len: usize, mut frequency: impl FnMut(usize) -> f64) -> Vec<Iq> {
    let mut phase = 0.0;
    let next = |n| {
        phase += frequency(n);
        turn(phase)
    };
    (0..len).map(next).collect()
}

/// Gaussian FSK with a bandwidth-time product of 0.5, after eight alternating bits, as in Bluetooth.
pub(super) fn gfsk(rate: Hz, index: f64, len: usize, rng: &mut Rng) -> Vec<Iq> {
    let bit = |i: usize| {
        if i < 8 {
            i.is_multiple_of(2)
        } else {
            rng.random()
        }
    };
    let count = (len as f64 * rate.step()) as usize + 3;
    let levels: Vec<f64> = (0..count)
        .map(bit)
        .map(|bit| if bit { 1.0 } else { -1.0 })
        .collect();
    swept(len, |n| {
        // Between the middles of two bits the filtered step is close to this cubic.
        let time = n as f64 * rate.step();
        let (i, x) = (time as usize, time - (time as usize) as f64);
        let level = levels[i] + (levels[i + 1] - levels[i]) * x * x * (3.0 - 2.0 * x);
        level * index * rate.step() / 2.0
    })
}

/// O-QPSK with half-sine chips at 2 MHz, after the preamble and delimiter (IEEE 802.15.4, 12.2).
pub(super) fn zigbee(len: usize, rng: &mut Rng) -> Vec<Iq> {
    const CHIP: usize = 10;
    const SYMBOL_ZERO: u32 = 0b1101_1001_1100_0011_0101_0010_0010_1110;
    let header = [0, 0, 0, 0, 0, 0, 0, 0, 7, 10].into_iter();
    let symbols = header.chain(iter::repeat_with(|| rng.random_range(0..16u32)));
    let chips = symbols.flat_map(|symbol| {
        let word = SYMBOL_ZERO.rotate_right(4 * (symbol % 8)) ^ (symbol / 8 * 0x5555_5555);
        (0..32)
            .rev()
            .map(move |bit| if word >> bit & 1 == 1 { 1.0 } else { -1.0 })
    });
    let pulse: Vec<f32> = (0..2 * CHIP)
        .map(|n| (PI * n as f32 / (2 * CHIP) as f32).sin())
        .collect();
    let mut samples = vec![Iq::ZERO; len];
    for (i, chip) in chips.take(len.div_ceil(CHIP)).enumerate() {
        let axis = [Iq::ONE, Iq::I][i % 2] * chip;
        for (sample, height) in samples[i * CHIP..].iter_mut().zip(&pulse) {
            *sample += axis * height;
        }
    }
    samples
}

/// The first `len` samples of a linear sweep over `whole` samples.
pub(super) fn chirp(sweep: Hz, len: usize, whole: usize) -> Vec<Iq> {
    swept(len, |n| sweep.step() * (n as f64 / whole as f64 - 0.5))
}

/// FM by a programme of a few tones. They are multiples of 100 Hz, so it repeats every 10 ms.
pub(super) fn fm(deviation: Hz, programme: Hz, len: usize, rng: &mut Rng) -> Vec<Iq> {
    const TONES: usize = 5;
    let mut phases = vec![Iq::ZERO; len];
    for _ in 0..TONES {
        let tone = Hz((programme.0 * rng.log_uniform(0.03..1.0) / 100.0)
            .ceil()
            .max(1.0)
            * 100.0);
        let index = deviation.0 / TONES as f64 / tone.0;
        add_tone(&mut phases, rng.phasor() * index as f32, tone.step());
    }
    phases.iter().map(|phase| Iq::cis(phase.re)).collect()
}

/// Rising chirps that each start at the frequency which their symbol names, after eight plain ones.
pub(super) fn lora(width: Hz, spreading: u8, len: usize, rng: &mut Rng) -> Vec<Iq> {
    let per_sample = width.step() / 2f64.powi(spreading.into());
    let count = (len as f64 * per_sample) as usize + 1;
    let shifts: Vec<f64> = (0..count)
        .map(|i| if i < 8 { 0.0 } else { rng.random() })
        .collect();
    swept(len, |n| {
        let time = n as f64 * per_sample;
        width.step() * ((time + shifts[time as usize]).fract() - 0.5)
    })
}
