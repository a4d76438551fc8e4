//! The fields of a `.sigmf-meta` file that say how to read the samples.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, de};

use super::{Problem, file_len, sibling};

/// Room for some 300,000 annotations.
const MAX_MIB: u64 = 64;

#[derive(Deserialize)]
#[serde(expecting = "an object with \"global\" and \"captures\"")]
pub(super) struct Metadata {
    pub global: Global,
    #[serde(default)]
    pub captures: Vec<Segment>,
}

#[derive(Default, Deserialize)]
pub(super) struct Global {
    #[serde(rename = "core:datatype")]
    pub datatype: String,
    #[serde(rename = "core:sample_rate")]
    pub sample_rate: Option<f64>,
    #[serde(rename = "core:num_channels")]
    pub channels: Option<Count>,
    #[serde(rename = "core:dataset")]
    dataset: Option<PathBuf>,
    #[serde(rename = "core:trailing_bytes", default)]
    trailing_bytes: Count,
}

#[derive(Deserialize)]
pub(super) struct Segment {
    #[serde(rename = "core:frequency")]
    pub frequency: Option<f64>,
    #[serde(rename = "core:sample_start", default)]
    sample_start: Count,
    #[serde(rename = "core:header_bytes", default)]
    header_bytes: Count,
}

/// A whole number, which some writers save as `1.0`.
#[derive(Clone, Copy, Default)]
pub(super) struct Count(pub u64);

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        if number >= 0.0 && number.fract() == 0.0 {
            Ok(Self(number as u64))
        } else {
            Err(de::Error::invalid_value(
                de::Unexpected::Float(number),
                &"a whole number",
            ))
        }
    }
}

impl Metadata {
    pub fn read(path: &Path) -> Result<Self, Problem> {
        let len = file_len(path)?;
        Self::from_reader(File::open(path)?, len)
    }

    /// Reads a file of `len` bytes.
    pub fn from_reader(mut file: impl Read, len: u64) -> Result<Self, Problem> {
        if len > MAX_MIB << 20 {
            return Err(Problem::Oversized(MAX_MIB));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(Problem::Metadata)
    }

    /// What a file of bare samples would have.
    pub fn bare(datatype: &str, sample_rate: f64) -> Self {
        let global = Global {
            datatype: datatype.to_owned(),
            sample_rate: Some(sample_rate),
            ..Global::default()
        };
        Self {
            global,
            captures: Vec::new(),
        }
    }

    /// The data file that goes with this metadata, which was read from `path`.
    pub fn data_file(&self, path: &Path) -> Result<PathBuf, Problem> {
        match &self.global.dataset {
            None => Ok(sibling(path, "sigmf-data")),
            Some(name) if name.file_name() == Some(name.as_ref()) => Ok(path.with_file_name(name)),
            Some(name) => Err(Problem::Dataset(name.clone())),
        }
    }

    /// The bytes of the data file that hold samples: all but each segment's header and the trailer.
    pub fn sample_bytes(&self, file_len: u64, size: u64) -> Result<Vec<Range<u64>>, Problem> {
        let mut ranges = Vec::new();
        let (mut start, mut headers) = (0, 0u64);
        for segment in self.captures.iter().filter(|s| s.header_bytes.0 > 0) {
            let end = (segment.sample_start.0.saturating_mul(size)).saturating_add(headers);
            ranges.push(start..end);
            start = end.saturating_add(segment.header_bytes.0);
            headers = headers.saturating_add(segment.header_bytes.0);
        }
        let end = file_len
            .checked_sub(self.global.trailing_bytes.0)
            .ok_or(Problem::Layout)?;
        ranges.push(start..end);
        if ranges.iter().any(|range| range.start > range.end) {
            return Err(Problem::Layout);
        }
        match (end - start) % size {
            0 => Ok(ranges),
            found => Err(Problem::Truncated { found, size }),
        }
    }
}
