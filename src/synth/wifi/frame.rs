//! One frame: its preamble and its data symbols.

use std::f32::consts::FRAC_1_SQRT_2;
use std::iter;

use super::format::{Field, Format, Numerology};
use crate::radio::Iq;
use crate::radio::wifi::{LONG_TONES, SHORT_TONES};
use crate::synth::dsp::{power, scale};
use crate::synth::ofdm::{Modulator, Span};
use crate::synth::{Modulation, Rng};

/// The HE short training field, on every 16th tone from -112 (27.3.11.9).
const HE_SHORT_TONES: [i8; 15] = [-1, -1, -1, 1, 1, 1, -1, 0, 1, 1, -1, 1, 1, -1, 1];

const DIAGONAL: Iq = Iq::new(FRAC_1_SQRT_2, FRAC_1_SQRT_2);

#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub format: Format,
    pub modulation: Modulation,
    pub data_symbols: usize,
}

impl Frame {
    /// Its length in samples.
    pub fn samples(self) -> usize {
        let preamble: usize = self
            .format
            .preamble()
            .map(|field| self.format.field_len(field))
            .sum();
        preamble + self.data_symbols * self.format.numerology().samples()
    }

    /// Adds it at unit power, beginning `start` samples into `output`.
    pub fn add_to(self, output: &mut [Iq], mut start: f64, taper: f64, rng: &mut Rng) {
        let (mut narrow, mut wide) = (Modulator::new(64, 1, taper), Modulator::new(256, 1, taper));
        let data = self.format.numerology();
        let mut polarity = pilot_polarity();
        let mut tones = Vec::new();

        let fields = self.format.preamble().map(Some);
        for field in fields.chain(iter::repeat_n(None, self.data_symbols)) {
            let len = field.map_or(data.samples(), |field| self.format.field_len(field));
            let (modulator, prefix) = match field {
                None | Some(Field::HeLong) if data.body == 256 => (&mut wide, data.guard),
                None => (&mut narrow, data.guard),
                Some(Field::HeShort) => (&mut wide, 0),
                Some(_) => (&mut narrow, len % 64),
            };
            let span = Span {
                start,
                prefix: prefix as f64,
                len: len as f64,
            };
            start += span.len;
            let has_pilots = matches!(field, None | Some(Field::Signal | Field::RotatedSignal));
            let sign = if has_pilots { polarity() } else { 1.0 };
            if modulator.reaches(span, output.len()) {
                tones.clear();
                let lowest = match field {
                    Some(field) => preamble_symbol(&mut tones, field, &data, sign, rng),
                    None => data_symbol(&mut tones, &data, self.modulation, Iq::ONE, sign, rng),
                };
                modulator.add(output, span, lowest.into(), &tones);
            }
        }
    }
}

/// The signs of the pilots in successive symbols: the scrambler's output from all ones (17.3.5.10).
fn pilot_polarity() -> impl FnMut() -> f32 {
    let mut register = 0x7fu8;
    move || {
        let bit = (register >> 6 ^ register >> 3) & 1;
        register = register << 1 | bit;
        1.0 - 2.0 * f32::from(bit)
    }
}

/// Appends a field's tones at unit power in all, and returns the lowest one's number.
fn preamble_symbol(
    tones: &mut Vec<Iq>,
    field: Field,
    data: &Numerology,
    sign: f32,
    rng: &mut Rng,
) -> i32 {
    let legacy = &Numerology::LEGACY;
    match field {
        Field::LegacyShort | Field::HtShort => training(tones, SHORT_TONES, DIAGONAL),
        Field::LegacyLong => training(tones, LONG_TONES, Iq::ONE),
        Field::HtLong => training(
            tones,
            [1, 1].into_iter().chain(LONG_TONES).chain([-1, -1]),
            Iq::ONE,
        ),
        Field::HeShort => {
            let spaced = (0..=224).map(|k| {
                if k % 16 == 0 {
                    HE_SHORT_TONES[k / 16]
                } else {
                    0
                }
            });
            training(tones, spaced, DIAGONAL)
        }
        // Random signs stand in for the standard's table, on the same tones.
        Field::HeLong => data_symbol(tones, data, Modulation::Bpsk, Iq::ONE, sign, rng),
        Field::Signal => data_symbol(tones, legacy, Modulation::Bpsk, Iq::ONE, sign, rng),
        Field::RotatedSignal => data_symbol(tones, legacy, Modulation::Bpsk, Iq::I, sign, rng),
    }
}

fn training(tones: &mut Vec<Iq>, values: impl IntoIterator<Item = i8>, axis: Iq) -> i32 {
    tones.extend(values.into_iter().map(|value| axis * f32::from(value)));
    let energy = power(tones) as f32 * tones.len() as f32;
    scale(tones, energy.sqrt().recip());
    -(tones.len() as i32 / 2)
}

fn data_symbol(
    tones: &mut Vec<Iq>,
    shape: &Numerology,
    modulation: Modulation,
    axis: Iq,
    sign: f32,
    rng: &mut Rng,
) -> i32 {
    let (lowest, highest) = (*shape.tones.start(), *shape.tones.end());
    let gap = (1 - shape.gap..shape.gap).filter(|tone| shape.tones.contains(tone));
    let count = (highest - lowest + 1) as usize;
    let amplitude = ((count - gap.clone().count()) as f32).sqrt().recip();
    tones.resize(count, Iq::ZERO);
    modulation.fill(tones, amplitude, rng);
    tones.iter_mut().for_each(|tone| *tone *= axis);
    gap.for_each(|tone| tones[(tone - lowest) as usize] = Iq::ZERO);
    for (&tone, value) in shape
        .pilots
        .iter()
        .zip([1.0, 1.0, 1.0, -1.0].iter().cycle())
    {
        if let Some(pilot) = tones.get_mut((tone - lowest) as usize) {
            *pilot = Iq::from(sign * value * amplitude);
        }
    }
    lowest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pilot_polarity_is_the_standards() {
        let signs: Vec<i8> = iter::repeat_with(pilot_polarity())
            .take(16)
            .map(|sign| sign as i8)
            .collect();
        assert_eq!(
            signs,
            [1, 1, 1, 1, -1, -1, -1, 1, -1, -1, -1, -1, 1, 1, -1, 1]
        );
    }

    #[test]
    fn preambles_last_as_long_as_the_standards() {
        let micros = |format| {
            Frame {
                format,
                modulation: Modulation::Bpsk,
                data_symbols: 0,
            }
            .samples()
                / 20
        };
        assert_eq!(micros(Format::Legacy), 20);
        assert_eq!(micros(Format::Ht { short_guard: true }), 36);
        assert_eq!(
            micros(Format::Vht {
                short_guard: true,
                bonded: false
            }),
            40
        );
        assert_eq!(
            micros(Format::He {
                guard: 64,
                half_band: false
            }),
            52
        );
    }
}
