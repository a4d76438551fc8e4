//! Which cell sent a grid, where in its frame, and how many subcarriers off our centre.

use std::sync::LazyLock;

use super::signature::{self, CATALOGUE, Catalogue, PCIS, PIECES, Signature};
use super::{FRAME, Grid, PILOT_SYMBOLS, SLOT};
use crate::radio::Pci;
use crate::radio::lte::crs_shift;
use crate::spectrum::dsp::vectorised;

/// Whole subcarriers by which a carrier may be off. With the prefix's half, that is 67 kHz.
const MAX_OFFSET: isize = 4;

/// Columns at which the lowest pilot may lie: six shifts, and the offset either way.
const GUESSES: usize = 6 + 2 * MAX_OFFSET as usize;

/// The score in one symbol that makes a guess worth trying on the others.
const PROMISING: f32 = 3.0;

/// Builds the tables that searches use, so that the first search does not have to.
pub fn prepare() {
    LazyLock::force(&CATALOGUE);
}

/// A guess at who sent a grid.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    /// The cell's identity.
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
    rows: Vec<Option<[Signature; GUESSES]>>,
    catalogue: &'static Catalogue,
    /// For each width, the bits in a signature and one over their root.
    widths: [(f32, f32); 3],
}

impl Observed {
    /// For a cell at any place in its frame.
    pub fn new(grid: &Grid) -> Self {
        Self::of_rows(grid, |_| true)
    }

    /// For a cell whose pilots can lie only in the rows that are `wanted`.
    pub fn of_rows(grid: &Grid, wanted: impl Fn(usize) -> bool) -> Self {
        let read = |(index, row)| wanted(index).then(|| signature::read(row, -MAX_OFFSET));
        Self {
            rows: grid.iter().enumerate().map(read).collect(),
            catalogue: &CATALOGUE,
            widths: Signature::bits().map(|bits| (bits as f32, (bits as f32).sqrt().recip())),
        }
    }

    /// The best of all guesses with this identity, if it is credible.
    pub fn find(&self, pci: Pci) -> Option<Match> {
        if pci.0 >= PCIS {
            return None;
        }
        let mut best = Match {
            pci,
            port: 0,
            first: 0,
            offset: 0,
            score: 0.0,
        };
        vectorised!({
            for first in 0..FRAME {
                self.improve(&mut best, 0, first);
            }
            // Port 1 sends the same values three subcarriers on, so it has shown its timing by now.
            let first = best.first;
            self.improve(&mut best, 1, first);
        });
        (best.score >= Match::CREDIBLE).then_some(best)
    }

    #[inline(always)]
    fn improve(&self, best: &mut Match, port: usize, first: usize) {
        for offset in -MAX_OFFSET..=MAX_OFFSET {
            let guess = Match {
                port,
                first,
                offset,
                ..*best
            };
            let score = self.score(guess);
            if score > best.score {
                *best = Match { score, ..guess };
            }
        }
    }

    /// The best score, up to [`Match::CERTAIN`], of any cell.
    ///
    /// There are 635,040 guesses. Only those are scored for which some eight steps in a row are
    /// right, which holds for a cell whose pilots are about as strong as all else on them.
    pub fn any_cell(&self) -> f32 {
        let mut best = 0f32;
        for (row, signatures) in self.rows.iter().enumerate() {
            let Some(signatures) = signatures else {
                continue;
            };
            vectorised!(for (guess, number) in self.promising(signatures) {
                let (pci, slot, symbol) = Catalogue::origin(number);
                let offset = guess as isize - MAX_OFFSET - crs_shift(pci, 0, slot, symbol) as isize;
                if offset.abs() <= MAX_OFFSET {
                    let first = (FRAME + slot * SLOT + symbol - row) % FRAME;
                    best = best.max(self.score(Match {
                        pci,
                        port: 0,
                        first,
                        offset,
                        score: 0.0,
                    }));
                }
            });
            if best >= Match::CERTAIN {
                return Match::CERTAIN;
            }
        }
        best
    }

    /// Which of one symbol's signatures resemble which of the catalogue's.
    ///
    /// The time goes into cache misses. Each pass keeps its items without a branch, so that those
    /// misses overlap.
    #[inline(always)]
    fn promising(&self, signatures: &[Signature; GUESSES]) -> Vec<(usize, usize)> {
        let (mut pairs, mut known) = ([(0, 0); GUESSES * PIECES], 0);
        for (guess, signature) in (0u16..).zip(signatures) {
            for place in 0..PIECES {
                let number = self.catalogue.with_piece(signature, place);
                pairs[known] = (guess, number);
                known += usize::from(number != Catalogue::NONE);
            }
        }
        let mut kept = 0;
        for index in 0..known {
            let (guess, number) = pairs[index];
            let sent = self.catalogue.signature(number.into());
            let score = self.agreement(sent.differences(&signatures[usize::from(guess)]), 1);
            pairs[kept] = (guess, number);
            kept += usize::from(score > PROMISING);
        }
        pairs[..kept]
            .iter()
            .map(|&(guess, number)| (guess.into(), number.into()))
            .collect()
    }

    #[inline(always)]
    fn score(&self, guess: Match) -> f32 {
        let (mut wrong, mut symbols) = ([0; 3], 0);
        for symbol in PILOT_SYMBOLS {
            let lowest = crs_shift(guess.pci, guess.port, 0, symbol) as isize + guess.offset;
            let mut row = (FRAME + symbol - guess.first) % SLOT;
            while let Some(Some(signatures)) = self.rows.get(row) {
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
        self.agreement(wrong, symbols)
    }

    /// The score, over the best of the widths, of so many wrong bits in so many symbols.
    #[inline(always)]
    fn agreement(&self, wrong: [u32; 3], symbols: u32) -> f32 {
        let mut best = 0f32;
        for (wrong, (bits, weight)) in wrong.into_iter().zip(self.widths) {
            best = best.max((bits * symbols as f32 - 2.0 * wrong as f32) * weight);
        }
        best / (symbols as f32).sqrt()
    }
}
