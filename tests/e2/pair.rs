//! A RIC and a node, joined without a network.

use std::iter::from_fn;
use std::time::Duration;

use bytes::Bytes;
use charm::e2::{NodeEnd, NodeEvent, NodeId, RicEnd, RicEvent, RicId, sm};
use charm::radio::Time;

use crate::samples::{ROUTE, capabilities};

pub const NOW: Time = Time::ZERO;

pub fn after(seconds: f64) -> Time {
    NOW + Duration::from_secs_f64(seconds)
}

pub fn node_id() -> NodeId {
    NodeId::enb("00101".parse().unwrap(), 411).unwrap()
}

/// With the id of the RIC in the captures.
pub fn new_ric() -> RicEnd {
    let plmn = "00101".parse().unwrap();
    RicEnd::new(NOW, RicId { plmn, id: 699_598 })
}

pub fn new_node() -> NodeEnd {
    let function = sm::function(ROUTE.function, &capabilities()).unwrap();
    NodeEnd::new(NOW, node_id(), vec![function])
}

/// What both ends can do.
pub trait End {
    type Event;
    fn take(&mut self, pdu: &[u8]);
    fn pdus(&mut self) -> Vec<Bytes>;
    fn events(&mut self) -> Vec<Self::Event>;

    /// All that comes of one PDU.
    fn answer(&mut self, pdu: &[u8]) -> (Vec<Bytes>, Vec<Self::Event>) {
        self.take(pdu);
        (self.pdus(), self.events())
    }
}

macro_rules! end {
    ($end:ty, $event:ty) => {
        impl End for $end {
            type Event = $event;

            fn take(&mut self, pdu: &[u8]) {
                self.handle_pdu(NOW, pdu);
            }

            fn pdus(&mut self) -> Vec<Bytes> {
                from_fn(|| self.poll_transmit()).collect()
            }

            fn events(&mut self) -> Vec<$event> {
                from_fn(|| self.poll_event()).collect()
            }
        }
    };
}

end!(RicEnd, RicEvent);
end!(NodeEnd, NodeEvent);

pub struct Pair {
    pub ric: RicEnd,
    pub node: NodeEnd,
}

impl Pair {
    /// Just connected.
    pub fn new() -> Self {
        Self {
            ric: new_ric(),
            node: new_node(),
        }
    }

    /// After E2 Setup.
    pub fn up() -> Self {
        let mut pair = Self::new();
        pair.settle();
        assert!(matches!(pair.ric.events()[..], [RicEvent::Up { .. }]));
        assert_eq!(pair.node.events(), [NodeEvent::Up]);
        pair
    }

    /// Carries PDUs until both ends are silent, and returns them.
    pub fn settle(&mut self) -> Vec<Bytes> {
        let mut wire = Vec::new();
        loop {
            let (up, down) = (self.node.pdus(), self.ric.pdus());
            if up.is_empty() && down.is_empty() {
                return wire;
            }
            up.iter().for_each(|pdu| self.ric.take(pdu));
            down.iter().for_each(|pdu| self.node.take(pdu));
            wire.extend(up.into_iter().chain(down));
            assert!(wire.len() < 1000, "the ends keep answering each other");
        }
    }
}
