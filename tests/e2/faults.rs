//! What each end does with PDUs that are faulty, or from a later version of E2AP.

use bytes::Bytes;
use charm::e2::*;
use serde_json::{Value as Json, json};

use crate::pair::{End, Pair, new_node, new_ric};
use crate::samples::ROUTE;
use crate::wire::*;

const DELETED: RicEvent = RicEvent::Message(ToRic::Deleted(DeleteResponse { route: ROUTE }));

/// The one PDU's name, its protocol cause, and the ids of the IEs that it blames.
fn complaint(pdus: &[Bytes]) -> Json {
    assert_eq!(pdus.len(), 1);
    let brief = brief(&pdus[0]);
    let faults = brief[1]["CriticalityDiagnostics"]["iEsCriticalityDiagnostics"].as_array();
    let ids: Json = faults
        .into_iter()
        .flatten()
        .map(|fault| fault["iE-ID"].clone())
        .collect();
    json!([brief[0], brief[1]["Cause"]["protocol"], ids])
}

fn unknown(criticality: u8) -> Vec<u8> {
    ie(999, criticality, &[1, 2, 3])
}

#[test]
fn what_is_not_per_gets_an_error_indication() {
    for garbage in [
        &b""[..],
        b"GET / HTTP/1.1",
        &pdu(REQUEST, 3, REJECT, &[transaction(1)])[..9],
    ] {
        let (pdus, events) = new_ric().answer(garbage);
        assert_eq!(
            complaint(&pdus),
            json!(["ErrorIndication", "transfer-syntax-error", []])
        );
        assert!(matches!(
            events[..],
            [RicEvent::BadPdu(ProtocolError::Undecodable(_))]
        ));
    }
}

#[test]
fn an_unknown_procedure_is_answered_by_its_criticality() {
    let Pair { mut ric, mut node } = Pair::up();
    let mut answer = |criticality| {
        node.answer(&pdu(REQUEST, 11, criticality, &[transaction(4)]))
            .0
    };
    assert!(answer(IGNORE).is_empty());
    assert_eq!(
        complaint(&answer(NOTIFY))[1],
        "abstract-syntax-error-ignore-and-notify"
    );

    let (pdus, events) = ric.answer(&answer(REJECT)[0]);
    let [RicEvent::PeerError(error)] = &events[..] else {
        panic!("{events:?}")
    };
    assert_eq!(
        error.to_string(),
        "abstract syntax error reject (protocol), in procedure 11"
    );
    assert!(pdus.is_empty());
}

#[test]
fn an_unknown_ie_in_a_request_is_handled_by_its_criticality() {
    let mut node = Pair::up().node;
    let mut answer =
        |criticality| node.answer(&pdu(REQUEST, 9, REJECT, &routed(&[unknown(criticality)])));
    let taken = NodeEvent::Message(ToNode::Delete(DeleteRequest { route: ROUTE }));
    assert_eq!(answer(IGNORE), (vec![], vec![taken.clone()]));

    let (pdus, events) = answer(NOTIFY);
    let notice = json!([
        "ErrorIndication",
        "abstract-syntax-error-ignore-and-notify",
        [999]
    ]);
    assert_eq!((complaint(&pdus), events.last()), (notice, Some(&taken)));

    let (pdus, events) = answer(REJECT);
    let failure = json!([
        "RICsubscriptionDeleteFailure",
        "abstract-syntax-error-reject",
        [999]
    ]);
    assert_eq!(complaint(&pdus), failure);
    let [NodeEvent::BadPdu(error)] = &events[..] else {
        panic!("{events:?}")
    };
    let words = "RICsubscriptionDeleteRequest was rejected: IE 999 (unknown) is not understood";
    assert_eq!(error.to_string(), words);
}

#[test]
fn a_response_with_room_for_diagnostics_carries_the_notice() {
    let reset = pdu(REQUEST, 3, REJECT, &[transaction(1), unknown(NOTIFY)]);
    let (pdus, events) = Pair::up().ric.answer(&reset);
    assert_eq!(complaint(&pdus), json!(["ResetResponse", null, [999]]));
    assert_eq!(events.last(), Some(&RicEvent::Reset));
}

#[test]
fn an_unknown_ie_in_a_response_is_handled_by_its_criticality() {
    let mut ric = Pair::up().ric;
    let mut answer =
        |criticality| ric.answer(&pdu(SUCCESS, 9, REJECT, &routed(&[unknown(criticality)])));
    assert_eq!(answer(IGNORE), (vec![], vec![DELETED]));

    let (pdus, events) = answer(NOTIFY);
    assert_eq!(
        (&complaint(&pdus)[0], events.last()),
        (&json!("ErrorIndication"), Some(&DELETED))
    );

    let (pdus, events) = answer(REJECT);
    assert!(matches!(
        (&pdus[..], &events[..]),
        ([], [RicEvent::BadPdu(_)])
    ));
}

