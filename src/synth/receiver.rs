//! What a real receiver adds to the air. Its thermal noise is the unit of power.

use rand::RngExt;

use super::Hz;
use super::dsp::{RATE, add_tone, power, shape};
use super::random::{Draw, Rng};
use crate::radio::{Db, Frequency, Iq};

/// A steady tone of the receiver's own making.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spur {
    /// Its distance from the centre of the band.
    pub offset: Hz,
    /// Its power.
    pub power: Db,
}

/// The analogue filter before the converter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Passband {
    /// The distance from the centre at which it is 3 dB down.
    pub corner: Hz,
    /// Its order as a Butterworth filter.
    pub order: i32,
    /// How much louder the upper edge of the band is than the lower one.
    pub tilt: Db,
    /// The height of a ripple of three periods across the band.
    pub ripple: Db,
}

/// The analogue-to-digital converter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Converter {
    /// How far full scale is above the RMS of I or Q. Below about 10 dB, OFDM clips.
    pub headroom: Db,
    /// Its resolution.
    pub bits: u8,
}

/// A receiver's faults, in the order in which they arise. The default has none, not even noise.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Receiver {
    /// The 3 dB width of the oscillator's line, which is its phase noise.
    pub linewidth: Hz,
    /// The power of its white noise.
    pub noise: Option<Db>,
    /// Its analogue filter.
    pub passband: Option<Passband>,
    /// The gain of the mirror image that I/Q imbalance makes.
    pub image: Iq,
    /// Its spurs.
    pub spurs: Vec<Spur>,
    /// The power of its steady DC offset.
    pub dc: Option<Db>,
    /// The power of the part of the DC offset that wanders, at up to 20 kHz.
    pub dc_drift: Option<Db>,
    /// Its converter, which clips and quantises.
    pub converter: Option<Converter>,
    /// A sample rate below 20 MS/s, which leaves the edges of the band empty after resampling.
    pub sample_rate: Option<Hz>,
}

impl Receiver {
    /// Anything from a laboratory's receiver to a hobbyist's, at 15.36 MS/s or more, with noise of
    /// unit power. So a signal's power on the way in is its SNR.
    pub fn random(rng: &mut Rng) -> Self {
        Self::random_around(Frequency::from_mhz(15), rng)
    }

    /// As [`Self::random`], at any common sample rate that holds a centred signal this wide.
    pub fn random_around(width: Frequency, rng: &mut Rng) -> Self {
        const RATES: [f64; 10] = [
            19.2e6, 19.2e6, 16e6, 15.36e6, 12.5e6, 11.52e6, 10e6, 7.68e6, 3.84e6, 1.92e6,
        ];
        let fitting = RATES.partition_point(|&rate| rate >= width.hz() as f64);
        let sample_rate = (fitting > 0 && rng.chance(0.4)).then(|| Hz(rng.pick(&RATES[..fitting])));
        let edge = sample_rate.map_or(RATE, |rate| rate.0) / 2.0;
        let passband = Passband {
            corner: Hz(edge * rng.random_range(0.7..1.1)),
            order: rng.random_range(2..12),
            tilt: rng.db(-4.0..4.0),
            ripple: rng.db(0.0..1.5),
        };
        let converter = match rng.random_range(0..10) {
            0 => Some(Converter {
                headroom: rng.db(2.0..10.0),
                bits: rng.pick(&[8, 12]),
            }),
            1..=3 => Some(Converter {
                headroom: rng.db(10.0..38.0),
                bits: 8,
            }),
            _ => None,
        };
        let spurs = rng.pick(&[0, 0, 1, 2, 4, 8]);
        Self {
            linewidth: Hz(rng.log_uniform(0.1..100.0)),
            noise: Some(Db(0.0)),
            passband: rng.chance(0.7).then_some(passband),
            image: rng.phasor() * rng.db(-60.0..-22.0).amplitude(),
            spurs: (0..spurs)
                .map(|_| Spur {
                    offset: Hz(rng.within(edge)),
                    power: rng.db(-35.0..-5.0),
                })
                .collect(),
            dc: rng.chance(0.7).then(|| rng.db(-25.0..15.0)),
            dc_drift: rng.chance(0.4).then(|| rng.db(-30.0..0.0)),
            converter,
            sample_rate,
        }
    }

