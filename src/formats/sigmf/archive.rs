//! Finds the recording in a SigMF archive, which is an uncompressed tar file, without unpacking it.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::metadata::Metadata;
use super::{Problem, file_len};

/// An archive has two entries for each recording, and perhaps a few more.
const MAX_ENTRIES: usize = 10_000;

/// The metadata of the archive's one recording, and where in the archive its data file lies.
pub(super) fn find(path: &Path) -> Result<(Metadata, Range<u64>), Problem> {
    let len = file_len(path)?;
    let mut archive = tar::Archive::new(File::open(path)?);
    let mut files: Vec<(PathBuf, Range<u64>)> = Vec::new();
    let (mut first, mut recordings) = (None, 0);
    for entry in archive.entries_with_seek()?.take(MAX_ENTRIES) {
        let entry = entry.map_err(|_| Problem::NotAnArchive)?;
        let name = entry
            .path()
            .map_err(|_| Problem::NotAnArchive)?
            .into_owned();
        // macOS's tar adds a `._` twin of each file.
        let twin = name
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"));
        if twin || !entry.header().entry_type().is_file() {
            continue;
        }
        let start = entry.raw_file_position();
        files.push((name.clone(), start..start.saturating_add(entry.size())));
        if name
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("sigmf-meta"))
        {
            // A second one is an error, and need not be read.
            let size = entry.size();
            first.get_or_insert_with(|| (name, Metadata::from_reader(entry, size)));
            recordings += 1;
        }
    }

    let (name, metadata) = first
        .filter(|_| recordings == 1)
        .ok_or(Problem::Recordings(recordings))?;
    let metadata = metadata?;
    let wanted = metadata.data_file(&name)?;
    match files.into_iter().find(|(name, _)| *name == wanted) {
        Some((_, bytes)) if bytes.end <= len => Ok((metadata, bytes)),
        _ => Err(Problem::NotInArchive(wanted)),
    }
}
