//! File formats that other tools write.

pub mod file;
pub mod sigmf;
