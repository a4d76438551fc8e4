//! Complex values as 16-bit mantissas that share one exponent.
//!
//! The scale is a power of two, so the integers of an ADC of up to 15 bits travel exactly.

use super::{Error, asn, require};
use crate::radio::Iq;

/// The bounds of `IqBlock.exponent`. The upper one keeps the energy of any block finite in `f32`.
const EXPONENTS: (i32, i32) = (-126, 32);

/// Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits. Unlike `round` and `as`,
/// that vectorises on every CPU.
const ROUNDER: f32 = 12_582_912.0;

pub fn pack(values: &[Iq]) -> Result<asn::IqBlock, Error> {
    // The bits of magnitudes order as the magnitudes do, with infinity and NaN on top.
    let bits = |part: f32| part.abs().to_bits() as i32;
    let peak = values.iter().fold(0, |peak, value| {
        peak.max(bits(value.re)).max(bits(value.im))
    });
    // The peak is at least 2^e, for its exponent e, and is to land in [2^14, 2^15).
    let exponent = ((peak >> 23) - 127 - 14).max(EXPONENTS.0);
    require(
        exponent <= EXPONENTS.1,
        "samples and CSI are finite, and below 2^47",
    )?;

    let scale = power_of_two(-exponent);
    let mantissa = |part: f32| ((part * scale).min(32767.0) + ROUNDER).to_bits() & 0xffff;
    let mut pairs = vec![[0; 4]; values.len()];
    for (pair, value) in pairs.iter_mut().zip(values) {
        *pair = (mantissa(value.re) | mantissa(value.im) << 16).to_le_bytes();
    }
    Ok(asn::IqBlock::new(
        exponent as i8,
        pairs.into_flattened().into(),
    ))
}

/// The values, if there are exactly `count`.
pub fn unpack(block: &asn::IqBlock, count: usize) -> Option<Vec<Iq>> {
    let (pairs, rest) = block.mantissas.as_chunks::<4>();
    let scale = power_of_two(block.exponent.into());
    let value = |pair: &[u8; 4]| {
        let both = i32::from_le_bytes(*pair);
        Iq::new(
            (both << 16 >> 16) as f32 * scale,
            (both >> 16) as f32 * scale,
        )
    };
    (pairs.len() == count && rest.is_empty()).then(|| pairs.iter().map(value).collect())
}

fn power_of_two(exponent: i32) -> f32 {
    f32::from_bits(((exponent + 127) as u32) << 23)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip(values: &[Iq]) -> Result<Vec<Iq>, Error> {
        Ok(unpack(&pack(values)?, values.len()).expect("the count is the same"))
    }

    #[test]
    fn the_error_follows_the_peak_at_any_gain() -> Result<(), Error> {
        for gain in [1e-30, 3e-9, 0.999_999_9, 1.0, 32767.9, 1e14] {
            let turn = |n: u16| Iq::from_polar(gain, f32::from(n) * 0.1);
            let values: Vec<Iq> = (0..200).map(turn).collect();
            for (sent, got) in values.iter().zip(round_trip(&values)?) {
                let error = sent - got;
                assert!(
                    error.re.abs().max(error.im.abs()) <= gain / 32767.0,
                    "{sent} {got}"
                );
            }
        }
        Ok(())
    }

    #[test]
    fn silence_and_the_integers_of_an_adc_are_exact() -> Result<(), Error> {
        let adc = (-2048..2048).map(|n: i16| Iq::new(n.into(), (!n).into()) / 2048.0);
        for values in [adc.collect(), vec![Iq::ZERO; 3]] {
            assert_eq!(round_trip(&values)?, values);
        }
        Ok(())
    }

    #[test]
    fn values_that_mean_nothing_are_refused_and_not_sent_as_silence() {
        for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX] {
            assert!(pack(&[Iq::ONE, Iq::new(0.0, bad)]).is_err());
        }
    }
}
