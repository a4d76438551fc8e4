//! How SigMF lays out one complex sample.

use std::str::FromStr;

use super::Problem;
use crate::radio::Iq;

/// A complex `core:datatype`, such as `ci16_le`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Datatype {
    number: Number,
    big_endian: bool,
}

#[derive(Clone, Copy, Debug)]
enum Number {
    F64,
    F32,
    I32,
    I16,
    I8,
    U32,
    U16,
    U8,
}

impl FromStr for Datatype {
    type Err = Problem;

    fn from_str(word: &str) -> Result<Self, Problem> {
        let unknown = || Problem::Datatype(word.to_owned());
        let name = word.trim().to_lowercase();
        let (name, order) = name.split_once('_').unwrap_or((&name, ""));
        let (field, number) = name.split_at_checked(1).ok_or_else(unknown)?;
        let number = match number {
            "f64" => Number::F64,
            "f32" => Number::F32,
            "i32" => Number::I32,
            "i16" => Number::I16,
            "i8" => Number::I8,
            "u32" => Number::U32,
            "u16" => Number::U16,
            "u8" => Number::U8,
            _ => return Err(unknown()),
        };
        let big_endian = order == "be";
        match (field, order, number) {
            ("r", ..) => Err(Problem::Real(word.to_owned())),
            ("c", "le" | "be", _) | ("c", "", Number::I8 | Number::U8) => {
                Ok(Self { number, big_endian })
            }
            _ => Err(unknown()),
        }
    }
}

impl Datatype {
    /// Bytes in one sample.
    pub(super) fn size(self) -> usize {
        match self.number {
            Number::F64 => 16,
            Number::F32 | Number::I32 | Number::U32 => 8,
            Number::I16 | Number::U16 => 4,
            Number::I8 | Number::U8 => 2,
        }
    }

    /// The samples in `bytes`, with an integer's full scale at 1.0 and an unsigned one's zero at
    /// the middle of its range.
    pub(super) fn decode(self, bytes: &[u8]) -> Vec<Iq> {
        const FULL_32: f64 = (1u32 << 31) as f64;
        match self.number {
            Number::F64 => self.pairs(bytes, |b| f64::from_le_bytes(b) as f32),
            Number::F32 => self.pairs(bytes, f32::from_le_bytes),
            Number::I32 => self.pairs(bytes, |b| i32::from_le_bytes(b) as f32 / FULL_32 as f32),
            Number::I16 => self.pairs(bytes, |b| f32::from(i16::from_le_bytes(b)) / 32768.0),
            Number::I8 => self.pairs(bytes, |b| f32::from(i8::from_le_bytes(b)) / 128.0),
            Number::U32 => self.pairs(bytes, |b| {
                (f64::from(u32::from_le_bytes(b)) / FULL_32 - 1.0) as f32
            }),
            Number::U16 => self.pairs(bytes, |b| f32::from(u16::from_le_bytes(b)) / 32768.0 - 1.0),
            Number::U8 => self.pairs(bytes, |[b]| f32::from(b) / 128.0 - 1.0),
        }
    }

    fn pairs<const N: usize>(self, bytes: &[u8], from_le: impl Fn([u8; N]) -> f32) -> Vec<Iq> {
        let value = |mut number: [u8; N]| {
            if self.big_endian {
                number.reverse();
            }
            from_le(number)
        };
        let pairs = bytes.as_chunks().0.chunks_exact(2);
        pairs
            .map(|pair| Iq::new(value(pair[0]), value(pair[1])))
            .collect()
    }
}
