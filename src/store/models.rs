//! The model files that A1 policies name, by their SHA-256.

use redb::{ReadableDatabase, ReadableTable, TableDefinition};

use super::{Store, StoreError};

/// From a file's SHA-256 to its place in the order of writing, and its bytes.
pub(super) const MODELS: TableDefinition<&str, (u64, &[u8])> = TableDefinition::new("models");

impl Store {
    /// The file with this SHA-256, if it is kept.
    pub fn model(&self, sha256: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let read = || -> Result<_, redb::Error> {
            let found = self.0.begin_read()?.open_table(MODELS)?.get_owned(sha256)?;
            Ok(found.map(|entry| entry.value().1.to_vec()))
        };
        Ok(read()?)
    }

    /// Keeps a file, which becomes the most recent one.
    pub fn put_model(&self, sha256: &str, onnx: &[u8]) -> Result<(), StoreError> {
        self.write(MODELS, |models| {
            let latest = newest_first(models)?.first().map_or(0, |&(order, _)| order);
            Ok(models.insert(sha256, (latest + 1, onnx)).map(drop)?)
        })
    }

    /// Removes every file but those `named` and the most recent other one. Returns the SHA-256s
    /// that remain, the most recent first.
    pub fn prune_models(&self, named: &[String]) -> Result<Vec<String>, StoreError> {
        self.write(MODELS, |models| {
            let mut kept: Vec<_> = newest_first(models)?
                .into_iter()
                .map(|(_, sha256)| sha256)
                .collect();
            let mut spare = true;
            kept.retain(|sha256| named.contains(sha256) || std::mem::take(&mut spare));
            models.retain(|sha256, _| kept.iter().any(|kept| kept == sha256))?;
            Ok(kept)
        })
    }
}

fn newest_first(
    models: &redb::Table<&str, (u64, &[u8])>,
) -> Result<Vec<(u64, String)>, redb::Error> {
    let mut found = Vec::new();
    for entry in models.iter()? {
        let (sha256, file) = entry?;
        found.push((file.value().0, sha256.value().to_owned()));
    }
    found.sort_by(|a, b| b.cmp(a));
    Ok(found)
}