    /// Turns what reaches the antenna into what the receiver reports.
    pub fn apply(&self, samples: &mut [Iq], rng: &mut Rng) {
        self.wander_in_phase(samples, rng);
        if let Some(amplitude) = self.noise.map(Db::amplitude) {
            samples
                .iter_mut()
                .for_each(|sample| *sample += rng.gaussian() * amplitude);
        }
        if let Some(passband) = self.passband {
            passband.apply(samples);
        }
        samples
            .iter_mut()
            .for_each(|sample| *sample += sample.conj() * self.image);
        self.add_tones(samples, rng);
        if let Some(converter) = self.converter {
            converter.apply(samples);
        }
        if let Some(rate) = self.sample_rate {
            let edge = rate.step() as f32 / 2.0;
            shape(samples, |f| ((1.0 - f.abs() / edge) / 0.02).clamp(0.0, 1.0));
        }
    }

    /// A Wiener process, stepped once a microsecond.
    fn wander_in_phase(&self, samples: &mut [Iq], rng: &mut Rng) {
        const STEP: usize = 20;
        // The real part of a unit complex Gaussian has a variance of one half.
        let deviation =
            (2.0 * std::f64::consts::TAU * self.linewidth.step() * STEP as f64).sqrt() as f32;
        let mut phase = 0.0;
        for stretch in samples.chunks_mut(STEP) {
            phase += deviation * rng.gaussian().re;
            let rotation = Iq::cis(phase);
            stretch.iter_mut().for_each(|sample| *sample *= rotation);
        }
    }

    fn add_tones(&self, samples: &mut [Iq], rng: &mut Rng) {
        let dc = self.dc.map(|power| Spur {
            offset: Hz(0.0),
            power,
        });
        for spur in self.spurs.iter().chain(&dc) {
            add_tone(
                samples,
                rng.phasor() * spur.power.amplitude(),
                spur.offset.step(),
            );
        }
        if let Some(drift) = self.dc_drift {
            // Equal power in each decade is flicker noise.
            for reach in [200.0, 2e3, 20e3] {
                let amplitude = (drift.power() / 3.0).sqrt();
                add_tone(
                    samples,
                    rng.gaussian() * amplitude,
                    Hz(rng.within(reach)).step(),
                );
            }
        }
    }
}

impl Passband {
    fn apply(self, samples: &mut [Iq]) {
        // The response is smooth, so a line between a few points of it spares most of the arithmetic.
        const POINTS: usize = 256;
        let gain = |point: usize| {
            let f = point as f32 / POINTS as f32 - 0.5;
            let uneven =
                self.tilt.0 * f + self.ripple.0 / 2.0 * (3.0 * std::f32::consts::TAU * f).cos();
            Db(uneven).amplitude()
                / (1.0 + (f / self.corner.step() as f32).powi(2 * self.order)).sqrt()
        };
        let gains: Vec<f32> = (0..=POINTS + 1).map(gain).collect();
        shape(samples, |f| {
            let place = (f + 0.5) * POINTS as f32;
            let below = place as usize;
            gains[below] + (gains[below + 1] - gains[below]) * (place - below as f32)
        });
    }
}

impl Converter {
    fn apply(self, samples: &mut [Iq]) {
        let full_scale = (power(samples) / 2.0).sqrt() as f32 * self.headroom.amplitude();
        let levels = 2f32.powi(i32::from(self.bits) - 1);
        let step = (full_scale / levels).max(f32::MIN_POSITIVE);
        let convert = |x: f32| (x / step).round().max(-levels).min(levels - 1.0) * step;
        samples
            .iter_mut()
            .for_each(|x| *x = Iq::new(convert(x.re), convert(x.im)));
    }
}
