//! Reads SigMF recordings (<https://sigmf.org>), and files of bare samples, as a stream at 20 MS/s.

mod archive;
mod datatype;
mod error;
mod metadata;

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::iter;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use datatype::Datatype;
pub use error::{Error, Problem};
use metadata::{Count, Metadata};

use crate::radio::resample::Resampler;
use crate::radio::{Frequency, Iq, SAMPLE_RATE, WINDOW_LEN};

/// Samples read from the file at once.
const BLOCK: u64 = 16_384;

/// The power of a larger sample would overflow when summed over a window.
const MAX_SAMPLE: f32 = 1e15;

/// An open recording of one channel of complex samples.
pub struct Recording {
    path: PathBuf,
    file: File,
    datatype: Datatype,
    sample_rate: f64,
    frequency: Option<Frequency>,
    duration: Duration,
    /// The bytes of the samples that are still to be read.
    unread: VecDeque<Range<u64>>,
    samples_read: u64,
    /// None once the stream has ended.
    resampler: Option<Resampler>,
}

impl Recording {
    /// Opens a `.sigmf` archive, or a recording by the name of either file or by their common stem.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("sigmf"))
        {
            let (metadata, bytes) = archive::find(path).map_err(|problem| problem.at(path))?;
            return Self::new(&metadata, path, path.to_owned(), Some(bytes));
        }
        let meta_path = sibling(path, "sigmf-meta");
        let in_meta = |problem: Problem| problem.at(&meta_path);
        let metadata = Metadata::read(&meta_path).map_err(in_meta)?;
        Self::new(
            &metadata,
            &meta_path,
            metadata.data_file(&meta_path).map_err(in_meta)?,
            None,
        )
    }

    /// Opens a file of bare samples, whose `datatype` is named as in SigMF.
    pub fn open_raw(path: &Path, datatype: &str, sample_rate: f64) -> Result<Self, Error> {
        fs::metadata(path).map_err(|error| Problem::Io(error).at(path))?;
        Self::new(
            &Metadata::bare(datatype, sample_rate),
            path,
            path.to_owned(),
            None,
        )
    }

    /// The recording that `metadata` describes: the file at `path`, or only these `bytes` of it.
    fn new(
        metadata: &Metadata,
        meta_path: &Path,
        path: PathBuf,
        bytes: Option<Range<u64>>,
    ) -> Result<Self, Error> {
        let in_meta = |problem: Problem| problem.at(meta_path);
        let global = &metadata.global;
        let datatype: Datatype = global.datatype.parse().map_err(in_meta)?;
        if let Some(Count(channels @ (0 | 2..))) = global.channels {
            return Err(in_meta(Problem::Channels(channels)));
        }
        let sample_rate = global.sample_rate.ok_or(Problem::NoRate).map_err(in_meta)?;
        let resampler = Resampler::new(sample_rate).map_err(|e| in_meta(Problem::Rate(e)))?;

        let size = datatype.size() as u64;
        let open_data = || {
            let Range { start, end } = bytes.unwrap_or(0..file_len(&path)?);
            let within = metadata.sample_bytes(end - start, size)?.into_iter();
            let unread: VecDeque<_> = within
                .map(|part| start + part.start..start + part.end)
                .collect();
            Ok((unread, File::open(&path)?))
        };
        let (unread, file) = open_data().map_err(|problem: Problem| problem.at(&path))?;
        let samples = unread
            .iter()
            .map(|bytes| (bytes.end - bytes.start) / size)
            .sum();
        let period = Duration::from_secs(1) / SAMPLE_RATE;
        let nanos = resampler
            .output_len(samples)
            .saturating_mul(period.subsec_nanos().into());
        let hz = metadata
            .captures
            .first()
            .and_then(|segment| segment.frequency);
        Ok(Self {
            path,
            file,
            datatype,
            sample_rate,
            frequency: hz.and_then(|hz| Frequency::try_from(hz / 1e6).ok()),
            duration: Duration::from_nanos(nanos),
            unread,
            samples_read: 0,
            resampler: Some(resampler),
        })
    }

    /// Samples per second in the file.
    pub fn sample_rate(&self) -> f64 {
        self.sample_rate
    }

    /// The centre frequency of its first segment, if it gives one that a radio could have.
    pub fn frequency(&self) -> Option<Frequency> {
        self.frequency
    }

    /// How long it lasts.
    pub fn duration(&self) -> Duration {
        self.duration
    }

    /// One window for each whole millisecond, in constant memory. An error is the last item.
    pub fn windows(mut self) -> impl Iterator<Item = Result<Vec<Iq>, Error>> {
        let mut ready = Vec::new();
        iter::from_fn(move || match self.fill(&mut ready, WINDOW_LEN) {
            Ok(()) => (ready.len() >= WINDOW_LEN).then(|| Ok(ready.drain(..WINDOW_LEN).collect())),
            Err(error) => Some(Err(error)),
        })
    }

    /// Every sample, unless the recording is longer than `limit`.
    pub fn read_all(mut self, limit: Duration) -> Result<Vec<Iq>, Error> {
        let duration = self.duration;
        if duration > limit {
            return Err(Problem::TooLong { duration, limit }.at(&self.path));
        }
        let mut samples = Vec::new();
        self.fill(&mut samples, usize::MAX)?;
        Ok(samples)
    }

    /// Reads on until `output` holds `len` samples or the stream ends.
    fn fill(&mut self, output: &mut Vec<Iq>, len: usize) -> Result<(), Error> {
        while output.len() < len
            && let Some(mut resampler) = self.resampler.take()
        {
            match self
                .read_block()
                .map_err(|problem| problem.at(&self.path))?
            {
                Some(block) => {
                    resampler.push(&block, output);
                    self.resampler = Some(resampler);
                }
                None => resampler.finish(output),
            }
        }
        Ok(())
    }

    fn read_block(&mut self) -> Result<Option<Vec<Iq>>, Problem> {
        let Some(Range { start, end }) = self.unread.pop_front() else {
            return Ok(None);
        };
        let len = (end - start).min(BLOCK * self.datatype.size() as u64);
        if start + len < end {
            self.unread.push_front(start + len..end);
        }
        let mut bytes = vec![0; len as usize];
        self.file.seek(SeekFrom::Start(start))?;
        self.file.read_exact(&mut bytes)?;

        let block = self.datatype.decode(&bytes);
        if let Some(index) = block
            .iter()
            .position(|x| x.is_nan() || x.l1_norm() > MAX_SAMPLE)
        {
            return Err(Problem::NotFinite(self.samples_read + index as u64));
        }
        self.samples_read += block.len() as u64;
        Ok(Some(block))
    }
}

/// The recording's file with this extension, in capitals if `path` has its own in capitals.
fn sibling(path: &Path, extension: &str) -> PathBuf {
    match path.extension().and_then(|own| own.to_str()) {
        Some("sigmf-meta" | "sigmf-data") => path.with_extension(extension),
        Some("SIGMF-META" | "SIGMF-DATA") => path.with_extension(extension.to_uppercase()),
        _ => path.with_added_extension(extension),
    }
}

/// Checked before opening, because opening a pipe would wait for a writer.
fn file_len(path: &Path) -> Result<u64, Problem> {
    let status = fs::metadata(path)?;
    status
        .is_file()
        .then_some(status.len())
        .ok_or(Problem::NotAFile)
}
