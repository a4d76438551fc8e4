//! Puts reports together from chunks that may be lost, repeated or out of order.

use std::collections::{BTreeMap, VecDeque};

use bytes::Bytes;

use super::asn::{ChunkHeader, Content};
use super::report::{self, MAX_REPORT};
use super::{Error, payload, require};
use crate::e2::{Indication, Route};
use crate::radio::Report;

/// How many of the latest reports are still awaited, or remembered as done.
const WINDOW: usize = 32;

/// A report number further ahead than this, or behind the window, is a count that began anew.
const MAX_GAP: u16 = 1024;

/// The most octets that wait for the rest of their reports.
const MAX_HELD: usize = 2 * MAX_REPORT;

/// Joins the chunks of one subscription. Start a new one with each subscription.
#[derive(Debug, Default)]
pub struct Reassembler {
    route: Option<Route>,
    newest: u16,
    /// The report numbered `newest`, then the one before, and so on.
    window: VecDeque<Slot>,
    lost: u64,
}

#[derive(Debug)]
enum Slot {
    /// Numbered before the first that we saw, so perhaps never sent.
    Earlier,
    /// Sent, as a later number shows, and nothing of it has come.
    Awaited,
    Partial(Partial),
    /// Delivered, or already counted as lost.
    Closed,
}

#[derive(Debug, Default)]
struct Partial {
    expected: u16,
    chunks: BTreeMap<u16, Bytes>,
    octets: usize,
}

impl Reassembler {
    /// Takes one chunk, and returns the report that it completes. An error costs that report only.
    pub fn push(&mut self, indication: &Indication) -> Result<Option<Report>, Error> {
        let Content::indicationHeader(header) = payload::open(&indication.header)? else {
            return Err(Error::Expected("an indication header"));
        };
        require(
            header.chunk < header.chunks,
            "a chunk's number is below the number of chunks",
        )?;
        let age = self.place(indication.route, header.report);
        let mut partial = match std::mem::replace(&mut self.window[age], Slot::Closed) {
            Slot::Closed => return Ok(None),
            Slot::Partial(partial) => partial,
            Slot::Earlier | Slot::Awaited => Partial {
                expected: header.chunks,
                ..Partial::default()
            },
        };
        let result = partial.add(&header, &indication.message);
        match result {
            Ok(None) => {
                self.window[age] = Slot::Partial(partial);
                self.shed();
            }
            Ok(Some(_)) => {}
            Err(_) => self.lost += 1,
        }
        result
    }

    /// How many reports were given up. A missing one is counted once 32 later ones have begun.
    pub fn lost(&self) -> u64 {
        self.lost
    }

    /// Moves the window so that it holds report `number`, and returns its place there.
    fn place(&mut self, route: Route, number: u16) -> usize {
        let age = usize::from(self.newest.wrapping_sub(number));
        let gap = number.wrapping_sub(self.newest);
        let same_route = self.route.replace(route) == Some(route);
        if same_route && age < WINDOW {
            return age;
        }
        if same_route && gap <= MAX_GAP {
            (0..gap).for_each(|_| self.advance(Slot::Awaited));
        } else {
            (0..WINDOW).for_each(|_| self.advance(Slot::Earlier));
        }
        self.newest = number;
        0
    }

    fn advance(&mut self, slot: Slot) {
        if self.window.len() == WINDOW
            && let Some(Slot::Awaited | Slot::Partial(_)) = self.window.pop_back()
        {
            self.lost += 1;
        }
        self.window.push_front(slot);
    }

    /// Gives up the oldest reports that do not fit in memory.
    fn shed(&mut self) {
        let mut held = 0;
        for slot in &mut self.window {
            if let Slot::Partial(partial) = slot {
                held += partial.octets;
                if held > MAX_HELD {
                    *slot = Slot::Closed;
                    self.lost += 1;
                }
            }
        }
    }
}

impl Partial {
    fn add(&mut self, header: &ChunkHeader, chunk: &Bytes) -> Result<Option<Report>, Error> {
        require(
            header.chunks == self.expected,
            "a report's chunks agree on how many they are",
        )?;
        self.chunks.entry(header.chunk).or_insert_with(|| {
            self.octets += chunk.len();
            chunk.clone()
        });
        require(
            self.octets <= MAX_REPORT,
            "a report takes at most 4,198,400 octets",
        )?;
        if self.chunks.len() < self.expected.into() {
            return Ok(None);
        }
        let chunks: Vec<&[u8]> = self.chunks.values().map(Bytes::as_ref).collect();
        report::decode(&chunks.concat()).map(Some)
    }
}
