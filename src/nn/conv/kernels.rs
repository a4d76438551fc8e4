//! The loops in which the time goes. Each runs on the best instruction set that the processor has.
//!
//! They work on rows of vectors, one vector per channel. The taps of a convolution are consecutive
//! rows, so each output is the dot product of its weights with one unbroken span of the input.
//! Nothing here knows where a signal ends.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::filter::{Filter, Slopes};
use super::lanes::{GROUP, Lanes, Real};

/// Rows that are computed at once. Their eight sums hide the latency of a multiply-add. Twelve
/// would need every register of AVX2, and the compiler then spills one, which halves the speed.
const BLOCK: usize = 2;

/// Fills `output`, whose first row is computed from the first rows of `input` and `addend`.
pub fn convolve<F: Real>(
    filter: &Filter<F>,
    input: &[Lanes<F>],
    addend: Option<&[Lanes<F>]>,
    output: &mut [Lanes<F>],
) {
    let rows = output.len() / filter.outputs;
    let whole = rows - rows % BLOCK;
    dispatch!(Level::new(), simd => for group in 0..filter.bias.len() {
        convolve_rows::<_, F, BLOCK>(simd, filter, group, 0..whole, input, addend, output);
        convolve_rows::<_, F, 1>(simd, filter, group, whole..rows, input, addend, output);
    });
}

/// One group of output channels, `N` rows at a time.
#[inline(always)]
fn convolve_rows<S: Simd, F: Real, const N: usize>(
    simd: S,
    filter: &Filter<F>,
    group: usize,
    rows: Range<usize>,
    input: &[Lanes<F>],
    addend: Option<&[Lanes<F>]>,
    output: &mut [Lanes<F>],
) {
    let (groups, bias, floor) = (filter.bias.len(), filter.bias[group], filter.floor);
    let weights = filter.weights[group * filter.span..][..filter.span]
        .as_chunks::<2>()
        .0;
    let input = input.as_chunks::<2>().0;
    let (stride, zero) = (filter.inputs / 2, F::Vector::splat(simd, F::zero()));
    let output = output.as_chunks_mut::<GROUP>().0;
    let addend = addend.map(|addend| addend.as_chunks::<GROUP>().0);
    let mut first = rows.start;
    while first < rows.end {
        // Slices whose lengths never change let the compiler check most bounds only once.
        let block = &input[first * stride..][..(N - 1) * stride + weights.len()];
        let mut spans = [block; N];
        let mut sums = [[zero; GROUP]; N];
        for row in 0..N {
            spans[row] = &block[row * stride..][..weights.len()];
            for member in 0..GROUP {
                sums[row][member] = F::Vector::splat(simd, bias[member]);
            }
        }
        for at in 0..weights.len() {
            for half in 0..2 {
                let mut xs = [zero; N];
                for row in 0..N {
                    xs[row] = spans[row][at][half].load(simd);
                }
                for member in 0..GROUP {
                    let weight = F::Vector::splat(simd, weights[at][half][member]);
                    for row in 0..N {
                        sums[row][member] = xs[row].mul_add(weight, sums[row][member]);
                    }
                }
            }
        }
        if let Some(addend) = addend {
            let addend = &addend[first * groups..][..N * groups];
            for row in 0..N {
                for member in 0..GROUP {
                    sums[row][member] += addend[row * groups + group][member].load(simd);
                }
            }
        }
        let output = &mut output[first * groups..][..N * groups];
        for row in 0..N {
            for member in 0..GROUP {
                output[row * groups + group][member].store::<S>(sums[row][member].max(floor));
            }
        }
        first += N;
    }
}

