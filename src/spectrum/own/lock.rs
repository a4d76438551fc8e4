//! Where our cell is in a window: its symbols to the sample, its carrier and its bandwidth.

use std::f32::consts::TAU;
use std::ops::Range;

use crate::radio::lte::{CRS_LEN, crs, crs_shift};
use crate::radio::{Iq, Pci};
use crate::spectrum::air::RINGING;
use crate::spectrum::dsp::ratio;
use crate::spectrum::lte::{
    Demodulator, FFT_LEN, FRAME, Grid, Match, Observed, PILOT_SYMBOLS, PILOTS, PREFIX_LEN, SLOT,
    WINDOW_LEN, column, symbol_starts,
};
use crate::spectrum::prefix::Peak;

/// LTE's bandwidths in resource blocks.
pub const WIDTHS: [usize; 6] = [6, 15, 25, 50, 75, 100];

/// How many samples of a prefix, just before the FFT's start, are taken to be free of echoes of
/// the symbol before. That allows echoes of 2 µs.
const CLEAN: usize = 30;

/// One whole symbol of our cell.
#[derive(Clone, Copy)]
pub struct Symbol {
    /// Its number within the frame.
    pub index: usize,
    /// The sample at which its FFT starts.
    pub start: usize,
}

impl Symbol {
    /// The clean samples of its prefix that lie within the window.
    pub fn clean_prefix(self) -> Range<usize> {
        self.start.saturating_sub(CLEAN).max(RINGING)..self.start
    }

    /// Whether antenna ports 0 and 1 send pilots in it.
    pub fn has_pilots(self) -> bool {
        PILOT_SYMBOLS.contains(&(self.index % SLOT))
    }

    /// Where one port's pilots lie in a cell of `blocks`, counted as in a 20 MHz cell; nowhere if
    /// this symbol has none.
    pub fn pilot_subcarriers(
        self,
        pci: Pci,
        port: usize,
        blocks: usize,
    ) -> impl Iterator<Item = usize> {
        let shift = crs_shift(pci, port, self.index / SLOT, self.index % SLOT);
        let blocks = if self.has_pilots() { blocks } else { 0 };
        (PILOTS / 2 - blocks..PILOTS / 2 + blocks).map(move |m| 6 * m + shift)
    }

    /// The columns and values of those pilots, if there are any.
    pub fn pilots(self, pci: Pci, port: usize, blocks: usize) -> Option<Vec<(usize, Iq)>> {
        self.has_pilots().then(|| {
            let values = crs(pci, self.index / SLOT, self.index % SLOT);
            let pilot = |k: usize| (column(k), values[k / 6 + (CRS_LEN - PILOTS) / 2]);
            self.pilot_subcarriers(pci, port, blocks)
                .map(pilot)
                .collect()
        })
    }
}

/// Our cell, found.
pub struct Lock {
    /// Its identity.
    pub pci: Pci,
    /// The antenna port that is heard best.
    pub port: usize,
    /// The cell's width in resource blocks.
    pub blocks: usize,
    /// Subcarriers by which its carrier is high.
    pub offset: f32,
    /// Its 12 to 14 whole symbols.
    pub symbols: Vec<Symbol>,
}

impl Lock {
    /// Finds the cell if its prefixes are at `timing`.
    pub fn acquire(
        signal: &[Iq],
        pci: Pci,
        timing: Peak,
        demodulator: &mut Demodulator,
    ) -> Option<Self> {
        let starts = symbol_starts(timing);
        demodulator.demodulate(signal, &starts, timing.offset);
        let found = Observed::new(&demodulator.grid).find(pci)?;
        let (blocks, delay) = width_and_delay(&demodulator.grid, found);

        // Counted from a frame earlier, so that the symbol before the first has a number too.
        let first = FRAME + found.first;
        let lead =
            |(row, &start): (usize, &usize)| start as f32 - sample_in_frame(first + row) as f32;
        let leads: f32 = starts.iter().enumerate().map(lead).sum();
        let origin = (leads / starts.len() as f32 + delay).round() as isize;
        let whole = |index: usize| {
            let start = sample_in_frame(index).checked_add_signed(origin)?;
            let index = index % FRAME;
            (start > RINGING && start + FFT_LEN <= WINDOW_LEN - RINGING)
                .then_some(Symbol { index, start })
        };
        let mut lock = Self {
            pci,
            port: found.port,
            blocks,
            offset: timing.offset + found.offset as f32,
            symbols: (first - 1..=first + 2 * SLOT).filter_map(whole).collect(),
        };
        let copies = lock.symbols.iter().flat_map(|symbol| symbol.clean_prefix());
        let turn: Iq = copies.map(|n| signal[n + FFT_LEN] * signal[n].conj()).sum();
        lock.offset += (turn * lock.unturn()).arg() / TAU;
        Some(lock)
    }

    /// Where each symbol's FFT starts.
    pub fn starts(&self) -> Vec<usize> {
        self.symbols.iter().map(|symbol| symbol.start).collect()
    }

    /// What turns a sample back to the phase of its copy in the prefix.
    pub fn unturn(&self) -> Iq {
        Iq::cis(-TAU * self.offset)
    }

    /// The columns of a resource block, counted from the cell's lower edge.
    pub fn block(&self, block: usize) -> Range<usize> {
        let lowest = 3 * PILOTS - 6 * self.blocks + 12 * block;
        column(lowest)..column(lowest + 11) + 1
    }

    /// The columns of the whole cell.
    pub fn band(&self) -> Range<usize> {
        self.block(0).start..self.block(self.blocks - 1).end
    }
}

/// Where a symbol starts, but for a constant. The longer prefix comes before a slot's first.
fn sample_in_frame(index: usize) -> usize {
    index / SLOT * (WINDOW_LEN / 2) + index % SLOT * (FFT_LEN + PREFIX_LEN)
}

/// The cell's width in resource blocks, and by how many samples it is later than the grid.
///
/// A delay turns the phase by the same step from each pilot to the next, as far out as there are any.
fn width_and_delay(grid: &Grid, found: Match) -> (usize, f32) {
    /// Steps at random agree this well once in 100,000.
    const AGREEMENT: f32 = 11.5;
    // By the narrowest cell that has both pilots: the steps' sum, and their count.
    let mut rings = [(Iq::ZERO, 0.0); WIDTHS.len()];
    for (row, subcarriers) in grid.iter().enumerate() {
        let index = (found.first + row) % FRAME;
        let pilots = Symbol { index, start: 0 }.pilots(found.pci, found.port, PILOTS / 2);
        let channel = |&(column, sent): &(usize, Iq)| {
            subcarriers[column.wrapping_add_signed(found.offset)] * sent.conj()
        };
        let channel: Vec<Iq> = pilots.iter().flatten().map(channel).collect();
        for (m, pair) in channel.windows(2).enumerate() {
            let reach = m.abs_diff(PILOTS / 2 - 1);
            let (sum, count) = &mut rings[WIDTHS.partition_point(|&width| width <= reach)];
            let step = pair[1] * pair[0].conj();
            *sum += step * ratio(1.0, step.norm_sqr().sqrt());
            *count += 1.0;
        }
    }
    let agrees = |(sum, count): &(Iq, f32)| sum.norm_sqr() > AGREEMENT * count;
    let widest = rings.iter().rposition(agrees).unwrap_or_default();
    let step: Iq = rings[..=widest].iter().map(|(sum, _)| sum).sum();
    (WIDTHS[widest], -step.arg() / TAU * FFT_LEN as f32 / 6.0)
}
