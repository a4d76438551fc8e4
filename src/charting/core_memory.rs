//! The paper's similarity-based curation (SimS) of a memory of fixed capacity.
//!
//! Once the memory is full, a sample gets in only if it is less like every stored one than the two
//! most alike are to each other, and it takes the place of one of those two.
//!
//! There is no table of similarities. Each slot knows its nearest neighbour, and when that is
//! evicted, the old similarity stays as an upper bound until it matters.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::features::{Extractor, Rejected, Sample};
use crate::radio::Csi;

/// What became of a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offer {
    /// It took a free slot.
    Stored,
    /// It took the place of one of the most similar pair.
    Replaced,
    /// It is too much like one that is stored.
    Discarded,
}

/// At most `capacity` CSI samples of one shape, kept as unlike each other as the stream allows.
pub struct CoreMemory {
    capacity: usize,
    /// Set by the first sample that is accepted.
    extractor: Option<Extractor>,
    slots: Vec<Slot>,
    /// The slot that the last discarded sample was too much like. The next one probably is too.
    last_match: usize,
    coin: Pcg64Mcg,
}

struct Slot {
    sample: Sample,
    nearest: Nearest,
}

#[derive(Clone, Copy)]
struct Nearest {
    /// None if it is not known, and then `similarity` is an upper bound.
    slot: Option<usize>,
    similarity: f32,
}

impl Nearest {
    const NONE: Self = Self {
        slot: None,
        similarity: f32::NEG_INFINITY,
    };

    fn consider(&mut self, slot: usize, similarity: f32) {
        if similarity > self.similarity {
            *self = Self {
                slot: Some(slot),
                similarity,
            };
        }
    }
}

impl CoreMemory {
    /// An empty memory. The `seed` decides which of a pair is evicted.
    pub fn new(capacity: usize, seed: u64) -> Self {
        Self {
            capacity,
            extractor: None,
            slots: Vec::new(),
            last_match: 0,
            coin: Pcg64Mcg::seed_from_u64(seed),
        }
    }

    /// Considers the stream's next sample. A rejected one changes nothing.
    pub fn offer(&mut self, csi: &Csi) -> Result<Offer, Rejected> {
        let sample = match &self.extractor {
            Some(extractor) => extractor.extract(csi)?,
            None => {
                let extractor = Extractor::new(csi.shape)?;
                let sample = extractor.extract(csi)?;
                self.extractor = Some(extractor);
                sample
            }
        };
        Ok(self.curate(sample).unwrap_or(Offer::Discarded))
    }

    /// The stored samples, by slot.
    pub fn samples(&self) -> impl ExactSizeIterator<Item = &Sample> {
        self.slots.iter().map(|slot| &slot.sample)
    }

    /// How many samples it holds.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// How many samples it can hold.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The memory that it takes now.
    pub fn bytes(&self) -> usize {
        self.bytes_holding(self.len())
    }

    /// The memory that it will take when full, once the first sample has set the shape.
    pub(super) fn bytes_when_full(&self) -> usize {
        self.bytes_holding(self.capacity)
    }

    fn bytes_holding(&self, samples: usize) -> usize {
        let each = size_of::<Slot>() + self.samples().next().map_or(0, Sample::heap_bytes);
        let fixed = size_of::<Self>() + self.extractor.as_ref().map_or(0, Extractor::heap_bytes);
        samples.saturating_mul(each).saturating_add(fixed)
    }

    /// None if the sample is not kept.
    fn curate(&mut self, sample: Sample) -> Option<Offer> {
        if self.len() < self.capacity {
            let similarities = self.similarities_below(&sample, f32::INFINITY)?;
            self.put(self.len(), sample, &similarities);
            return Some(Offer::Stored);
        }
        let (first, second, limit) = self.closest_pair()?;
        let similarities = self.similarities_below(&sample, limit)?;
        let evicted = if self.coin.random() { first } else { second };
        self.put(evicted, sample, &similarities);
        Some(Offer::Replaced)
    }

    /// The sample's similarity to each slot, or none as soon as one reaches `limit`.
    fn similarities_below(&mut self, sample: &Sample, limit: f32) -> Option<Vec<f32>> {
        let mut similarities = vec![0.0; self.len()];
        for index in (self.last_match..self.len()).chain(0..self.last_match) {
            similarities[index] = sample.similarity(&self.slots[index].sample);
            if similarities[index] >= limit {
                self.last_match = index;
                return None;
            }
        }
        Some(similarities)
    }

    /// The two most similar slots and their similarity, if there are two.
    fn closest_pair(&mut self) -> Option<(usize, usize, f32)> {
        loop {
            let mut top = Nearest::NONE;
            for (index, slot) in self.slots.iter().enumerate() {
                top.consider(index, slot.nearest.similarity);
            }
            let first = top.slot?;
            if let Some(second) = self.slots[first].nearest.slot {
                return Some((first, second, top.similarity));
            }
            let mut nearest = Nearest::NONE;
            for (index, other) in self
                .samples()
                .enumerate()
                .filter(|&(index, _)| index != first)
            {
                nearest.consider(index, other.similarity(&self.slots[first].sample));
            }
            self.slots[first].nearest = nearest;
        }
    }

    /// Puts the sample into slot `at`, which may be the first free one.
    fn put(&mut self, at: usize, sample: Sample, similarities: &[f32]) {
        let mut nearest = Nearest::NONE;
        for (index, other) in self
            .slots
            .iter_mut()
            .enumerate()
            .filter(|&(index, _)| index != at)
        {
            other.nearest.slot.take_if(|slot| *slot == at);
            other.nearest.consider(at, similarities[index]);
            nearest.consider(index, similarities[index]);
        }
        match self.slots.get_mut(at) {
            Some(slot) => *slot = Slot { sample, nearest },
            None => {
                // Growing by one keeps `bytes` true, and costs less than the similarities did.
                self.slots.reserve_exact(1);
                self.slots.push(Slot { sample, nearest });
            }
        }
    }
}