/// Adds to `slopes` the gradient by the filter's weights, given that by its sums.
pub fn correlate<F: Real>(
    filter: &Filter<F>,
    input: &[Lanes<F>],
    by_sums: &[Lanes<F>],
    slopes: &mut Slopes<F>,
) {
    let (input, by_sums) = (input.as_chunks::<2>().0, by_sums.as_chunks::<GROUP>().0);
    let (pairs, groups) = (filter.span / 2, filter.bias.len());
    let stride = filter.inputs / 2;
    let slopes = slopes.weights.as_chunks_mut::<2>().0;
    dispatch!(Level::new(), simd => for (index, slopes) in slopes.iter_mut().enumerate() {
        let (mut at, mut by_at) = (index % pairs, index / pairs);
        let mut sums = [[F::Vector::splat(simd, F::zero()); GROUP]; 2];
        while by_at < by_sums.len() {
            let xs = [input[at][0].load(simd), input[at][1].load(simd)];
            for member in 0..GROUP {
                let by_sum = by_sums[by_at][member].load(simd);
                for half in 0..2 {
                    sums[half][member] = xs[half].mul_add(by_sum, sums[half][member]);
                }
            }
            (at, by_at) = (at + stride, by_at + groups);
        }
        for (slope, &sum) in slopes.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
            slope.store(slope.load(simd) + sum);
        }
    });
}

/// Takes a gradient from a filter's `output` back through its floor, to its sums, and adds to
/// `slopes` that by the bias.
pub fn gate<F: Real>(
    filter: &Filter<F>,
    output: &[Lanes<F>],
    gradient: &mut [Lanes<F>],
    slopes: &mut Slopes<F>,
) {
    let (output, gradient) = (
        output.as_chunks::<GROUP>().0,
        gradient.as_chunks_mut::<GROUP>().0,
    );
    let (groups, floor) = (filter.bias.len(), filter.floor);
    let slopes = slopes.bias.as_chunks_mut::<GROUP>().0;
    dispatch!(Level::new(), simd => for (group, slopes) in slopes.iter_mut().enumerate() {
        let (zero, one) = (F::Vector::splat(simd, F::zero()), F::Vector::splat(simd, F::one()));
        let (mut sums, mut at) = ([zero; GROUP], group);
        while at < gradient.len() {
            for member in 0..GROUP {
                // Selecting the gradient itself compiles to a masked store, which is slow on AMD.
                let open = output[at][member].load(simd).simd_gt(floor).select(one, zero);
                let passed = open * gradient[at][member].load(simd);
                gradient[at][member].store(passed);
                sums[member] += passed;
            }
            at += groups;
        }
        for (slope, sum) in slopes.iter_mut().zip(sums) {
            slope.store(slope.load(simd) + sum);
        }
    });
}

/// Each row of `output`, `width` vectors long, is the maximum of `size` rows of `input`.
pub fn pool<F: Real>(size: usize, width: usize, input: &[Lanes<F>], output: &mut [Lanes<F>]) {
    let (input, output) = (
        input.as_chunks::<GROUP>().0,
        output.as_chunks_mut::<GROUP>().0,
    );
    let groups = width / GROUP;
    let pools = input
        .chunks_exact(size * groups)
        .zip(output.chunks_exact_mut(groups));
    dispatch!(Level::new(), simd => for (pool, output) in pools {
        for (group, output) in output.iter_mut().enumerate() {
            let mut tops = [F::Vector::splat(simd, F::neg_infinity()); GROUP];
            for row in 0..size {
                for (top, x) in tops.iter_mut().zip(&pool[row * groups + group]) {
                    *top = top.max(x.load(simd));
                }
            }
            for (output, top) in output.iter_mut().zip(tops) {
                output.store(top);
            }
        }
    });
}

/// Takes a gradient back through [`pool`]. Of equal maxima the first gets it all, as in PyTorch.
pub fn unpool<F: Real>(
    size: usize,
    width: usize,
    (input, output): (&[Lanes<F>], &[Lanes<F>]),
    by_output: &[Lanes<F>],
    by_input: &mut [Lanes<F>],
) {
    let inputs = input
        .chunks_exact(size * width)
        .zip(by_input.chunks_exact_mut(size * width));
    let outputs = output
        .chunks_exact(width)
        .zip(by_output.chunks_exact(width));
    dispatch!(Level::new(), simd => for ((pool, by_pool), (tops, by_tops)) in inputs.zip(outputs) {
        let zero = F::Vector::splat(simd, F::zero());
        for (channel, (top, by_top)) in tops.iter().zip(by_tops).enumerate() {
            let mut unclaimed = by_top.load(simd);
            for row in 0..size {
                let at = row * width + channel;
                let wins = pool[at].load(simd).simd_eq(top.load(simd));
                by_pool[at].store(wins.select(unclaimed, zero));
                unclaimed = wins.select(zero, unclaimed);
            }
        }
    });
}
