//! Why a recording cannot be read.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::radio::resample::RateError;

/// A problem, and the file that has it.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    /// The metadata file or the data file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

/// What can be wrong with a recording.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    /// One of the two files is absent.
    #[error(
        "no such file: a SigMF recording is a .sigmf-meta file and a .sigmf-data file beside it; bare samples need their format and rate given"
    )]
    Missing,
    /// A `.sigmf` file is not a tar file.
    #[error(
        "not a SigMF archive, which is an uncompressed tar file: if it is compressed, unpack it first"
    )]
    NotAnArchive,
    /// An archive has this many `.sigmf-meta` files, and not one.
    #[error(
        "the archive holds {0} recordings, and one is needed: unpack it with tar, and name the one to read"
    )]
    Recordings(usize),
    /// An archive lacks the data file, or the end of it.
    #[error("the archive lacks {0:?}, or is cut short")]
    NotInArchive(PathBuf),
    /// The path names a folder, a pipe or a device.
    #[error("not a regular file")]
    NotAFile,
    /// The system refused to read it.
    #[error("{0}")]
    Io(io::Error),
    /// The metadata is larger than this many mebibytes.
    #[error("the metadata is larger than the limit of {0} MiB")]
    Oversized(u64),
    /// The metadata is not JSON, or a field is absent or of the wrong type.
    #[error("not valid SigMF metadata: {0}")]
    Metadata(serde_json::Error),
    /// `core:datatype` is not one of SigMF's.
    #[error(
        "{0:?} is not a SigMF datatype: expected a complex one such as cf32_le, ci16_le or cu8"
    )]
    Datatype(String),
    /// The samples have no quadrature part.
    #[error("datatype {0:?} is real-valued: record complex (I/Q) samples, such as cf32_le")]
    Real(String),
    /// `core:num_channels` is not 1.
    #[error("it has {0} channels: save the one to be read as a recording of its own")]
    Channels(u64),
    /// `core:sample_rate` is absent.
    #[error("no sample rate: add \"core:sample_rate\" to \"global\", in samples per second")]
    NoRate,
    /// `core:sample_rate` is out of range.
    #[error(transparent)]
    Rate(RateError),
    /// `core:dataset` leads out of the metadata's folder.
    #[error("\"core:dataset\" is {0:?}: expected the name of a file in the same folder")]
    Dataset(PathBuf),
    /// The headers and the trailer do not fit into the data file.
    #[error(
        "the header and trailing bytes that the metadata declares are out of order or do not fit in this file"
    )]
    Layout,
    /// The data ends within a sample.
    #[error(
        "the last sample has {found} of its {size} bytes: the file is cut short, or its datatype is wrong"
    )]
    Truncated {
        /// Bytes left over.
        found: u64,
        /// Bytes in a sample.
        size: u64,
    },
    /// The sample with this index is NaN, infinite or too large to work with.
    #[error(
        "sample {0} is not a finite number below 1e15: the file is damaged, or its datatype is wrong"
    )]
    NotFinite(u64),
    /// The recording is too long to be read at once.
    #[error("it lasts {duration:?}, and the limit is {limit:?}: cut it shorter")]
    TooLong {
        /// Its length.
        duration: Duration,
        /// The longest that the reader takes.
        limit: Duration,
    },
}

impl Problem {
    pub(super) fn at(self, path: &Path) -> Error {
        Error {
            path: path.to_owned(),
            problem: self,
        }
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Missing,
            _ => Self::Io(error),
        }
    }
}
