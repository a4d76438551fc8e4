//! One stack at work: forward and backward, a tile at a time.
//!
//! A tile is some rows of the stack's input, with as many more on each side as the convolutions
//! reach. Each convolution uses up its share of those, so a tile depends on no other. The backward
//! pass computes a tile's activations again, which keeps them in the cache as well.

use std::ops::Range;

use super::filter::{Filter, Slopes};
use super::kernels::{convolve, correlate, gate, pool, unpool};
use super::lanes::{GROUP, LANES, Lanes, Real};
use super::signal::{Layout, Signal};
use super::{Conv, Stack};
use crate::nn::Dense;

/// Rows in a tile. Fewer waste more work on the margins, and more overflow the first-level cache.
const TILE: usize = 100;

/// About how many multiply-adds a stack takes for `len` samples, padding and margins included.
pub fn cost<F>(stack: &Stack<F>, len: usize) -> u64 {
    let (pools, step) = (
        (len / stack.pool).div_ceil(LANES),
        TILE.div_ceil(stack.pool),
    );
    let rows = pools * stack.pool + pools.div_ceil(step) * 2 * stack.reach();
    let padded = |channels: usize| channels.next_multiple_of(GROUP) as u64;
    let each = |conv: &Conv<F>| padded(conv.inputs()) * padded(conv.outputs()) * conv.kernel as u64;
    (rows * LANES) as u64 * stack.convs.iter().map(each).sum::<u64>()
}

/// A stack, ready to run on signals of one length.
pub struct Stage<F> {
    stack: Stack<F>,
    filters: Vec<Filter<F>>,
    /// For the input and after each convolution: its layout, and the rows left in each margin.
    levels: Vec<(Layout, usize)>,
    /// How the output is laid out.
    pub output: Layout,
}

/// Memory for one tile, which all stages share.
pub struct Scratch<F> {
    activations: Vec<Vec<Lanes<F>>>,
    /// By three consecutive levels, which is as far as a residual unit looks.
    gradients: [Vec<Lanes<F>>; 3],
}

impl<F> Default for Scratch<F> {
    fn default() -> Self {
        Self {
            activations: Vec::new(),
            gradients: Default::default(),
        }
    }
}

impl<F: Real> Stage<F> {
    pub fn new(stack: &Stack<F>, input: Layout) -> Self {
        let width = stack.outputs().next_multiple_of(GROUP);
        let output = Layout::tight(input.len / stack.pool, width);
        // No pool may straddle two stretches.
        let rows = output.rows * stack.pool;
        let (mut layout, mut margin) = (Layout { rows, ..input }, stack.reach());
        let (mut filters, mut levels) = (Vec::new(), vec![(layout, margin)]);
        for conv in &stack.convs {
            let filter = Filter::forward(conv, layout.width);
            (layout.width, margin) = (filter.outputs, margin - conv.reach());
            levels.push((layout, margin));
            filters.push(filter);
        }
        let stack = stack.clone();
        Self {
            stack,
            filters,
            levels,
            output,
        }
    }

    pub fn forward(&self, input: &Signal<F>, output: &mut Signal<F>, scratch: &mut Scratch<F>) {
        for (rows, pooled) in self.tiles() {
            // Three buffers in turn are enough here, and fit the first-level cache.
            let last = self.activate(input, &rows, &mut scratch.activations, 3);
            pool(
                self.stack.pool,
                self.output.width,
                last,
                &mut output.vectors[pooled],
            );
        }
    }

