//! Signs of Wi-Fi: the guard intervals of its symbols, and the preamble that opens each frame.

use super::strength;
use crate::radio::Iq;
use crate::radio::wifi::{long_training, short_training};
use crate::spectrum::air::Air;
use crate::spectrum::dsp::{BLOCK, block_powers, greatest, mean, ratio, vectorised};
use crate::spectrum::prefix::{Correlation, Symbol};

/// How many features are added here.
pub const COUNT: usize = 3 * 7 + 2 + 6;

/// Samples in each of the two training fields.
const FIELD: usize = 160;

/// 802.11a, n and ac have symbols of 64 samples and a guard of 16 or 8. 802.11ax has 256, and a
/// guard of 16, 32 or 64.
const FFT_LEN: usize = 64;
const AX_FFT_LEN: usize = 256;

const fn symbol(fft_len: usize, guard: usize) -> Symbol {
    Symbol {
        prefix: guard / BLOCK,
        period: ((fft_len + guard) / BLOCK) as f32,
    }
}

/// Matched filters for the training fields.
pub struct Detector {
    responses: [Vec<Iq>; 2],
}

impl Detector {
    /// Makes the filters.
    pub fn new(air: &mut Air) -> Self {
        let short = short_training().repeat(10);
        let long = &long_training().repeat(3)[3 * FFT_LEN - FIELD..];
        Self {
            responses: [&short, long].map(|field| air.matched_filter(field)),
        }
    }

    /// The search for preambles costs as much as all the rest, and is made only if `in_doubt` says so.
    /// It is told the significance of the surest guard interval.
    pub fn describe(&self, air: &mut Air, in_doubt: impl FnOnce(f32) -> bool, out: &mut Vec<f32>) {
        let signal = air.play(None);
        let powers = block_powers(signal);
        let legacy = Correlation::new(signal, &powers, FFT_LEN);
        let ax = Correlation::new(signal, &powers, AX_FFT_LEN);
        let peaks = [
            legacy.peaks(symbol(FFT_LEN, 16))[0],
            legacy.burst(symbol(FFT_LEN, 16), 48),
            legacy.burst(symbol(FFT_LEN, 16), 14),
            legacy.burst(symbol(FFT_LEN, 8), 100),
            ax.burst(symbol(AX_FFT_LEN, 16), 30),
            ax.burst(symbol(AX_FFT_LEN, 32), 30),
            ax.burst(symbol(AX_FFT_LEN, 64), 30),
        ];
        out.extend(peaks.into_iter().flat_map(strength));
        out.extend([&legacy, &ax].map(|correlation| correlation.repetition(64)));
        let searched = in_doubt(greatest(peaks.map(|peak| peak.significance)));
        out.push(f32::from(searched));
        out.extend(if searched {
            self.preambles(air, &powers)
        } else {
            [0.0; 5]
        });
    }

    /// Each field is matched alone, so that a carrier offset of 50 kHz costs only 2.4 dB.
    fn preambles(&self, air: &mut Air, powers: &[f32]) -> [f32; 5] {
        const SPAN: usize = FIELD / BLOCK;
        let [short, long] = self
            .responses
            .each_ref()
            .map(|response| block_powers(air.play(Some(response))));
        // A block of the filter's output gathers the echoes of 400 ns. The floor is 20 dB down.
        let floor = 0.01 * mean(powers);
        let mut local = vec![floor; powers.len() - 2 * SPAN];
        vectorised!(for shift in (0..2 * SPAN).step_by(2) {
            for (local, power) in local.iter_mut().zip(&powers[shift..]) {
                *local += power / SPAN as f32;
            }
        });
        let over_local = |matched: &[f32]| -> Vec<f32> {
            matched
                .iter()
                .zip(&local)
                .map(|(matched, local)| matched / local)
                .collect()
        };
        let (short, long) = (over_local(&short), over_local(&long[SPAN..]));
        let both: Vec<f32> = short
            .iter()
            .zip(&long)
            .map(|(a, b)| (a * b).sqrt())
            .collect();
        let (best, usual) = (greatest(both.iter().copied()), mean(&both));
        let frames = both.iter().filter(|&&both| both > 5.0 * usual).count() as f32;
        [
            greatest(short),
            greatest(long),
            best,
            ratio(best, usual),
            frames,
        ]
        .map(f32::ln_1p)
    }
}
