//! Chooses the classifier's model for the commands that take one.

use std::path::Path;

use anyhow::Context;

use crate::formats::file;
use crate::nn::onnx::MAX_BYTES;
use crate::spectrum::Model;

/// The model in the file at `path`, or without one the shipped model.
pub fn load(path: Option<&Path>) -> anyhow::Result<Model> {
    let Some(path) = path else {
        return Ok(Model::shipped());
    };
    let read = || anyhow::Ok(Model::from_onnx(&file::read(path, MAX_BYTES as u64)?)?);
    read().with_context(|| format!("cannot use the model {}", path.display()))
}
