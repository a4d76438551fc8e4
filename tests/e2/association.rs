//! The procedures between two ends of ours, as call flows in virtual time.

use charm::e2::*;

use crate::pair::{End, NOW, Pair, after, new_node, new_ric, node_id};
use crate::samples::{ROUTE, capabilities, to_node, to_ric};

#[test]
fn setup_brings_both_ends_up_and_stops_their_timers() {
    let mut pair = Pair::new();
    assert_eq!(pair.settle().len(), 2);
    let functions = vec![sm::function(ROUTE.function, &capabilities()).unwrap()];
    assert_eq!(
        pair.ric.events(),
        [RicEvent::Up {
            node: node_id(),
            functions
        }]
    );
    assert_eq!(pair.node.events(), [NodeEvent::Up]);
    assert_eq!(
        (pair.ric.poll_timeout(), pair.node.poll_timeout()),
        (None, None)
    );
}

#[test]
fn a_repeated_setup_is_up_again() {
    let (pdus, events) = Pair::up().ric.answer(&new_node().pdus()[0]);
    assert!(matches!(
        (&pdus[..], &events[..]),
        ([_], [RicEvent::Up { .. }])
    ));
}

#[test]
fn every_service_message_arrives_as_it_was_sent() {
    let mut pair = Pair::up();
    to_node()
        .into_iter()
        .for_each(|message| pair.ric.send(message).unwrap());
    to_ric()
        .into_iter()
        .for_each(|message| pair.node.send(message).unwrap());
    pair.settle();
    assert_eq!(pair.node.events(), to_node().map(NodeEvent::Message));
    assert_eq!(pair.ric.events(), to_ric().map(RicEvent::Message));
}

#[test]
fn either_end_can_reset() {
    let starts: [fn(&mut Pair); 2] = [
        |pair| pair.ric.reset(NOW, Cause::OM_INTERVENTION),
        |pair| pair.node.reset(NOW, Cause::OM_INTERVENTION),
    ];
    for start in starts {
        let mut pair = Pair::up();
        start(&mut pair);
        pair.settle();
        assert_eq!(pair.ric.events(), [RicEvent::Reset]);
        assert_eq!(pair.node.events(), [NodeEvent::Reset]);
        assert_eq!(
            (pair.ric.poll_timeout(), pair.node.poll_timeout()),
            (None, None)
        );
    }
}

#[test]
fn either_end_or_both_can_remove_and_then_all_is_quiet() {
    for (by_ric, by_node) in [(true, false), (false, true), (true, true)] {
        let mut pair = Pair::up();
        if by_ric {
            pair.ric.remove(NOW);
        }
        if by_node {
            pair.node.remove(NOW);
        }
        pair.settle();
        assert_eq!(pair.ric.events(), [RicEvent::Closed(CloseReason::Removed)]);
        assert_eq!(
            pair.node.events(),
            [NodeEvent::Closed(CloseReason::Removed)]
        );

        pair.ric.send(to_node()[0].clone()).unwrap();
        assert_eq!(pair.ric.answer(&new_node().pdus()[0]), (vec![], vec![]));
        assert_eq!(
            (pair.ric.poll_timeout(), pair.node.poll_timeout()),
            (None, None)
        );
    }
}

#[test]
fn a_silent_peer_is_given_up_before_setup() {
    let mut ric = new_ric();
    assert_eq!(ric.poll_timeout(), Some(after(10.0)));
    ric.handle_timeout(after(9.9));
    assert_eq!(ric.events(), []);
    ric.handle_timeout(after(10.0));
    assert_eq!(ric.events(), [RicEvent::Closed(CloseReason::NoSetup)]);

    let mut node = new_node();
    node.handle_timeout(node.poll_timeout().unwrap());
    assert_eq!(
        node.events(),
        [NodeEvent::Closed(CloseReason::Timeout("E2setupRequest"))]
    );
}

#[test]
fn asking_again_does_not_put_off_a_timeout() {
    let Pair { mut ric, mut node } = Pair::up();
    ric.reset(after(1.0), Cause::OM_INTERVENTION);
    ric.reset(after(3.0), Cause::OM_INTERVENTION);
    assert_eq!(ric.poll_timeout(), Some(after(6.0)));
    ric.handle_timeout(after(6.0));
    assert_eq!(
        ric.events(),
        [RicEvent::Closed(CloseReason::Timeout("ResetRequest"))]
    );

    node.remove(NOW);
    node.handle_timeout(after(5.0));
    assert_eq!(
        node.events(),
        [NodeEvent::Closed(CloseReason::Timeout("E2RemovalRequest"))]
    );
}

#[test]
fn what_e2ap_cannot_carry_is_an_error_and_nothing_is_sent() {
    let mut node = Pair::up().node;
    let indication = |function, size| {
        let (header, message) = (Default::default(), vec![0; size].into());
        ToRic::Indication(Indication {
            route: Route { function, ..ROUTE },
            action: 1,
            header,
            message,
        })
    };
    let admitting = |admitted| {
        ToRic::Subscribed(SubscriptionResponse {
            route: ROUTE,
            admitted,
            refused: vec![],
        })
    };
    assert!(matches!(
        node.send(indication(1, MAX_PDU)),
        Err(EncodeError::TooLarge(..))
    ));
    assert!(matches!(
        node.send(indication(4096, 1)),
        Err(EncodeError::Invalid(..))
    ));
    assert!(matches!(
        node.send(admitting(vec![1; 17])),
        Err(EncodeError::Invalid(..))
    ));
    assert!(matches!(
        node.send(admitting(vec![])),
        Err(EncodeError::Incomplete(..))
    ));
    assert!(node.pdus().is_empty());

    let mut empty = NodeEnd::new(NOW, node_id(), vec![]);
    assert!(matches!(
        empty.events()[..],
        [NodeEvent::Closed(CloseReason::Unsendable(_))]
    ));
}
