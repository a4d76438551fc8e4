//! E2AP against pycrate, whose definitions come from the specification and not from ours.

use std::collections::BTreeSet;

use bytes::Bytes;
use charm::e2::{NodeEvent, ProtocolError, RicEvent};
use serde_json::{Value as Json, json};

use crate::pair::{End, Pair};
use crate::python::{ask, octets};
use crate::sent;
use crate::wire::assert_reads_as;

/// pycrate also holds each PDU against the specification's criticalities, order and presence.
fn assert_pycrate_reads(pdus: &[Bytes]) -> BTreeSet<String> {
    let hex: Vec<_> = pdus.iter().map(hex::encode).collect();
    let read = ask("e2ap.py", &json!({ "read": hex }));
    let name = |(index, pdu): (usize, &Bytes)| {
        assert_reads_as(pdu, &read[index]);
        message_name(&read[index])
    };
    pdus.iter().enumerate().map(name).collect()
}

fn message_name(value: &Json) -> String {
    value[1]["value"][0].as_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs Python with pycrate"]
fn pycrate_reads_every_message_that_we_send() {
    let pdus: Vec<_> = sent::everything().into_iter().map(|(pdu, _)| pdu).collect();
    // Of our procedures' 26 messages, we never send a Service Query or a Configuration Update.
    assert_eq!(assert_pycrate_reads(&pdus).len(), 24);
}

#[test]
#[ignore = "needs Python with pycrate"]
fn we_read_and_answer_random_messages_that_pycrate_writes() {
    let codes = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 13];
    let invented = ask(
        "e2ap.py",
        &json!({ "invent": codes, "each": 60, "seed": 1 }),
    );
    let (mut names, mut answers) = (BTreeSet::new(), Vec::new());
    for case in invented.as_array().unwrap() {
        let (pdu, value) = (octets(&case["pdu"]), &case["value"]);
        assert_reads_as(&pdu, value);
        names.insert(message_name(value));

        // One end or the other does not expect it, but neither may find fault with its IEs.
        let Pair { mut ric, mut node } = Pair::up();
        let ((down, at_ric), (up, at_node)) = (ric.answer(&pdu), node.answer(&pdu));
        let excused = |error: &ProtocolError| {
            let timed = ["RICsubscriptionStartTime", "RICsubscriptionEndTime"];
            matches!(error, ProtocolError::Unexpected(_))
                || timed.iter().any(|name| error.to_string().contains(name))
        };
        assert!(
            !at_ric
                .iter()
                .any(|e| matches!(e, RicEvent::BadPdu(e) if !excused(e))),
            "{at_ric:?}"
        );
        assert!(
            !at_node
                .iter()
                .any(|e| matches!(e, NodeEvent::BadPdu(e) if !excused(e))),
            "{at_node:?}"
        );
        // Our own payloads are shown opened, which pycrate cannot do.
        let foreign = |pdu: &Bytes| !pdu.windows(3).any(|mark| mark == b"CHM");
        answers.extend(down.into_iter().chain(up).filter(foreign));
    }
    assert_eq!(names.len(), 26);
    assert!(assert_pycrate_reads(&answers).contains("E2setupResponse"));
}
