//! Which cell sent a grid, where in its frame, and how many subcarriers off our centre.

use std::sync::LazyLock;

use super::signature::{self, CATALOGUE, Catalogue, PCIS, Signature};
use super::{FRAME, Grid, PILOT_SYMBOLS, SLOT};
use crate::radio::Pci;
use crate::radio::lte::crs_shift;
use crate::spectrum::dsp::vectorised;

/// Whole subcarriers by which a carrier may be off. With the prefix's half, that is 67 kHz.
const MAX_OFFSET: isize = 4;

/// Columns at which the lowest pilot may lie: six shifts, and the offset either way.
const GUESSES: usize = 6 + 2 * MAX_OFFSET as usize;

/// Builds the tables that searches use, so that the first search does not have to.
pub fn prepare() {
    LazyLock::force(&CATALOGUE);
}

/// A guess at who sent a grid.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub pci: Pci,
    /// The antenna port, 0 or 1, whose pilots are meant.
    pub port: usize,
    /// The symbol of the frame that the grid's first row holds.
    pub first: usize,
    /// Whole subcarriers by which the carrier is high.
    pub offset: isize,
    /// By how many standard deviations the pilots agree with the guess more than chance would.
    pub score: f32,
}

impl Match {
    /// Chance reaches this score in about one search of 10,000.
    pub const CREDIBLE: f32 = 5.7;
    /// A search ends at this score, because no better one would change anything.
    pub const CERTAIN: f32 = 9.0;
}

/// A grid's signatures, by row and by where the pilots might lie.
pub struct Observed {
    rows: Vec<[Signature; GUESSES]>,
    catalogue: &'static Catalogue,
    bits: [u32; 3],
}

impl Observed {
    pub fn new(grid: &Grid) -> Self {
        let read = |row| signature::read(row, -MAX_OFFSET);
        Self {
            rows: grid.iter().map(read).collect(),
            catalogue: &CATALOGUE,
            bits: Signature::bits(),
        }
    }

    /// The best of all guesses with this identity, if it is credible.
    pub fn find(&self, pci: Pci) -> Option<Match> {
        let mut best = Match {
            pci,
            port: 0,
            first: 0,
            offset: 0,
            score: 0.0,
        };
        if pci.0 >= PCIS {
            return None;
        }
        vectorised!(for port in 0..2 {
            for first in 0..FRAME {
                for offset in -MAX_OFFSET..=MAX_OFFSET {
                    let guess = Match {
                        port,
                        first,
                        offset,
                        ..best
                    };
                    let score = self.score(guess);
                    if score > best.score {
                        best = Match { score, ..guess };
                    }
                }
            }
        });
        (best.score >= Match::CREDIBLE).then_some(best)
    }

    /// The best score, up to [`Match::CERTAIN`], of any cell but `except`.
    ///
    /// There are 635,040 guesses. Only those are scored for which some eight steps in a row are
    /// right, which holds for a cell whose pilots are about as strong as all else on them.
    pub fn any_cell(&self, except: Option<Pci>) -> f32 {
        let mut best = 0f32;
        vectorised!(for (row, signatures) in self.rows.iter().enumerate() {
            for (lowest, signature) in (-MAX_OFFSET..).zip(signatures) {
                for number in self.catalogue.alike(signature) {
                    let (pci, slot, symbol) = Catalogue::origin(number);
                    let offset = lowest - crs_shift(pci, 0, slot, symbol) as isize;
                    if offset.abs() <= MAX_OFFSET && Some(pci) != except {
                        let first = (FRAME + slot * SLOT + symbol - row) % FRAME;
                        best = best.max(self.score(Match {
                            pci,
                            port: 0,
                            first,
                            offset,
                            score: 0.0,
                        }));
                    }
                }
            }
            if best >= Match::CERTAIN {
                break;
            }
        });
        best.min(Match::CERTAIN)
    }

    #[inline(always)]
    fn score(&self, guess: Match) -> f32 {
        let (mut wrong, mut symbols) = ([0; 3], 0);
        for symbol in PILOT_SYMBOLS {
            let lowest = crs_shift(guess.pci, guess.port, 0, symbol) as isize + guess.offset;
            let mut row = (FRAME + symbol - guess.first) % SLOT;
            while let Some(signatures) = self.rows.get(row) {
                let sent =
                    self.catalogue
                        .sent(guess.pci, (guess.first + row) % FRAME / SLOT, symbol);
                let differences = sent.differences(&signatures[(lowest + MAX_OFFSET) as usize]);
                for (wrong, differences) in wrong.iter_mut().zip(differences) {
                    *wrong += differences;
                }
                symbols += 1;
                row += SLOT;
            }
        }
        let mut best = 0f32;
        for (wrong, bits) in wrong.into_iter().zip(self.bits) {
            let bits = (bits * symbols) as f32;
            best = best.max((bits - 2.0 * wrong as f32) / bits.sqrt());
        }
        best
    }
}
