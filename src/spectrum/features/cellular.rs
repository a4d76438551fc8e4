//! Signs of LTE and NR: their cyclic prefixes, their combs of pilots, and LTE's pilots by name.

use std::f32::consts::TAU;

use super::strength;
use crate::radio::Iq;
use crate::spectrum::dsp::{BLOCK, energy, greatest, ratio, sum_by, vectorised};
use crate::spectrum::lte::{self, Demodulator, FFT_LEN, Grid, Match, Observed, symbol_starts};
use crate::spectrum::prefix::{Correlation, Symbol};

/// How many features are added here.
pub const COUNT: usize = 6 * 3 + 5 + GRID_COUNT;
const GRID_COUNT: usize = 2 * TRAITS;
const TRAITS: usize = 6;

/// LTE with the extended prefix, and NR at 30 kHz.
const EXTENDED: Symbol = Symbol {
    prefix: 40,
    period: 200.0,
};
const NR_30: Symbol = Symbol {
    prefix: 6,
    period: lte::SYMBOL.period / 2.0,
};

/// Noise passes this in about one window of 20. Below it the timing is a guess, and demodulating
/// at that timing would show nothing.
const WORTH_DEMODULATING: f32 = 7.5;

/// A cell whose pilots are strong enough to name has a prefix at least this significant.
const WORTH_SEARCHING: f32 = 14.0;

/// `powers` are the signal's block powers. Returns the significance of the surest prefix.
pub fn describe(
    signal: &[Iq],
    powers: &[f32],
    demodulator: &mut Demodulator,
    out: &mut Vec<f32>,
) -> f32 {
    let at_15 = Correlation::new(signal, powers, FFT_LEN);
    let at_30 = Correlation::new(signal, powers, FFT_LEN / 2);
    let [first, second] = at_15.peaks(lte::SYMBOL);
    let peaks = [
        first,
        second,
        at_15.burst(lte::SYMBOL, 4),
        at_15.peaks(EXTENDED)[0],
        at_30.peaks(NR_30)[0],
        at_30.burst(NR_30, 6),
    ];
    let significance = greatest(peaks.map(|peak| peak.significance));
    out.extend(peaks.into_iter().flat_map(strength));
    out.extend([&at_15, &at_30].map(|correlation| correlation.repetition(FFT_LEN / 2 / BLOCK)));
    // The uplink lies half a subcarrier off the carrier, which shows if the radios are in tune.
    out.push(first.coefficient * (TAU * first.offset).cos());

    let demodulated = first.significance > WORTH_DEMODULATING;
    out.push(f32::from(demodulated));
    if !demodulated {
        out.extend([0.0; 1 + GRID_COUNT]);
        return significance;
    }
    demodulator.demodulate(signal, &symbol_starts(first), first.offset);
    let score = match first.significance > WORTH_SEARCHING {
        true => Observed::new(&demodulator.grid).any_cell(),
        false => 0.0,
    };
    out.push(score / Match::CERTAIN);
    if score < Match::CERTAIN {
        out.extend(describe_grid(&demodulator.grid));
    } else {
        out.extend([0.0; GRID_COUNT]);
    }
    significance
}

/// Each trait's mean over the symbols by their power, and its greatest.
fn describe_grid(grid: &Grid) -> Vec<f32> {
    let symbols: Vec<(f32, [f32; TRAITS])> = grid.iter().map(traits).collect();
    let total: f32 = symbols.iter().map(|(power, _)| power).sum();
    let summary = |index: usize| {
        let weighted = symbols.iter().map(|(power, traits)| power * traits[index]);
        // A noiseless recording's empty symbols hold patterns of their own.
        let heard = symbols.iter().filter(|(power, _)| *power > 1e-3 * total);
        [
            ratio(weighted.sum(), total),
            greatest(heard.map(|(_, traits)| traits[index])),
        ]
    };
    (0..TRAITS).flat_map(summary).collect()
}

/// A symbol's power, and its traits:
/// - how much of it lies on every 2nd, 3rd, 4th and 6th subcarrier, as the pilots of NR and LTE do;
/// - how alike neighbouring subcarriers are in power, which is 1 for QPSK, and 0.5 for noise and for
///   the uplink's SC-FDMA;
/// - how evenly its phase bends, which is 1 for the Zadoff-Chu pilots of LTE's uplink and of DroneID.
fn traits(row: &[Iq; FFT_LEN]) -> (f32, [f32; TRAITS]) {
    const CYCLE: usize = 24;
    let mut powers = [0.0; FFT_LEN];
    // Each half is folded alone, because LTE's comb skips the centre.
    let mut halves = [[0.0; CYCLE]; 2];
    let [alike, bend] = vectorised!({
        for (power, x) in powers.iter_mut().zip(row) {
            *power = x.norm_sqr();
        }
        for (sums, half) in halves.iter_mut().zip(powers.chunks(FFT_LEN / 2)) {
            for cycle in half.rchunks_exact(CYCLE) {
                sums.iter_mut()
                    .zip(cycle)
                    .for_each(|(sum, power)| *sum += power);
            }
        }
        let mut steps = [Iq::ZERO; FFT_LEN];
        for ((step, x), next) in steps.iter_mut().zip(row).zip(&row[1..]) {
            *step = next * x.conj();
        }
        let (mut bends, stepped) = ([Iq::ZERO; 8], energy(&steps));
        let [lower, upper] = [&steps, &steps[1..]].map(|steps| steps.as_chunks::<8>().0);
        for (steps, next) in lower.iter().zip(upper) {
            for lane in 0..8 {
                bends[lane] += next[lane] * steps[lane].conj();
            }
        }
        let bend = bends.iter().sum::<Iq>().norm();
        [
            ratio(stepped, sum_by(&powers, |x| x * x)),
            ratio(bend, stepped),
        ]
    });
    let total = halves.as_flattened().iter().sum();
    let comb = |spacing: usize| {
        let excess = |sums: &[f32; CYCLE]| {
            let tooth = |first: usize| sums[first..].iter().step_by(spacing).sum();
            greatest((0..spacing).map(tooth)) - sums.iter().sum::<f32>() / spacing as f32
        };
        ratio(halves.iter().map(excess).sum(), total)
            .max(0.0)
            .sqrt()
    };
    (total, [comb(2), comb(3), comb(4), comb(6), alike, bend])
}
