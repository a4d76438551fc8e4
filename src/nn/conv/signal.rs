//! A signal of several channels, cut into one stretch for each lane.
//!
//! Lane `l` of row `r` holds the sample at time `l * rows + r`. That also gives a meaning to rows
//! before the first and after the last: they continue into the neighbouring stretches.

use std::ops::Range;

use super::lanes::{LANES, Lanes, Real};

/// How a signal is cut.
#[derive(Clone, Copy)]
pub struct Layout {
    /// Samples in each channel. The signal is zero at all other times.
    pub len: usize,
    /// Samples in each stretch.
    pub rows: usize,
    /// Vectors in a row.
    pub width: usize,
}

impl Layout {
    /// With the shortest stretches that hold it all.
    pub fn tight(len: usize, width: usize) -> Self {
        let rows = len.div_ceil(LANES);
        Self { len, rows, width }
    }

    /// Sets to zero whatever lies outside the signal in `tile`, whose rows start at `first`.
    pub fn trim<F: Real>(self, first: isize, tile: &mut [Lanes<F>]) {
        let rows = tile.len() / self.width;
        let end = (LANES - 1) * self.rows + rows;
        if first >= 0 && end + first as usize <= self.len {
            return;
        }
        for lane in 0..LANES {
            let inside = self.inside(lane, first, rows);
            let (before, after) = (..inside.start * self.width, inside.end * self.width..);
            tile[before].iter_mut().for_each(|x| x.0[lane] = F::zero());
            tile[after].iter_mut().for_each(|x| x.0[lane] = F::zero());
        }
    }

    /// Which of so many rows from `first` on hold a sample in `lane`, counted from `first`.
    fn inside(self, lane: usize, first: isize, rows: usize) -> Range<usize> {
        let start = (lane * self.rows) as isize + first;
        let row_at = |time: isize| (time - start).clamp(0, rows as isize) as usize;
        row_at(0)..row_at(self.len as isize)
    }

    /// The index of the first vector in the row that holds `time`, and the lane.
    fn locate(self, time: usize) -> (usize, usize) {
        (time % self.rows * self.width, time / self.rows)
    }
}

/// The input or the output of a stack, or the gradient by one.
pub struct Signal<F> {
    pub layout: Layout,
    pub vectors: Vec<Lanes<F>>,
}

impl<F: Real> Signal<F> {
    pub fn zeros(layout: Layout) -> Self {
        let vectors = vec![Lanes::zero(); layout.rows * layout.width];
        Self { layout, vectors }
    }

    /// One sample.
    pub fn at(&mut self, channel: usize, time: usize) -> &mut F {
        let (row, lane) = self.layout.locate(time);
        &mut self.vectors[row + channel].0[lane]
    }

    /// Fills `tile` with the rows from `first` on of this signal as `cut` lays it out.
    pub fn gather(&self, cut: Layout, first: isize, tile: &mut [Lanes<F>]) {
        let passage = Passage::new(self.layout, cut, first, tile.len());
        tile[passage.in_tile.clone()].copy_from_slice(&self.vectors[passage.in_signal.clone()]);
        passage.for_each_stray(|(row, lane), (from_row, from_lane)| {
            for (to, from) in tile[row..][..cut.width]
                .iter_mut()
                .zip(&self.vectors[from_row..])
            {
                to.0[lane] = from.0[from_lane];
            }
        });
        cut.trim(first, tile);
    }

    /// The transpose of [`Self::gather`]: adds each sample of `tile` to where it came from.
    pub fn scatter(&mut self, cut: Layout, first: isize, tile: &mut [Lanes<F>]) {
        cut.trim(first, tile);
        let passage = Passage::new(self.layout, cut, first, tile.len());
        let shared = self.vectors[passage.in_signal.clone()].iter_mut();
        for (to, from) in shared.zip(&tile[passage.in_tile.clone()]) {
            to.0 = std::array::from_fn(|lane| to.0[lane] + from.0[lane]);
        }
        passage.for_each_stray(|(row, lane), (to_row, to_lane)| {
            for (to, from) in self.vectors[to_row..]
                .iter_mut()
                .zip(&tile[row..][..cut.width])
            {
                to.0[to_lane] += from.0[lane];
            }
        });
    }
}

/// Where the samples of a tile are in a signal.
struct Passage {
    signal: Layout,
    cut: Layout,
    first: isize,
    rows: usize,
    /// The vectors that both hold lane for lane. In a long signal that is nearly all of the tile.
    in_tile: Range<usize>,
    in_signal: Range<usize>,
}

impl Passage {
    fn new(signal: Layout, cut: Layout, first: isize, vectors: usize) -> Self {
        let (rows, width) = (vectors / cut.width, cut.width);
        let (mut in_tile, mut in_signal) = (0..0, 0..0);
        if signal.rows == cut.rows {
            let (skipped, start) = (first.min(0).unsigned_abs(), first.max(0).unsigned_abs());
            let shared = (rows - skipped).min(signal.rows - start);
            in_tile = skipped * width..(skipped + shared) * width;
            in_signal = start * width..(start + shared) * width;
        }
        Self {
            signal,
            cut,
            first,
            rows,
            in_tile,
            in_signal,
        }
    }

    /// Visits each other sample, with its row's index and its lane in the tile and in the signal.
    fn for_each_stray(&self, mut visit: impl FnMut((usize, usize), (usize, usize))) {
        let width = self.cut.width;
        let (before, after) = (
            0..self.in_tile.start / width,
            self.in_tile.end / width..self.rows,
        );
        for row in before.chain(after) {
            for lane in 0..LANES {
                let time = (lane * self.cut.rows + row).checked_add_signed(self.first);
                if let Some(time) = time.filter(|&time| time < self.signal.len) {
                    visit((row * width, lane), self.signal.locate(time));
                }
            }
        }
    }
}
