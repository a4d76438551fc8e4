//! The training fields that open every OFDM frame of Wi-Fi (IEEE 802.11, 17.3.3).

use std::array;
use std::f32::consts::TAU;

use super::Iq;

/// The short training field on subcarriers -26 to 26, without its common factor.
pub const SHORT_TONES: [i8; 53] = [
    0, 0, 1, 0, 0, 0, -1, 0, 0, 0, 1, 0, 0, 0, -1, 0, 0, 0, -1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0,
    -1, 0, 0, 0, -1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0,
];

/// The long training field on subcarriers -26 to 26.
pub const LONG_TONES: [i8; 53] = [
    1, 1, -1, -1, 1, 1, -1, 1, -1, 1, 1, 1, 1, 1, 1, -1, -1, 1, 1, -1, 1, -1, 1, 1, 1, 1, 0, 1, -1,
    -1, 1, 1, -1, 1, -1, 1, -1, -1, -1, -1, -1, 1, 1, -1, -1, 1, -1, 1, -1, 1, 1, 1, 1,
];

/// One period of the short training field (L-STF) at 20 MS/s and unit power. A frame opens with ten.
pub fn short_training() -> [Iq; 16] {
    in_time(&SHORT_TONES, Iq::new(1.0, 1.0) / 24f32.sqrt())
}

/// One period of the long training field (L-LTF) at 20 MS/s and unit power. After the short field
/// come its second half and then two whole periods.
pub fn long_training() -> [Iq; 64] {
    in_time(&LONG_TONES, Iq::from(52f32.sqrt().recip()))
}

fn in_time<const LEN: usize>(tones: &[i8; 53], scale: Iq) -> [Iq; LEN] {
    array::from_fn(|n| {
        let term = |(k, &tone): (i32, &i8)| {
            Iq::cis(TAU * (k * n as i32 % 64) as f32 / 64.0) * f32::from(tone)
        };
        (-26..).zip(tones).map(term).sum::<Iq>() * scale
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The standard's worked example scales by 1/64 and prints three decimals.
    fn assert_printed_as(samples: &[Iq], printed: &[(f32, f32)]) {
        for (sample, &(re, im)) in samples.iter().zip(printed) {
            let error = sample * 52f32.sqrt() / 64.0 - Iq::new(re, im);
            assert!(error.norm() < 1e-3, "{sample} is not {re}, {im}");
        }
    }

    #[test]
    fn the_fields_begin_as_in_the_standards_example() {
        let short = [
            (0.046, 0.046),
            (-0.132, 0.002),
            (-0.013, -0.079),
            (0.143, -0.013),
        ];
        assert_printed_as(&short_training(), &short);
        let long = [
            (0.156, 0.0),
            (-0.005, -0.120),
            (0.040, -0.111),
            (0.097, 0.083),
        ];
        assert_printed_as(&long_training(), &long);
    }
}
