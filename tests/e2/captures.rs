//! PDUs of srsRAN Project, OCUDU, srsRAN 4G and FlexRIC. `captures/index.tsv` says who made each.

use std::collections::BTreeSet;
use std::fs;

use charm::e2::*;

use crate::pair::{End, Pair, new_node, new_ric};
use crate::wire::{assert_reads_as, brief, capture_path, captured, captures};

#[test]
fn every_capture_decodes_to_its_recorded_values_and_encodes_to_its_bytes() {
    let captures = captures();
    let files = fs::read_dir(capture_path(""))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pdus = files.filter(|path| path.extension().is_some_and(|end| end == "bin"));
    assert_eq!(pdus.count(), captures.len());
    for (_, pdu, recorded) in captures {
        assert_reads_as(&pdu, &recorded);
    }
}

#[test]
fn our_setup_response_is_the_one_that_each_peer_was_seen_to_accept() {
    for (peer, name) in [
        ("srsran-du", "gnb_001_001_0000019b_du0"),
        ("srsran-cucp", "gnb_001_001_0000019b"),
        ("ocudu-du", "gnb_001_001_0000019b_du0"),
        ("srsran4g", "gnb_505_001_00000001"),
    ] {
        let request = captured(&format!("{peer}_01_node_setup_E2setupRequest.bin"));
        let (pdus, events) = new_ric().answer(&request);
        assert_eq!(
            pdus,
            [captured(&format!("{peer}_02_ric_E2setupResponse.bin"))]
        );
        assert!(matches!(&events[..], [RicEvent::Up { node, .. }] if node.to_string() == name));
    }
}

#[test]
fn a_ric_takes_all_that_nodes_sent_and_our_node_would_send_the_same() {
    let mut nodes = BTreeSet::new();
    for (name, pdu, _) in captures()
        .iter()
        .filter(|(name, ..)| name.contains("_node_"))
    {
        let Pair { mut ric, mut node } = Pair::up();
        match &ric.answer(pdu).1[..] {
            [RicEvent::Up { node, functions }] => {
                assert!(
                    functions
                        .iter()
                        .all(|f| sm::capabilities(f) == Err(sm::Error::Foreign))
                );
                nodes.insert(node.clone());
            }
            [RicEvent::Message(message)] => {
                node.send(message.clone()).unwrap();
                assert_same_but_for(
                    &node.pdus()[0],
                    pdu,
                    &["RICindicationSN", "RICactions-NotAdmitted"],
                );
            }
            other => panic!("{name}: {other:?}"),
        }
    }
    assert_eq!(nodes.len(), 4, "{nodes:?}");
}

#[test]
fn a_node_takes_all_that_rics_sent_and_our_ric_would_send_the_same() {
    for (name, pdu, _) in captures()
        .iter()
        .filter(|(name, ..)| name.contains("_ric_"))
    {
        let Pair { mut ric, mut node } = Pair::up();
        if name.contains("E2setupResponse") {
            node = new_node();
        }
        let (pdus, events) = node.answer(pdu);
        match &events[..] {
            [NodeEvent::Message(message)] if pdu.len() > MAX_PDU => {
                assert!(matches!(
                    ric.send(message.clone()),
                    Err(EncodeError::TooLarge(..))
                ));
            }
            [NodeEvent::Message(message)] => {
                ric.send(message.clone()).unwrap();
                assert_same_but_for(&ric.pdus()[0], pdu, &["RICcontrolAckRequest"]);
            }
            [NodeEvent::Up] => {}
            [NodeEvent::Reset] => assert_eq!(brief(&pdus[0])[0], "ResetResponse"),
            [] if name.contains("RICserviceQuery") => {
                assert_eq!(brief(&pdus[0])[0], "RICserviceUpdate")
            }
            other => panic!("{name}: {other:?}"),
        }
    }
}

/// `optional` are the IEs that one side leaves out and the other does not.
fn assert_same_but_for(ours: &[u8], theirs: &[u8], optional: &[&str]) {
    let [ours, theirs] = [ours, theirs].map(|pdu| {
        let mut brief = brief(pdu);
        brief[1]
            .as_object_mut()
            .unwrap()
            .retain(|name, _| !optional.contains(&name.as_str()));
        brief
    });
    assert_eq!(ours, theirs);
}
