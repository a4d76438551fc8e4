//! The resource grid that LTE and NR share, and its way onto the air.

use std::ops::Range;
use std::time::Duration;

use rand::RngExt;

use super::dsp::{RATE, in_samples, turn};
use super::ofdm::{Modulator, Span};
use super::random::{Draw, Rng};
use crate::radio::{Frequency, Iq, WINDOW_LEN};

/// Subcarriers in a physical resource block.
pub(super) const PRB: usize = 12;

/// Symbols in an LTE subframe or an NR slot, with the normal cyclic prefix.
pub(super) const SYMBOLS: usize = 14;

/// The standards count time in periods of 30.72 MHz. This is one, in samples.
const TS: f64 = RATE / 30.72e6;

/// The subcarriers of these resource blocks.
pub(super) fn subcarriers(prbs: &Range<usize>) -> Range<usize> {
    PRB * prbs.start..PRB * prbs.end
}

/// One LTE subframe or NR slot.
pub(super) struct Grid {
    width: usize,
    elements: Vec<Iq>,
    /// From this symbol on, the cyclic prefix is the extended one.
    pub extended_from: usize,
}

impl Grid {
    /// One symbol, lowest subcarrier first.
    pub fn row(&mut self, symbol: usize) -> &mut [Iq] {
        &mut self.elements[symbol * self.width..][..self.width]
    }

    /// The part of one symbol in these resource blocks.
    pub fn blocks(&mut self, symbol: usize, prbs: &Range<usize>) -> &mut [Iq] {
        &mut self.row(symbol)[subcarriers(prbs)]
    }
}

/// Writes `pilots` times `gain` to every `step`th element from `first`.
pub(super) fn comb(row: &mut [Iq], first: usize, step: usize, pilots: &[Iq], gain: Iq) {
    for (element, pilot) in row.iter_mut().skip(first).step_by(step).zip(pilots) {
        *element = pilot * gain;
    }
}

/// Transmitters soften their symbols' edges by up to a third of the prefix, or not at all.
pub(super) fn random_taper(rng: &mut Rng) -> Duration {
    let nanos = rng.random_range(100..800);
    Duration::from_nanos(rng.pick(&[0, nanos]))
}

/// How the subcarriers lie around the carrier.
#[derive(Clone, Copy)]
pub(super) enum Centre {
    /// LTE's downlink leaves the centre one empty (TS 36.211, 6.12).
    Empty,
    /// LTE's uplink is shifted by half a subcarrier (TS 36.211, 5.6).
    Straddled,
    /// NR uses it, and restarts this carrier's phase in every symbol (TS 38.211, 5.4).
    Compensated(Frequency),
}

/// What it takes to turn grids into samples.
pub(super) struct Carrier {
    /// 1 at a subcarrier spacing of 15 kHz, and 2 at 30 kHz.
    pub slots_per_ms: usize,
    pub prbs: usize,
    pub centre: Centre,
    pub taper: Duration,
}

impl Carrier {
    /// Samples from `start`, for which `fill` draws each slot that they touch, given its number.
    ///
    /// 18 MHz of elements of unit power make a signal of unit power.
    pub fn render(
        &self,
        start: Duration,
        len: usize,
        mut fill: impl FnMut(usize, &mut Grid),
    ) -> Vec<Iq> {
        let (start, width) = (in_samples(start), PRB * self.prbs);
        let slot_len = (WINDOW_LEN / self.slots_per_ms) as f64;
        let amplitude = (self.slots_per_ms as f32 / 1200.0).sqrt();
        let mut modulator = Modulator::new(4000 / self.slots_per_ms, 3, in_samples(self.taper));
        let mut grid = Grid {
            width,
            elements: vec![Iq::ZERO; SYMBOLS * width],
            extended_from: SYMBOLS,
        };
        let (mut output, mut tones) = (vec![Iq::ZERO; len], Vec::new());

        for slot in (start / slot_len) as usize..((start + len as f64) / slot_len).ceil() as usize {
            grid.elements.fill(Iq::ZERO);
            grid.extended_from = SYMBOLS;
            fill(slot, &mut grid);
            for symbol in 0..SYMBOLS {
                let mut span = self.span(symbol, symbol >= grid.extended_from);
                let in_subframe =
                    (slot % self.slots_per_ms) as f64 * slot_len + span.start + span.prefix;
                span.start += slot as f64 * slot_len - start;
                if !modulator.reaches(span, len) {
                    continue;
                }
                let (shift, gain) = match self.centre {
                    Centre::Empty => (0.0, Iq::ONE),
                    Centre::Straddled => (0.5, Iq::ONE),
                    Centre::Compensated(carrier) => {
                        (0.0, turn(-(carrier.hz() as f64) * in_subframe / RATE))
                    }
                };
                tones.clear();
                tones.extend(
                    grid.row(symbol)
                        .iter()
                        .map(|element| element * (gain * amplitude)),
                );
                if let Centre::Empty = self.centre {
                    tones.insert(width / 2, Iq::ZERO);
                }
                modulator.add(&mut output, span, shift - (width / 2) as f64, &tones);
            }
        }
        output
    }

    /// A symbol's place in its slot. The first normal prefix of each half millisecond is longer.
    fn span(&self, symbol: usize, extended: bool) -> Span {
        let (body, per_half_ms) = (2048 / self.slots_per_ms, 7 * self.slots_per_ms);
        let (start, prefix) = if extended {
            (symbol * (body + body / 4), body / 4)
        } else {
            let prefix = 144 / self.slots_per_ms;
            let extra = if symbol.is_multiple_of(per_half_ms) {
                16
            } else {
                0
            };
            (
                symbol * (body + prefix) + 16 * symbol.div_ceil(per_half_ms),
                prefix + extra,
            )
        };
        Span {
            start: start as f64 * TS,
            prefix: prefix as f64 * TS,
            len: (prefix + body) as f64 * TS,
        }
    }
}
