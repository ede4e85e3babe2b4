//! What memtend keeps in the user's own folders. All of it can be lost without harm, so failures are silent.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Store, undo};
use crate::markdown::decode;
use crate::platform::{self, Durability};

pub fn read_for_user<T: DeserializeOwned + Default>(path: &Path) -> T {
    super::read_json(path).ok().flatten().unwrap_or_default()
}

pub fn keep_for_user(path: &Path, value: &impl Serialize) {
    let _ = serde_json::to_vec(value).map(|json| platform::replace_private_file(path, &json, Durability::Cached));
}

/// Earlier versions of files, to tell what others have changed since.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Copies {
    /// The last operation that they account for.
    pub operation: u64,
    pub files: BTreeMap<String, String>,
    /// Those that only their owner could read.
    #[serde(default)]
    pub private: BTreeSet<String>,
}

impl Copies {
    /// Makes memtend's own later changes in the copies too, so that those don't count as someone else's.
    pub fn catch_up(&mut self, store: &Store, newest: u64) {
        let later = if self.files.is_empty() || newest <= self.operation {
            Vec::new()
        } else {
            store.operations_after(self.operation)
        };
        for operation in later.iter().filter(|operation| operation.id <= newest) {
            for file in &operation.files {
                let Some(copy) = self.files.remove(&file.path) else { continue };
                let Ok(write) = store.written(operation, file) else { continue };
                let carried = undo::carry_over(
                    &file.path,
                    write.before.as_deref(),
                    write.after.as_deref(),
                    Some(copy.as_bytes()),
                );
                let bytes = write.after.as_ref().and(carried.map_or(write.after.clone(), |(bytes, _)| bytes));
                self.files.extend(bytes.map(|bytes| (file.path.clone(), decode(&bytes).0)));
            }
        }
        self.operation = newest;
    }
}
