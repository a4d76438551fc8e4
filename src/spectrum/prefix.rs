//! Finds OFDM by its cyclic prefix: a stretch that recurs one FFT length later, once per symbol.

use std::f32::consts::TAU;
use std::ops::Range;

use super::dsp::{BLOCK, coarsen, energy, lag_products, mean, ratio, vectorised};
use crate::radio::Iq;

/// The shape of a symbol, in [`BLOCK`]s.
#[derive(Clone, Copy)]
pub struct Symbol {
    /// The length of the prefix.
    pub prefix: usize,
    /// The mean distance from one symbol to the next.
    pub period: f32,
}

/// A signal's correlation with itself at one lag, block by block.
pub struct Correlation {
    products: Vec<Iq>,
    powers: Vec<f32>,
}

/// A timing at which the correlation recurs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Peak {
    /// A sample at which a prefix starts.
    pub start: usize,
    /// The carrier offset in subcarriers, from -0.5 to 0.5: whole subcarriers do not show.
    pub offset: f32,
    /// The share of the power there that recurs, 0 to 1.
    pub coefficient: f32,
    /// The peak's power over what white noise gives on average.
    pub significance: f32,
    /// The peak's power over that of all timings. A narrow signal inflates the significance of
    /// every timing alike, and leaves this alone.
    pub contrast: f32,
}

impl Correlation {
    /// `powers` are the signal's block powers.
    pub fn new(signal: &[Iq], powers: &[f32], lag: usize) -> Self {
        // Loud stretches are turned down, so that one burst does not drown the rest of the window.
        const STRETCH: usize = 8;
        let mut products = lag_products(signal, lag);
        let both = powers.iter().zip(&powers[lag / BLOCK..]);
        let mut powers: Vec<f32> = both.map(|(early, late)| (early + late) / 2.0).collect();
        vectorised!({
            let (local, overall) = (coarsen(&powers, STRETCH), mean(&powers));
            products.truncate(local.len() * STRETCH);
            let products = products.as_chunks_mut::<STRETCH>().0.iter_mut();
            let stretches = products.zip(powers.as_chunks_mut::<STRETCH>().0);
            for ((products, powers), local) in stretches.zip(local) {
                let gain = ratio(1.0, local + overall);
                products.iter_mut().for_each(|product| *product *= gain);
                powers.iter_mut().for_each(|power| *power *= gain);
            }
        });
        Self { products, powers }
    }

    /// The two strongest timings over the whole window, at least a prefix apart.
    pub fn peaks(&self, symbol: Symbol) -> [Peak; 2] {
        let fold = self.fold(symbol, 0..self.products.len());
        let len = fold.sums.len();
        let first = fold.strongest(|_| true);
        let apart = |phase: usize| phase.abs_diff(first).min(len - phase.abs_diff(first));
        let second = fold.strongest(|phase| apart(phase) >= symbol.prefix);
        [first, second].map(|phase| fold.peak(phase))
    }

    /// The most significant timing within any run of `count` symbols. Each frame of a bursty
    /// signal has its own timing.
    pub fn burst(&self, symbol: Symbol, count: usize) -> Peak {
        let len = (count as f32 * symbol.period) as usize;
        let last = self.products.len() - len;
        let steps = (2 * last).div_ceil(len);
        let runs = (0..=steps).map(|step| {
            let first = last * step / steps;
            let fold = self.fold(symbol, first..first + len);
            let phase = fold.strongest(|_| true);
            (fold.significance(phase), phase, fold)
        });
        let best = runs.max_by(|a, b| a.0.total_cmp(&b.0));
        best.map_or_else(Peak::default, |(_, phase, fold)| fold.peak(phase))
    }

    /// The correlation's strength over whole stretches of `len` blocks, whatever its phase in each.
    /// Symbols that fill only every few subcarriers repeat within themselves.
    pub fn repetition(&self, len: usize) -> f32 {
        let strength = |stretch: &[Iq]| stretch.iter().sum::<Iq>().norm_sqr().sqrt();
        let total = self.products.chunks(len).map(strength).sum();
        ratio(total, mean(&self.powers) * self.powers.len() as f32)
    }

    fn fold(&self, symbol: Symbol, blocks: Range<usize>) -> Fold<'_> {
        let (products, len) = (&self.products[blocks.clone()], symbol.period as usize);
        let mut folded = Vec::with_capacity(len + symbol.prefix);
        folded.resize(len, Iq::ZERO);
        let total = vectorised!({
            for start in symbol.starts(products.len()) {
                for (sum, product) in folded.iter_mut().zip(&products[start..]) {
                    *sum += product;
                }
            }
            energy(products)
        });
        // What recurs at every timing alike is no prefix.
        let share = symbol.prefix as f32 / len as f32;
        let steady = folded.iter().sum::<Iq>() * share;
        let mut sum = folded[..symbol.prefix].iter().sum::<Iq>() - steady;
        folded.extend_from_within(..symbol.prefix);
        for phase in 0..len {
            let change = folded[phase + symbol.prefix] - folded[phase];
            folded[phase] = sum;
            sum += change;
        }
        folded.truncate(len);
        Fold {
            sums: folded,
            // The floor keeps the ringing in a noiseless gap from counting.
            noise: (total + 1e-4 * products.len() as f32) * share * (1.0 - share),
            powers: &self.powers[blocks],
            symbol,
        }
    }
}

impl Symbol {
    /// Where each symbol starts within `len` blocks, if one starts at zero.
    #[inline(always)]
    fn starts(self, len: usize) -> impl Iterator<Item = usize> {
        (0..)
            .map(move |index: u16| (f32::from(index) * self.period + 0.5) as usize)
            .take_while(move |&start| start < len)
    }
}

/// The correlation summed over each symbol's prefix, for every timing.
struct Fold<'a> {
    sums: Vec<Iq>,
    noise: f32,
    powers: &'a [f32],
    symbol: Symbol,
}

impl Fold<'_> {
    fn strongest(&self, allowed: impl Fn(usize) -> bool) -> usize {
        // The bits of floats without a sign order as the floats do.
        let phases = (0..self.sums.len()).filter(|&phase| allowed(phase));
        let best = phases.max_by_key(|&phase| self.sums[phase].norm_sqr().to_bits());
        best.unwrap_or_default()
    }

    fn significance(&self, phase: usize) -> f32 {
        self.sums[phase].norm_sqr() / self.noise
    }

    fn peak(&self, phase: usize) -> Peak {
        let (sum, len) = (self.sums[phase], self.sums.len());
        let prefix = |start: usize| {
            let blocks = (phase..phase + self.symbol.prefix).map(move |i| start + i % len);
            blocks.filter_map(|block| self.powers.get(block))
        };
        let power: f32 = self.symbol.starts(self.powers.len()).flat_map(prefix).sum();
        Peak {
            start: phase * BLOCK,
            offset: sum.arg() / TAU,
            coefficient: ratio(sum.norm(), power).min(1.0),
            significance: self.significance(phase),
            contrast: ratio(sum.norm_sqr() * len as f32, energy(&self.sums)),
        }
    }
}
