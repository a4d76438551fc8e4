//! How much power there is in the places where our cell puts none, or none that we cannot predict.

use ndarray::{Array2, Axis};

use super::lock::Lock;
use super::pilots::Pilots;
use crate::radio::Iq;
use crate::spectrum::dsp::{coarsen, energy, level, mean, quantiles, ratio};
use crate::spectrum::lte::{FFT_LEN, Grid, SLOT, column};

/// How many numbers [`Openings::features`] gives.
pub const FEATURE_COUNT: usize = 36;

/// Powers per subcarrier.
pub struct Openings {
    /// Of our pilots.
    pub own: f32,
    /// Of everything else on our pilots, by resource block.
    pub by_block: Vec<f32>,
    /// The same, by symbol with pilots.
    by_pilot_symbol: Vec<f32>,
    /// Of everything that does not recur with our prefix, by symbol.
    pub by_symbol: Vec<f32>,
    /// Of everything but our pilots, by symbol and resource block.
    pub tiles: Array2<f32>,
    /// Just outside our band and a little further out; the quieter side first.
    guards: [[f32; 2]; 2],
    /// One to five subcarriers above our pilots.
    combs: [f32; 5],
}

impl Openings {
    /// `grid` is without our pilots.
    pub fn measure(signal: &[Iq], grid: &Grid, lock: &Lock, pilots: &Pilots) -> Self {
        let unturn = lock.unturn();
        let by_symbol = lock.symbols.iter().map(|symbol| {
            let difference = |n: usize| (signal[n] - signal[n + FFT_LEN] * unturn).norm_sqr();
            let differences: Vec<f32> = symbol.clean_prefix().map(difference).collect();
            mean(&differences) / 2.0 * FFT_LEN as f32
        });
        let tile = |(row, block): (usize, usize)| energy(&grid[row][lock.block(block)]) / 12.0;
        let band = lock.band();
        let guard = |gap: usize| {
            const WIDTH: usize = 16;
            let [below, above] = [band.start - gap - WIDTH, band.end + gap].map(|lowest| {
                let total: f32 = grid.iter().map(|row| energy(&row[lowest..][..WIDTH])).sum();
                total / (grid.len() * WIDTH) as f32
            });
            [below.min(above), below.max(above)]
        };
        Self {
            own: pilots.power,
            by_block: means(&pilots.others, Axis(0)),
            by_pilot_symbol: means(&pilots.others, Axis(1)),
            by_symbol: by_symbol.collect(),
            tiles: Array2::from_shape_fn((grid.len(), lock.blocks), tile),
            guards: [guard(2), guard(20)],
            combs: combs(grid, lock),
        }
    }

    /// Whether a symbol has hardly more power than the others account for.
    pub fn holds_only_others(&self, row: usize) -> bool {
        let power = self.tiles.row(row).mean().unwrap_or_default();
        power < 1.5 * mean(&self.by_block).max(self.by_symbol[row])
    }

    /// Noise is the same in every opening. Another signal is not: it is in some symbols or some
    /// resource blocks and not in others, or in our band and not beside it.
    pub fn features(&self) -> Vec<f32> {
        let others = mean(&self.by_block);
        let blocks = &self.by_block;
        let eighth = blocks.len().div_ceil(8);
        let tiles: Vec<f32> = self.tiles.iter().copied().step_by(3).collect();
        let [quiet_tile, middle_tile, loud_tile] = quantiles(&tiles, [0.05, 0.5, 0.95]);
        let (rows, columns) = (means(&self.tiles, Axis(1)), means(&self.tiles, Axis(0)));
        let [quiet_row, middle_row, loud_row] = quantiles(&rows, [0.0, 0.5, 1.0]);
        let [quiet_column, loud_column] = quantiles(&columns, [0.0, 1.0]);

        let mut near_others = vec![mean(&self.by_symbol), quiet_tile, quiet_row, quiet_column];
        near_others.extend(quantiles(&self.by_pilot_symbol, [0.0, 1.0]));
        near_others.extend(quantiles(&self.by_symbol, [0.1, 0.5, 0.75, 0.92, 1.0]));
        near_others.extend(quantiles(&coarsen(blocks, eighth), [0.0, 0.5, 1.0]));
        near_others.extend(quantiles(blocks, [0.5, 1.0]));
        let edges = [&blocks[..eighth], &blocks[blocks.len() - eighth..]].map(mean);
        near_others.extend(quantiles(&edges, [0.0, 1.0]));
        near_others.extend(self.guards.as_flattened());

        let [quiet_prefix, loud_prefix] = quantiles(&self.by_symbol, [0.25, 1.0]);
        let near_own = [
            others,
            quiet_prefix,
            loud_prefix,
            self.guards[0][0],
            middle_tile,
            loud_tile,
            middle_row,
            loud_row,
            loud_column,
        ];
        let over_others = near_others.iter().map(|&power| level(power, others));
        let over_own = near_own.map(|power| level(power, self.own));
        // Our data is as strong on one comb as on the next, but for the one that port 1 may take.
        let [a, b, port_1, c, d] = self.combs;
        let [lowest, low, high, highest] = quantiles(&[a, b, c, d], [0.0, 0.33, 0.67, 1.0]);
        let uneven = [lowest, high, highest, port_1].map(|power| level(power, low));
        // Stretched, because a difference of a tenth already tells.
        let uneven = uneven.map(|level| (8.0 * level).asinh());
        let excess = level(highest - low, self.own);
        over_others
            .chain(over_own)
            .chain(uneven)
            .chain([excess])
            .collect()
    }
}

/// The power beside our pilots, where those of a cell that keeps time with us would lie.
fn combs(grid: &Grid, lock: &Lock) -> [f32; 5] {
    let (mut sums, mut count) = ([0.0; 5], 0.0);
    // A subframe's first symbol holds control channels, which are combs of their own.
    let symbols = lock.symbols.iter().zip(grid);
    for (symbol, row) in symbols.filter(|(symbol, _)| symbol.index % (2 * SLOT) != 0) {
        for subcarrier in symbol
            .pilot_subcarriers(lock.pci, lock.port, lock.blocks)
            .skip(1)
        {
            for (sum, above) in sums.iter_mut().zip(subcarrier - 5..) {
                *sum += row[column(above)].norm_sqr();
            }
            count += 1.0;
        }
    }
    sums.map(|sum| ratio(sum, count))
}

fn means(powers: &Array2<f32>, axis: Axis) -> Vec<f32> {
    powers.mean_axis(axis).into_iter().flatten().collect()
}
