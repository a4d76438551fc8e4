//! File formats that other tools write.

pub mod sigmf;
