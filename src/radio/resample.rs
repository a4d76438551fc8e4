//! Brings a stream of samples from any rate to [`SAMPLE_RATE`].

use std::ops::RangeInclusive;

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{
    Async, Fft, FixedAsync, FixedSync, SincInterpolationParameters, SincInterpolationType,
    WindowFunction,
};

use super::{Iq, SAMPLE_RATE, WINDOW_LEN};

/// The rates that can be converted, in samples per second.
pub const RATES: RangeInclusive<f64> = 1e5..=1e9;

/// A sample rate outside [`RATES`].
#[derive(Debug, thiserror::Error)]
#[error("{0} is not a usable sample rate: expected 1e5 to 1e9 samples per second, such as 20e6")]
pub struct RateError(f64);

/// A streaming converter without delay: output `n` is the signal `n` periods after the first input.
///
/// Its passband is flat to 0.46 of the lower rate on either side. Rates in whole kilohertz keep
/// their timing exactly, and others to half an output sample.
pub struct Resampler {
    from_rate: f64,
    /// None at [`SAMPLE_RATE`], where samples are copied.
    filter: Option<Filter>,
    taken: u64,
    given: u64,
}

impl Resampler {
    /// For a stream of `from_rate` samples per second.
    pub fn new(from_rate: f64) -> Result<Self, RateError> {
        if !RATES.contains(&from_rate) {
            return Err(RateError(from_rate));
        }
        Ok(Self {
            from_rate,
            filter: (from_rate != f64::from(SAMPLE_RATE)).then(|| Filter::new(from_rate)),
            taken: 0,
            given: 0,
        })
    }

    /// How many samples come out in all, if `input_len` go in.
    pub fn output_len(&self, input_len: u64) -> u64 {
        // A rate such as 100e6 / 7 is rounded when written down, which must not cost a sample.
        (input_len as f64 * f64::from(SAMPLE_RATE) / self.from_rate + 0.01) as u64
    }

    /// Takes the next samples, and appends to `output` those that are ready.
    pub fn push(&mut self, input: &[Iq], output: &mut Vec<Iq>) {
        let before = output.len();
        match &mut self.filter {
            Some(filter) => filter.push(input, output),
            None => output.extend_from_slice(input),
        }
        self.taken += input.len() as u64;
        self.given += (output.len() - before) as u64;
    }

    /// Ends the stream, and appends to `output` the samples that were held back.
    pub fn finish(mut self, output: &mut Vec<Iq>) {
        let end = output.len() + self.output_len(self.taken).saturating_sub(self.given) as usize;
        while output.len() < end {
            self.push(&[Iq::ZERO; 256], output);
        }
        output.truncate(end);
    }
}

/// One of rubato's resamplers, with I and Q as its two channels.
struct Filter {
    engine: Box<dyn rubato::Resampler<f32>>,
    waiting: Vec<f32>,
    block: Vec<f32>,
    /// Output samples that precede the signal and are still to be dropped.
    delay: usize,
}

impl Filter {
    const WINDOW: WindowFunction = WindowFunction::BlackmanHarris;
    /// The filter's length in samples of the lower rate, which sets the width of its edge.
    const SPAN: f64 = 256.0;

    fn new(from_rate: f64) -> Self {
        let ratio = f64::from(SAMPLE_RATE) / from_rate;
        let taps = (Self::SPAN / ratio.min(1.0)) as usize;
        let (engine, delay) = if from_rate % 1000.0 == 0.0 {
            Self::by_blocks((from_rate / 1000.0) as usize, 4 * taps)
        } else {
            Self::by_interpolation(ratio, taps.next_multiple_of(8))
        };
        Self {
            block: vec![0.0; 2 * engine.output_frames_max()],
            waiting: Vec::new(),
            engine,
            delay,
        }
    }

    /// The fast way, for rates in a simple ratio.
    fn by_blocks(from_khz: usize, taps: usize) -> (Box<dyn rubato::Resampler<f32>>, usize) {
        // Blocks of even length on both sides make the delay a whole number of samples.
        let block = taps.next_multiple_of(2 * from_khz / num_integer::gcd(from_khz, WINDOW_LEN));
        let engine = Fft::new_custom(
            from_khz,
            WINDOW_LEN,
            block,
            1,
            2,
            Self::WINDOW,
            FixedSync::Both,
        )
        .expect("the rates and the block length are positive");
        let delay = rubato::Resampler::output_delay(&engine);
        (Box::new(engine), delay)
    }

