//! Estimates the channel from our cell, and subtracts our pilots.
//!
//! Each symbol is estimated alone, so that neither a drifting clock nor a moving reflector leaves
//! anything behind. Across frequency the channel is a sum of short delays: whatever part of the
//! received pilots no such sum explains came from elsewhere.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use ndarray::{Array1, Array2, Axis};

use super::lock::{Lock, WIDTHS};
use crate::radio::Iq;
use crate::spectrum::dsp::ratio;
use crate::spectrum::lte::{FFT_LEN, Grid, PILOTS, column};

/// Paths may be this many samples, 1.6 µs, before or after their mean.
const SPREAD: usize = 30;

/// For each of [`WIDTHS`], orthonormal rows that span every channel within [`SPREAD`].
static BASES: LazyLock<[Array2<f32>; WIDTHS.len()]> = LazyLock::new(|| WIDTHS.map(basis));

/// What our pilots tell. Powers are per subcarrier.
pub struct Pilots {
    /// How many antenna ports were heard, 1 or 2.
    pub ports: usize,
    /// Our own power.
    pub power: f32,
    /// The power of everything else: one row per symbol with pilots, one column per resource block.
    pub others: Array2<f32>,
}

impl Pilots {
    /// Subtracts the pilots of each port that is heard.
    pub fn subtract(grid: &mut Grid, lock: &Lock) -> Self {
        let basis = &BASES[WIDTHS.partition_point(|&width| width < lock.blocks)];
        // The share of any other signal that the estimate cannot tell from a channel.
        let absorbed = basis.nrows() as f32 / basis.ncols() as f32;
        let [best, other] =
            [lock.port, 1 - lock.port].map(|port| Fit::new(grid, lock, port, basis));
        best.subtract(grid);
        // Where there is no second port, its place holds data.
        let both = other.explained() > (1.0 + absorbed) / 2.0;
        if both {
            other.subtract(grid);
        }
        // The estimate follows the outermost pilots closely, and so leaves less of others there.
        let left = 1.0 - (basis * basis).sum_axis(Axis(0));
        let error = &best.received - &best.estimate;
        let shape = (best.places.len(), lock.blocks);
        let others = Array2::from_shape_fn(shape, |(symbol, block)| {
            let (mut power, mut share) = (0.0, 0.0);
            for m in (2 * block).saturating_sub(2)..(2 * block + 4).min(left.len()) {
                power += error[[2 * symbol, m]].powi(2) + error[[2 * symbol + 1, m]].powi(2);
                share += left[m];
            }
            power / share
        });
        Self {
            ports: 1 + usize::from(both),
            power: best.power() + if both { other.power() } else { 0.0 },
            others,
        }
    }
}

/// One port's channel. The matrices have two rows per symbol: real and imaginary parts.
struct Fit {
    /// Each symbol's row in the grid, and its pilots.
    places: Vec<(usize, Vec<(usize, Iq)>)>,
    received: Array2<f32>,
    estimate: Array2<f32>,
}

impl Fit {
    fn new(grid: &Grid, lock: &Lock, port: usize, basis: &Array2<f32>) -> Self {
        let symbols = lock.symbols.iter().enumerate();
        let places: Vec<_> = symbols
            .filter_map(|(row, symbol)| Some((row, symbol.pilots(lock.pci, port, lock.blocks)?)))
            .collect();
        let mut received = Array2::zeros((2 * places.len(), basis.ncols()));
        for (symbol, (row, pilots)) in places.iter().enumerate() {
            for (m, &(column, sent)) in pilots.iter().enumerate() {
                let channel = grid[*row][column] * sent.conj();
                received[[2 * symbol, m]] = channel.re;
                received[[2 * symbol + 1, m]] = channel.im;
            }
        }
        let estimate = received.dot(&basis.t()).dot(basis);
        Self {
            places,
            received,
            estimate,
        }
    }

    fn subtract(&self, grid: &mut Grid) {
        for (symbol, (row, pilots)) in self.places.iter().enumerate() {
            for (m, &(column, sent)) in pilots.iter().enumerate() {
                let [re, im] = [0, 1].map(|part| self.estimate[[2 * symbol + part, m]]);
                grid[*row][column] -= Iq::new(re, im) * sent;
            }
        }
    }

    fn power(&self) -> f32 {
        2.0 * self.estimate.pow2().mean().unwrap_or_default()
    }

    /// The share of the received power that a channel explains.
    fn explained(&self) -> f32 {
        ratio(self.estimate.pow2().sum(), self.received.pow2().sum())
    }
}

/// Gram-Schmidt over the responses of single paths, always taking the one that is explained worst.
/// Delays either way pair up as cosine and sine, so the basis is real.
fn basis(blocks: usize) -> Array2<f32> {
    /// The error, at most, with which a single path is represented: -50 dB.
    const ERROR: f64 = 1e-5;
    let pilots = PILOTS / 2 - blocks..PILOTS / 2 + blocks;
    let frequencies = Array1::from_iter(pilots.map(|m| column(6 * m) as f64 / FFT_LEN as f64));
    let phases = (0..=2 * SPREAD).map(|halves| &frequencies * (TAU * halves as f64 / 2.0));
    let mut paths: Vec<_> = phases
        .flat_map(|phase| [phase.cos(), phase.sin()])
        .collect();
    let mut rows = Vec::new();
    while let Some(worst) = paths.iter().max_by(|a, b| a.dot(*a).total_cmp(&b.dot(*b)))
        && worst.dot(worst) > ERROR * blocks as f64
    {
        let row = worst / worst.dot(worst).sqrt();
        for path in &mut paths {
            let explained = path.dot(&row);
            path.scaled_add(-explained, &row);
        }
        rows.push(row);
    }
    Array2::from_shape_fn((rows.len(), 2 * blocks), |(row, m)| rows[row][m] as f32)
}
