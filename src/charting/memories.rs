//! One core memory for each node and carrier, under one limit of size.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::{CoreMemory, Offer, Rejected};
use crate::radio::{Csi, Frequency};

/// Core memories by key and carrier: CSI from another array or frequency charts differently.
///
/// Each is counted at its full size from its first sample. When the limit leaves no room for
/// another, the new one is refused, and what the others have learned stays.
pub struct Memories<K> {
    capacity: usize,
    /// Bytes of the limit that no memory has claimed.
    left: usize,
    memories: BTreeMap<(K, Frequency), CoreMemory>,
}

impl<K: Ord + Clone> Memories<K> {
    /// Memories of `capacity` samples each, which together take at most `max_bytes`.
    pub fn new(capacity: usize, max_bytes: usize) -> Self {
        Self {
            capacity,
            left: max_bytes,
            memories: BTreeMap::new(),
        }
    }

    /// Offers a sample to the memory of `key` and its carrier. A rejected one changes nothing.
    pub fn offer(&mut self, key: K, csi: &Csi) -> Result<Offer, Rejected> {
        let seed = self.memories.len() as u64;
        match self.memories.entry((key, csi.carrier)) {
            Entry::Occupied(known) => known.into_mut().offer(csi),
            Entry::Vacant(place) => {
                let mut memory = CoreMemory::new(self.capacity, seed);
                let offer = memory.offer(csi)?;
                let (needed, left) = (memory.bytes_when_full(), self.left);
                self.left = left
                    .checked_sub(needed)
                    .ok_or(Rejected::NoRoom { needed, left })?;
                place.insert(memory);
                Ok(offer)
            }
        }
    }

    /// Every memory, in the order of key and carrier.
    pub fn iter(&self) -> impl Iterator<Item = (&K, Frequency, &CoreMemory)> {
        self.memories
            .iter()
            .map(|((key, carrier), memory)| (key, *carrier, memory))
    }
}