    fn by_interpolation(ratio: f64, taps: usize) -> (Box<dyn rubato::Resampler<f32>>, usize) {
        const PHASES: usize = 256;
        let sinc = SincInterpolationParameters::new(taps, Self::WINDOW)
            .oversampling_factor(PHASES)
            .interpolation(SincInterpolationType::Linear);
        let engine = Async::new_sinc(ratio, 1.0, &sinc, 1024, 2, FixedAsync::Input)
            .expect("the ratio is positive and finite");
        // rubato's own figure leaves out that it starts one output sample and one phase in.
        let delay = (taps as f64 / 2.0 - 1.0 / PHASES as f64) * ratio - 1.0;
        (Box::new(engine), delay.round() as usize)
    }

    fn push(&mut self, input: &[Iq], output: &mut Vec<Iq>) {
        self.waiting.extend(input.iter().flat_map(|x| [x.re, x.im]));
        let (frames, room) = (self.engine.input_frames_next(), self.block.len() / 2);
        for chunk in self.waiting.chunks_exact(2 * frames) {
            let from = InterleavedSlice::new(chunk, 2, frames).expect("a chunk is whole");
            let mut to = InterleavedSlice::new_mut(&mut self.block, 2, room).expect("it fits");
            let (_, made) = (self.engine)
                .process_into_buffer(&from, &mut to, None)
                .expect("the buffers have the sizes that the engine asked for");
            let early = self.delay.min(made);
            self.delay -= early;
            let pairs = self.block[2 * early..2 * made].chunks_exact(2);
            output.extend(pairs.map(|pair| Iq::new(pair[0], pair[1])));
        }
        let used = self.waiting.len() - self.waiting.len() % (2 * frames);
        self.waiting.drain(..used);
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    fn tone(hz: f64, rate: f64, n: usize) -> Iq {
        Iq::cis((TAU * (hz * n as f64 / rate).fract()) as f32)
    }

    /// Three milliseconds of a tone, pushed in uneven pieces.
    fn converted(hz: f64, rate: f64) -> Vec<Iq> {
        let len = (rate * 3e-3).round() as usize;
        let input: Vec<Iq> = (0..len).map(|n| tone(hz, rate, n)).collect();
        let mut resampler = Resampler::new(rate).expect("the rate is usable");
        let mut output = Vec::new();
        for piece in input.chunks(777) {
            resampler.push(piece, &mut output);
        }
        resampler.finish(&mut output);
        output
    }

    /// The output relative to the ideal tone, away from both ends.
    fn response(hz: f64, rate: f64) -> impl Iterator<Item = Iq> {
        let output = converted(hz, rate);
        (25_000..35_000).map(move |n| output[n] / tone(hz, 20e6, n))
    }

    #[test]
    fn whole_kilohertz_keep_length_level_and_timing() {
        for rate in [
            5e5, 1.92e6, 19.2e6, 20e6, 20.001e6, 23.04e6, 30.72e6, 56e6, 245.76e6,
        ] {
            let edge = -0.46 * f64::min(rate, 20e6);
            assert_eq!(converted(edge, rate).len(), 60_000, "{rate}");
            assert!(
                response(edge, rate).all(|h| (h - 1.0).norm() < 2e-3),
                "{rate}"
            );
        }
    }

    #[test]
    fn other_rates_keep_level_and_nearly_timing() {
        for rate in [1e6 / 3.0, 40e6 / 3.0, 20e6 + 0.25, 100e6 / 3.0, 400e6 / 3.0] {
            let edge = 0.46 * f64::min(rate, 20e6);
            let half_sample = (TAU * edge / 20e6 * 0.51) as f32;
            assert_eq!(converted(edge, rate).len(), 60_000, "{rate}");
            let near = |h: Iq| (h.norm() - 1.0).abs() < 2e-3 && h.arg().abs() < half_sample;
            assert!(response(edge, rate).all(near), "{rate}");
        }
    }

    #[test]
    fn a_neighbouring_channel_does_not_fold_in() {
        for rate in [30.72e6, 100e6 / 3.0] {
            assert!(response(10.1e6, rate).all(|h| h.norm() < 1e-3), "{rate}");
        }
    }

    #[test]
    fn absurd_rates_are_refused() {
        for rate in [0.0, -20e6, 20.0, 1e12, f64::NAN] {
            assert!(Resampler::new(rate).is_err());
        }
    }
}
