//! The catalogue of other waveforms.

use rand::RngExt;

use super::{Ofdm, angle, linear};
use crate::radio::Iq;
use crate::synth::dsp::RATE;
use crate::synth::random::{Draw, Rng};
use crate::synth::{Hz, Modulation};

/// What a [`Signal`](super::Signal) sends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Waveform {
    /// Bluetooth Low Energy.
    Ble {
        /// 1 or 2 million bits per second.
        rate: Hz,
    },
    /// IEEE 802.15.4 at 2.4 GHz.
    Zigbee,
    /// A radar's pulse.
    Radar {
        /// How far its frequency rises during the pulse: zero for a plain one, negative to fall.
        sweep: Hz,
    },
    /// Analogue frequency modulation, of sound or of video.
    Fm {
        /// The peak deviation.
        deviation: Hz,
        /// The highest frequency in the programme.
        programme: Hz,
    },
    /// A bare carrier.
    Tone,
    /// Frequency-shift keying, as in telemetry and remote controls.
    Fsk {
        /// Bits per second.
        rate: Hz,
        /// The distance between its two frequencies, as a share of `rate`.
        index: f64,
    },
    /// LoRa's cyclically shifted chirps.
    Lora {
        /// The width of a chirp.
        width: Hz,
        /// Bits in a symbol.
        spreading: u8,
    },
    /// One carrier with root-raised-cosine pulses.
    Qam {
        /// Its constellation.
        modulation: Modulation,
        /// Samples in a symbol, 2 or more.
        symbol_len: usize,
        /// The excess bandwidth, above 0 and up to 1.
        roll_off: f32,
    },
    /// OFDM with none of LTE's, NR's or Wi-Fi's reference signals.
    Ofdm(Ofdm),
    /// Gaussian noise, as from a jammer or a signal with no structure that we know.
    Noise {
        /// Its width.
        width: Hz,
    },
}

impl Waveform {
    /// Any of them. OFDM is the likeliest, as the hardest to tell from a cell.
    pub fn random(rng: &mut Rng) -> Self {
        match rng.random_range(0..13) {
            0 => Self::Ble {
                rate: Hz(rng.pick(&[1e6, 1e6, 2e6])),
            },
            1 => Self::Zigbee,
            2 => Self::Radar {
                sweep: Hz(rng.pick(&[0.0, 1.0, -1.0]) * rng.random_range(1e6..18e6)),
            },
            3 => {
                let deviation = rng.log_uniform(20e3..4e6);
                Self::Fm {
                    deviation: Hz(deviation),
                    programme: Hz(deviation * rng.log_uniform(0.1..1.0)),
                }
            }
            4 => Self::Tone,
            5 => Self::Fsk {
                rate: Hz(rng.log_uniform(50e3..4e6)),
                index: rng.log_uniform(0.3..2.0),
            },
            6 => Self::Lora {
                width: Hz(rng.log_uniform(125e3..8e6)),
                spreading: rng.random_range(5..=10),
            },
            7 | 8 => {
                let modulation = Modulation::random(rng);
                Self::Qam {
                    modulation: rng.pick(&[Modulation::Bpsk, modulation, modulation]),
                    symbol_len: rng.log_uniform(2.0..60.0) as usize,
                    roll_off: rng.random_range(0.15..0.6),
                }
            }
            9 => Self::Noise {
                width: Hz(rng.log_uniform(300e3..40e6).min(RATE)),
            },
            _ => Self::Ofdm(Ofdm::random(rng)),
        }
    }

    /// Roughly how wide it is.
    pub fn width(&self) -> Hz {
        Hz(match *self {
            Self::Ble { rate } => 1.5 * rate.0,
            Self::Zigbee => 3e6,
            Self::Radar { sweep } => sweep.0.abs() + 1e6,
            Self::Fm {
                deviation,
                programme,
            } => 2.0 * (deviation.0 + programme.0),
            Self::Tone => 0.0,
            Self::Fsk { rate, index } => rate.0 * (1.0 + index),
            Self::Lora { width, .. } | Self::Noise { width } => width.0,
            Self::Qam {
                symbol_len,
                roll_off,
                ..
            } => RATE * f64::from(1.0 + roll_off) / symbol_len as f64,
            Self::Ofdm(ofdm) => ofdm.width().0,
        })
    }

    /// The first `len` samples of a burst of `whole` samples, at unit power around zero frequency.
    pub(super) fn burst(&self, len: usize, whole: usize, rng: &mut Rng) -> Vec<Iq> {
        match *self {
            Self::Ble { rate } => angle::gfsk(rate, 0.5, len, rng),
            Self::Zigbee => angle::zigbee(len, rng),
            Self::Radar { sweep } => angle::chirp(sweep, len, whole),
            Self::Fm {
                deviation,
                programme,
            } => angle::fm(deviation, programme, len, rng),
            Self::Tone => vec![Iq::ONE; len],
            Self::Fsk { rate, index } => angle::gfsk(rate, index, len, rng),
            Self::Lora { width, spreading } => angle::lora(width, spreading, len, rng),
            Self::Qam {
                modulation,
                symbol_len,
                roll_off,
            } => linear::qam(modulation, symbol_len, roll_off, len, rng),
            Self::Ofdm(ofdm) => ofdm.burst(len, rng),
            Self::Noise { width } => linear::band_of_noise(width, len, rng),
        }
    }
}
