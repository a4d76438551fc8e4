//! What outlives the process: the operator's A1 policies and their models, in one redb file.

mod models;

use std::path::{Path, PathBuf};

use redb::backends::InMemoryBackend;
use redb::{
    Database, DatabaseError, Key, ReadableDatabase, ReadableTable, Table, TableDefinition, Value,
};

const FILE: &str = "charm.redb";
const VERSION: u32 = 1;

const META: TableDefinition<&str, u32> = TableDefinition::new("meta");

/// From a policy's type and id to its place in the order of writing, and its body as it was PUT.
const POLICIES: TableDefinition<(u32, &str), (u64, &str)> = TableDefinition::new("policies");

/// The xApp's durable state. A write has reached the disk when it returns.
pub struct Store(Database);

/// An A1 policy as the operator sent it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredPolicy {
    /// Its id within its type.
    pub id: String,
    /// Its JSON text.
    pub body: String,
}

/// Why the store cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each has its message")]
pub enum StoreError {
    #[error("{} is in use by another charm: give this one its own store.path", .0.display())]
    InUse(PathBuf),
    #[error("cannot open {path}: {1}; store.path must be a folder that charm can write to", path = .0.display())]
    Open(PathBuf, redb::Error),
    #[error(
        "the store has format version {0}, and this charm reads version {VERSION}: use a newer charm"
    )]
    Newer(u32),
    #[error("the store failed: {0}")]
    Database(#[from] redb::Error),
}

impl Store {
    /// Opens the store in `folder`, making both if need be.
    pub fn open(folder: &Path) -> Result<Self, StoreError> {
        let path = folder.join(FILE);
        std::fs::create_dir_all(folder)
            .map_err(|error| StoreError::Open(path.clone(), error.into()))?;
        match Database::create(&path) {
            Ok(database) => Self::check(database),
            Err(DatabaseError::DatabaseAlreadyOpen) => Err(StoreError::InUse(path)),
            Err(error) => Err(StoreError::Open(path, error.into())),
        }
    }

    /// A store that is gone with the process.
    pub fn in_memory() -> Result<Self, StoreError> {
        Self::check(
            Database::builder()
                .create_with_backend(InMemoryBackend::new())
                .map_err(redb::Error::from)?,
        )
    }

    /// The policies of one type, the most recently written last.
    pub fn policies(&self, policy_type: u32) -> Result<Vec<StoredPolicy>, StoreError> {
        let read = || -> Result<_, redb::Error> {
            let mut found = Vec::new();
            for entry in self.0.begin_read()?.open_table(POLICIES)?.iter()? {
                let (key, value) = entry?;
                let ((of_type, id), (order, body)) = (key.value(), value.value());
                if of_type == policy_type {
                    found.push((
                        order,
                        StoredPolicy {
                            id: id.to_owned(),
                            body: body.to_owned(),
                        },
                    ));
                }
            }
            Ok(found)
        };
        let mut found = read()?;
        found.sort_by_key(|&(order, _)| order);
        Ok(found.into_iter().map(|(_, policy)| policy).collect())
    }

    /// Writes a policy, which becomes the most recent one.
    pub fn put_policy(&self, policy_type: u32, policy: &StoredPolicy) -> Result<(), StoreError> {
        self.write(POLICIES, |policies| {
            let mut latest = 0;
            for entry in policies.iter()? {
                latest = entry?.1.value().0.max(latest);
            }
            policies.insert(
                (policy_type, policy.id.as_str()),
                (latest + 1, policy.body.as_str()),
            )?;
            Ok(())
        })
    }

    /// Removes a policy, if it is there.
    pub fn delete_policy(&self, policy_type: u32, id: &str) -> Result<(), StoreError> {
        self.write(POLICIES, |policies| {
            Ok(policies.remove((policy_type, id)).map(drop)?)
        })
    }

    fn write<K: Key + 'static, V: Value + 'static, T>(
        &self,
        table: TableDefinition<K, V>,
        change: impl FnOnce(&mut Table<K, V>) -> Result<T, redb::Error>,
    ) -> Result<T, StoreError> {
        let write = || -> Result<T, redb::Error> {
            let transaction = self.0.begin_write()?;
            let result = change(&mut transaction.open_table(table)?)?;
            transaction.commit()?;
            Ok(result)
        };
        Ok(write()?)
    }

    /// Stamps a new store with its version, and refuses one from a later release.
    fn check(database: Database) -> Result<Self, StoreError> {
        let stamp = || -> Result<u32, redb::Error> {
            let transaction = database.begin_write()?;
            let found = transaction
                .open_table(META)?
                .get("version")?
                .map(|version| version.value());
            if found.is_none() {
                transaction.open_table(META)?.insert("version", VERSION)?;
                transaction.open_table(POLICIES)?;
                transaction.open_table(models::MODELS)?;
                transaction.commit()?;
            }
            Ok(found.unwrap_or(VERSION))
        };
        match stamp()? {
            VERSION => Ok(Self(database)),
            other => Err(StoreError::Newer(other)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn policies_come_back_in_the_order_of_writing() -> Result<(), Box<dyn std::error::Error>> {
        let folder = tempfile::tempdir()?;
        let policy = |id: &str| StoredPolicy {
            id: id.into(),
            body: format!("{{ {id} }}"),
        };
        let store = Store::open(folder.path())?;
        for id in ["b", "c", "a", "b", "d"] {
            store.put_policy(1, &policy(id))?;
        }
        store.put_policy(2, &policy("other"))?;
        store.delete_policy(1, "d")?;
        assert!(matches!(
            Store::open(folder.path()),
            Err(StoreError::InUse(_))
        ));

        drop(store);
        assert_eq!(
            Store::open(folder.path())?.policies(1)?,
            ["c", "a", "b"].map(policy)
        );
        Ok(())
    }

    #[test]
    fn a_store_from_a_later_release_is_refused() -> Result<(), Box<dyn std::error::Error>> {
        let Store(database) = Store::in_memory()?;
        let transaction = database.begin_write()?;
        transaction.open_table(META)?.insert("version", 2)?;
        transaction.commit()?;
        assert!(matches!(Store::check(database), Err(StoreError::Newer(2))));
        Ok(())
    }
}