    /// The gradient by each convolution's taps, after [`Self::forward`] gave `output` for `input`.
    /// That by the input is added to `by_input`.
    pub fn backward(
        &self,
        (input, output): (&Signal<F>, &Signal<F>),
        by_output: &Signal<F>,
        mut by_input: Option<&mut Signal<F>>,
        scratch: &mut Scratch<F>,
    ) -> Vec<Dense<F>> {
        let convs = &self.stack.convs;
        let transposes: Vec<_> = convs.iter().map(Filter::backward).collect();
        let mut slopes: Vec<_> = self.filters.iter().map(Slopes::zeros).collect();
        // A transposed convolution widens its input, and so reads these rows of zeros around it.
        let border = 2 * convs.iter().map(Conv::reach).max().unwrap_or(0);
        let Scratch {
            activations,
            gradients,
        } = scratch;
        for (rows, pooled) in self.tiles() {
            let last = self.activate(input, &rows, activations, self.levels.len());
            let by_last = bordered(&mut gradients[0], border * self.output.width, last.len());
            let (tops, by_tops) = (&output.vectors[pooled.clone()], &by_output.vectors[pooled]);
            unpool(
                self.stack.pool,
                self.output.width,
                (last, tops),
                by_tops,
                by_last,
            );

            for (index, filter) in self.filters.iter().enumerate().rev() {
                let [by_sums, by_next, spare] = gradients;
                let (layout, first, len) = self.extent(index + 1, &rows);
                let inner = &mut by_sums[border * layout.width..][..len];
                layout.trim(first, inner);
                gate(filter, &activations[index + 1], inner, &mut slopes[index]);
                correlate(filter, &activations[index], inner, &mut slopes[index]);
                if index == 0 && by_input.is_none() {
                    break;
                }

                let reach = convs[index].reach();
                let (fed, first, len) = self.extent(index, &rows);
                let unit_end = convs.get(index + 1).filter(|next| next.residual);
                let shortcut =
                    unit_end.map(|end| &by_next[(border - reach - end.reach()) * fed.width..]);
                let by_fed = bordered(spare, border * fed.width, len);
                let widened = &by_sums[(border - 2 * reach) * layout.width..];
                convolve(&transposes[index], widened, shortcut, by_fed);
                if let (0, Some(by_input)) = (index, &mut by_input) {
                    by_input.scatter(fed, first, by_fed);
                }
                gradients.rotate_right(1);
            }
        }
        let all = slopes.iter().zip(convs).zip(&self.filters);
        all.map(|((slopes, conv), filter)| slopes.total(conv, filter))
            .collect()
    }

    /// Each tile's rows, and the vectors of the output that they pool into.
    fn tiles(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let (pool, Layout { rows, width, .. }) = (self.stack.pool, self.output);
        let step = TILE.div_ceil(pool);
        (0..rows).step_by(step).map(move |start| {
            let end = rows.min(start + step);
            (start * pool..end * pool, start * width..end * width)
        })
    }

    /// A level's layout, and a tile's first row and number of vectors there, with its margins.
    fn extent(&self, level: usize, rows: &Range<usize>) -> (Layout, isize, usize) {
        let (layout, margin) = self.levels[level];
        let first = rows.start as isize - margin as isize;
        (layout, first, (rows.len() + 2 * margin) * layout.width)
    }

    /// Takes a tile through the convolutions, with `kept` buffers in turn, and returns the last.
    fn activate<'a>(
        &self,
        input: &Signal<F>,
        rows: &Range<usize>,
        buffers: &'a mut Vec<Vec<Lanes<F>>>,
        kept: usize,
    ) -> &'a [Lanes<F>] {
        buffers.resize_with(kept.max(buffers.len()), Vec::new);
        let (layout, first, len) = self.extent(0, rows);
        input.gather(layout, first, bordered(&mut buffers[0], 0, len));
        for (index, filter) in self.filters.iter().enumerate() {
            let (layout, first, len) = self.extent(index + 1, rows);
            let mut buffer = std::mem::take(&mut buffers[(index + 1) % kept]);
            let shortcut = self.stack.convs[index].residual.then(|| {
                let skipped = self.levels[index - 1].1 - self.levels[index + 1].1;
                &buffers[(index - 1) % kept][skipped * layout.width..]
            });
            let output = bordered(&mut buffer, 0, len);
            convolve(filter, &buffers[index % kept], shortcut, output);
            layout.trim(first, output);
            buffers[(index + 1) % kept] = buffer;
        }
        &buffers[self.filters.len() % kept][..rows.len() * self.output.width]
    }
}

/// Room for `len` vectors in `buffer`, between two borders of zeros.
fn bordered<F: Real>(buffer: &mut Vec<Lanes<F>>, border: usize, len: usize) -> &mut [Lanes<F>] {
    buffer.resize(buffer.len().max(len + 2 * border), Lanes::zero());
    buffer[..border].fill(Lanes::zero());
    buffer[border + len..][..border].fill(Lanes::zero());
    &mut buffer[border..][..len]
}
