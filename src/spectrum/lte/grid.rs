//! From samples to subcarriers and back.

use std::f32::consts::TAU;

use rustfft::FftDirection::{Forward, Inverse};

use super::{FFT_LEN, PREFIX_LEN, SYMBOL, WINDOW_LEN};
use crate::radio::Iq;
use crate::spectrum::dsp::{BLOCK, Fourier, vectorised};
use crate::spectrum::prefix::Peak;

/// Each FFT starts this many samples before its symbol's prefix ends, so that a timing error or an
/// early echo does not bring the next symbol in.
const EARLY: usize = 20;

/// One row of [`FFT_LEN`] subcarriers per symbol, with the cell's centre in the middle.
pub type Grid = [[Iq; FFT_LEN]];

/// Where the FFT of each whole symbol starts, at a timing that the prefix gave.
pub fn symbol_starts(peak: Peak) -> Vec<usize> {
    let period = SYMBOL.period * BLOCK as f32;
    let first = (peak.start + PREFIX_LEN - EARLY) as f32 % period;
    (0..)
        .map(|index: u8| (first + f32::from(index) * period).round() as usize)
        .take_while(|start| start + FFT_LEN <= WINDOW_LEN)
        .collect()
}

/// An OFDM receiver and transmitter for LTE's subcarrier spacing.
pub struct Demodulator {
    fourier: Fourier,
    /// One symbol's worth of the rotation that undoes the carrier offset.
    rotation: Vec<Iq>,
    /// The symbols that were last demodulated.
    pub grid: Vec<[Iq; FFT_LEN]>,
}

impl Demodulator {
    /// With an empty grid.
    pub fn new() -> Self {
        Self {
            fourier: Fourier::new(),
            rotation: vec![Iq::ZERO; FFT_LEN],
            grid: Vec::new(),
        }
    }

    /// Fills the grid from the samples at `starts`, whose carrier is `offset` subcarriers high.
    /// A subcarrier's power is [`FFT_LEN`] times that of samples with the same density.
    pub fn demodulate(&mut self, signal: &[Iq], starts: &[usize], offset: f32) {
        const STRIDE: usize = 32;
        let turn = |n: usize| Iq::cis(-TAU * offset * n as f32 / FFT_LEN as f32);
        let fine: [Iq; STRIDE] = std::array::from_fn(turn);
        for (index, run) in self.rotation.as_chunks_mut().0.iter_mut().enumerate() {
            let coarse = turn(index * STRIDE);
            *run = fine.map(|fine| fine * coarse);
        }
        self.grid.resize(starts.len(), [Iq::ZERO; FFT_LEN]);
        vectorised!(for (row, &start) in self.grid.iter_mut().zip(starts) {
            for ((out, sample), turn) in row.iter_mut().zip(&signal[start..]).zip(&self.rotation) {
                *out = sample * turn;
            }
            // The early samples are a copy of the symbol's end, and go there.
            row.rotate_left(EARLY);
        });
        self.fourier
            .run(Forward, FFT_LEN, self.grid.as_flattened_mut());
    }

    /// Undoes [`Self::demodulate`] in place: each row becomes the samples from its start on.
    pub fn modulate(&mut self) {
        self.fourier
            .run(Inverse, FFT_LEN, self.grid.as_flattened_mut());
        vectorised!(for row in &mut self.grid {
            row.rotate_right(EARLY);
            for (sample, turn) in row.iter_mut().zip(&self.rotation) {
                *sample *= turn.conj() / FFT_LEN as f32;
            }
        });
    }
}