#[test]
fn a_missing_or_unreadable_ie_fails_the_request_and_the_failure_names_the_call() {
    let (call, header) = (ie(20, REJECT, b"\x01c"), ie(22, REJECT, b"\x01h"));
    for message in [
        vec![],
        vec![ie(23, REJECT, b"\x09m")],
        vec![ie(23, IGNORE, b"\x09m")],
    ] {
        let ies = routed(&[vec![call.clone(), header.clone()], message].concat());
        let (pdus, _) = Pair::up().node.answer(&pdu(REQUEST, 4, REJECT, &ies));
        assert_eq!(
            complaint(&pdus),
            json!(["RICcontrolFailure", "abstract-syntax-error-reject", [23]])
        );
        assert_eq!(brief(&pdus[0])[1]["RICcallProcessID"], "63");
    }
}

#[test]
fn without_the_ids_for_a_failure_message_there_is_an_error_indication() {
    let (pdus, _) = Pair::up()
        .node
        .answer(&pdu(REQUEST, 9, REJECT, &routed(&[])[1..]));
    assert_eq!(
        complaint(&pdus),
        json!(["ErrorIndication", "abstract-syntax-error-reject", [29]])
    );
}

#[test]
fn a_repeated_ie_is_a_falsely_constructed_message() {
    let (pdus, _) = Pair::up()
        .node
        .answer(&pdu(REQUEST, 9, REJECT, &routed(&routed(&[]))));
    assert_eq!(
        complaint(&pdus)[1],
        "abstract-syntax-error-falsely-constructed-message"
    );
}

#[test]
fn a_rejection_is_not_crowded_out_by_a_thousand_notices() {
    let notices = (1000..2000).map(|id| ie(id, NOTIFY, &[0]));
    let ies: Vec<_> = notices.chain([unknown(REJECT)]).collect();
    let (pdus, _) = Pair::up()
        .node
        .answer(&pdu(REQUEST, 9, REJECT, &routed(&ies)));
    let complaint = complaint(&pdus);
    assert_eq!(
        (&complaint[0], &complaint[2][255]),
        (&json!("RICsubscriptionDeleteFailure"), &json!(999))
    );
}

#[test]
fn a_request_before_setup_or_from_the_wrong_side_is_refused() {
    let delete = pdu(REQUEST, 9, REJECT, &routed(&[]));
    let state = "message-not-compatible-with-receiver-state";
    let mut early = new_node();
    early.pdus();
    for pdus in [early.answer(&delete).0, Pair::up().ric.answer(&delete).0] {
        assert_eq!(
            complaint(&pdus),
            json!(["RICsubscriptionDeleteFailure", state, []])
        );
    }
    let (_, events) = new_ric().answer(&pdu(SUCCESS, 9, REJECT, &routed(&[])));
    assert!(matches!(
        events[..],
        [RicEvent::BadPdu(ProtocolError::Unexpected(_))]
    ));
}

#[test]
fn a_faulty_error_indication_is_never_answered() {
    for ies in [
        vec![unknown(REJECT)],
        vec![unknown(NOTIFY)],
        vec![transaction(1); 2],
    ] {
        assert!(
            new_ric()
                .answer(&pdu(REQUEST, 2, IGNORE, &ies))
                .0
                .is_empty()
        );
    }
}

#[test]
fn only_the_answer_to_our_setup_ends_it() {
    let failure = |id| {
        pdu(
            FAILURE,
            1,
            REJECT,
            &[transaction(id), ie(1, IGNORE, &[0x54])],
        )
    };
    let mut node = new_node();
    assert_eq!(node.answer(&failure(1)).1, []);
    let refused = CloseReason::Refused("E2setupRequest", Cause::OM_INTERVENTION);
    assert_eq!(node.answer(&failure(0)).1, [NodeEvent::Closed(refused)]);
}

#[test]
fn a_cause_of_a_later_version_survives() {
    // The tenth extension of ricRequest, of which E2AP 3.01 has six.
    let later = [0x08, 0x90];
    let admitted = ie(17, REJECT, &[&[0][..], &ie(14, IGNORE, &[0, 1])].concat());
    let item = ie(16, IGNORE, &[[0, 2], later].concat());
    let refused = ie(18, REJECT, &[&[0x08][..], &item].concat());
    for sent in [
        pdu(FAILURE, 8, REJECT, &routed(&[ie(1, REJECT, &later)])),
        pdu(SUCCESS, 8, REJECT, &routed(&[admitted, refused])),
    ] {
        let Pair { mut ric, mut node } = Pair::up();
        let (pdus, events) = ric.answer(&sent);
        let ([], [RicEvent::Message(message)]) = (&pdus[..], &events[..]) else {
            panic!("{events:?}")
        };
        let cause = match message {
            ToRic::SubscriptionFailed(failure) => &failure.cause,
            ToRic::Subscribed(response) => &response.refused[0].1,
            other => panic!("{other:?}"),
        };
        assert_eq!(
            cause.to_string(),
            "a cause that E2AP 3.01 does not define (0x0890)"
        );
        node.send(message.clone()).unwrap();
        assert_eq!(node.pdus(), [&sent]);
        assert_eq!(inspect(&sent).unwrap().reencoded, sent);
    }
}

#[test]
fn a_name_that_is_not_printable_does_not_fail_setup() {
    let mut setup = captured("srsran-cucp_01_node_setup_E2setupRequest.bin");
    let name = setup
        .windows(9)
        .position(|text| text == b"dummy-amf")
        .unwrap();
    setup[name + 5] = b'_';
    assert!(matches!(
        new_ric().answer(&setup).1[..],
        [RicEvent::Up { .. }]
    ));
}
