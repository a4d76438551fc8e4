//! Reads a small file whole, and refuses one that is not small.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The limit for files that people type: configuration, scenarios and tokens.
pub const TYPED_BYTES: u64 = 1 << 20;

/// The bytes of a file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("it is larger than the limit of {limit} bytes"),
        ));
    }
    Ok(bytes)
}

/// The text of a file of at most `limit` bytes, with or without a byte-order mark.
pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    Ok(encoding_rs::UTF_8
        .decode(&read(path, limit)?)
        .0
        .into_owned())
}
