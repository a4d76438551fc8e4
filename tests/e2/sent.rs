//! Every kind of E2AP message that we can send, with the values that it must hold.

use bytes::Bytes;
use charm::e2::{Cause, NodeEnd, RanFunction, RicEvent};
use serde_json::{Value as Json, json};

use crate::pair::{End, NOW, Pair, new_ric, node_id};
use crate::samples::{to_node, to_ric};
use crate::wire::*;

pub fn function(id: u16, revision: u16) -> RanFunction {
    RanFunction {
        id,
        oid: "1.2".into(),
        revision,
        definition: "d".into(),
    }
}

fn item(id: u16, revision: u16) -> Json {
    json!({
        "ranFunctionID": id, "ranFunctionDefinition": "64",
        "ranFunctionRevision": revision, "ranFunctionOID": "1.2",
    })
}

fn revision(id: u16, revision: u16) -> Json {
    json!({ "ranFunctionID": id, "ranFunctionRevision": revision })
}

/// Each PDU, with what it must read as in [`brief`].
pub fn everything() -> Vec<(Bytes, Json)> {
    let cases = [services(), global(), refusals()]
        .into_iter()
        .flat_map(|(pdus, values)| {
            assert_eq!(pdus.len(), values.as_array().unwrap().len());
            pdus.into_iter().zip(values.as_array().unwrap().clone())
        });
    cases.collect()
}

fn services() -> (Vec<Bytes>, Json) {
    let Pair { mut ric, mut node } = Pair::up();
    to_node()
        .into_iter()
        .for_each(|message| ric.send(message).unwrap());
    to_ric()
        .into_iter()
        .for_each(|message| node.send(message).unwrap());
    let mut values = json!([
        ["RICsubscriptionRequest", { "RICsubscriptionDetails": {
            "ricEventTriggerDefinition": "74",
            "ricAction-ToBeSetup-List": [
                { "ricActionID": 1, "ricActionType": "report", "ricActionDefinition": "64" },
                { "ricActionID": 2, "ricActionType": "insert" },
                { "ricActionID": 255, "ricActionType": "policy" },
            ],
        }}],
        ["RICsubscriptionDeleteRequest", {}],
        ["RICcontrolRequest", {
            "RICcallProcessID": "63", "RICcontrolHeader": "68", "RICcontrolMessage": "6D",
            "RICcontrolAckRequest": "ack",
        }],
        ["RICcontrolRequest", {
            "RICcontrolHeader": "68", "RICcontrolMessage": "6D", "RICcontrolAckRequest": "noAck",
        }],
        ["RICsubscriptionResponse", {
            "RICactions-Admitted": [{ "ricActionID": 1 }, { "ricActionID": 2 }],
            "RICactions-NotAdmitted": [
                { "ricActionID": 3, "cause": { "ricRequest": "action-not-supported" } },
                { "ricActionID": 4, "cause": { "ricRequest": "function-resource-limit" } },
            ],
        }],
        ["RICsubscriptionFailure", { "Cause": { "ricRequest": "eventTriggerNotSupported" } }],
        ["RICsubscriptionDeleteResponse", {}],
        ["RICsubscriptionDeleteFailure", { "Cause": { "ricRequest": "request-id-unknown" } }],
        ["RICindication", {
            "RICactionID": 2, "RICindicationType": "report",
            "RICindicationHeader": "68", "RICindicationMessage": "6D",
        }],
        ["RICcontrolAcknowledge", { "RICcallProcessID": "63", "RICcontrolOutcome": "6F" }],
        ["RICcontrolFailure", {
            "RICcallProcessID": "63", "RICcontrolOutcome": "6F",
            "Cause": { "ricRequest": "control-failed-to-execute" },
        }],
    ]);
    for message in values.as_array_mut().unwrap() {
        message[1]["RICrequestID"] = json!({ "ricRequestorID": 1000, "ricInstanceID": 7 });
        message[1]["RANfunctionID"] = json!(300);
    }
    ([ric.pdus(), node.pdus()].concat(), values)
}

fn global() -> (Vec<Bytes>, Json) {
    let node = NodeEnd::new(
        NOW,
        node_id(),
        vec![function(1, 1), function(2, 2), function(3, 3)],
    );
    let mut pair = Pair {
        ric: new_ric(),
        node,
    };
    let mut pdus = pair.settle();

    let known = revisions(9, &[(1, 1), (2, 1), (4, 1)]);
    pair.node
        .take(&pdu(REQUEST, 6, IGNORE, &[transaction(77), known]));
    pdus.extend(pair.settle());

    // Of the F1 interface to DU 5.
    let removal = [&[0, 0][..], &ie(55, REJECT, &[0x19, 0x80, 5])].concat();
    let update = pdu(
        REQUEST,
        10,
        REJECT,
        &[transaction(78), ie(54, REJECT, &removal)],
    );
    pdus.extend(pair.ric.answer(&update).0);

    pair.ric.reset(NOW, Cause::OM_INTERVENTION);
    pdus.extend(pair.settle());
    pair.node.remove(NOW);
    pdus.extend(pair.settle());

    let s1 = json!({ "e2nodeComponentInterfaceTypeS1": { "mme-name": "charm" } });
    let success = json!({ "updateOutcome": "success" });
    let values = json!([
        ["E2setupRequest", {
            "TransactionID": 0,
            "GlobalE2node-ID": { "eNB": { "global-eNB-ID": {
                "pLMN-Identity": "00F110", "eNB-ID": { "macro-eNB-ID": "0019B0" },
            }}},
            "RANfunctionsAdded": [item(1, 1), item(2, 2), item(3, 3)],
            "E2nodeComponentConfigAddition": [{
                "e2nodeComponentInterfaceType": "s1", "e2nodeComponentID": s1,
                "e2nodeComponentConfiguration": {
                    "e2nodeComponentRequestPart": "", "e2nodeComponentResponsePart": "",
                },
            }],
        }],
        ["E2setupResponse", {
            "TransactionID": 0,
            "GlobalRIC-ID": { "pLMN-Identity": "00F110", "ric-ID": "AACCE0" },
            "RANfunctionsAccepted": [revision(1, 1), revision(2, 2), revision(3, 3)],
            "E2nodeComponentConfigAdditionAck": [{
                "e2nodeComponentInterfaceType": "s1", "e2nodeComponentID": s1,
                "e2nodeComponentConfigurationAck": success,
            }],
        }],
        ["RICserviceUpdate", {
            "TransactionID": 77, "RANfunctionsAdded": [item(3, 3)],
            "RANfunctionsModified": [item(2, 2)], "RANfunctionsDeleted": [revision(4, 1)],
        }],
        ["RICserviceUpdateAcknowledge", {
            "TransactionID": 77, "RANfunctionsAccepted": [revision(3, 3), revision(2, 2)],
        }],
        ["E2nodeConfigurationUpdateAcknowledge", {
            "TransactionID": 78,
            "E2nodeComponentConfigRemovalAck": [{
                "e2nodeComponentInterfaceType": "f1",
                "e2nodeComponentID": { "e2nodeComponentInterfaceTypeF1": { "gNB-DU-ID": 5 } },
                "e2nodeComponentConfigurationAck": success,
            }],
        }],
        ["ResetRequest", { "TransactionID": 0, "Cause": { "misc": "om-intervention" } }],
        ["ResetResponse", { "TransactionID": 0 }],
        ["E2RemovalRequest", { "TransactionID": 1 }],
        ["E2RemovalResponse", { "TransactionID": 1 }],
    ]);
    (pdus, values)
}

/// The answers to each global request, when it holds an unknown IE that must be understood.
fn refusals() -> (Vec<Bytes>, Json) {
    let mut ric = Pair::up().ric;
    let pdus = [7, 10, 13, 1, 3].map(|code| {
        let request = pdu(
            REQUEST,
            code,
            REJECT,
            &[transaction(9), ie(999, REJECT, &[0])],
        );
        let (pdus, events) = ric.answer(&request);
        assert!(matches!(events[..], [RicEvent::BadPdu(_)]));
        pdus
    });
    let fault = |id, error| json!({ "iECriticality": "reject", "iE-ID": id, "typeOfError": error });
    let unknown = fault(999, "not-understood");
    let refusal = |name, diagnostics| {
        let cause = json!({ "protocol": "abstract-syntax-error-reject" });
        json!([name, { "TransactionID": 9, "Cause": cause, "CriticalityDiagnostics": diagnostics }])
    };
    let listed = |faults: &[&Json]| json!({ "iEsCriticalityDiagnostics": faults });
    let missing = [3, 10, 50].map(|id| fault(id, "missing"));
    let in_full = json!({
        "procedureCode": 3, "triggeringMessage": "initiating-message",
        "procedureCriticality": "reject", "iEsCriticalityDiagnostics": [unknown],
    });
    let values = json!([
        refusal("RICserviceUpdateFailure", listed(&[&unknown])),
        refusal("E2nodeConfigurationUpdateFailure", listed(&[&unknown])),
        refusal("E2RemovalFailure", listed(&[&unknown])),
        refusal(
            "E2setupFailure",
            listed(&[&unknown, &missing[0], &missing[1], &missing[2]])
        ),
        refusal("ErrorIndication", in_full),
    ]);
    (pdus.concat(), values)
}

#[test]
fn every_message_holds_its_values() {
    for (pdu, values) in everything() {
        assert_eq!(brief(&pdu), values);
    }
}

#[test]
fn a_service_update_gives_the_whole_list_up_to_its_limit() {
    let mut ric = Pair::up().ric;
    let mut update = |ies: &[Vec<u8>]| {
        let (pdus, events) =
            ric.answer(&pdu(REQUEST, 7, REJECT, &[&[transaction(1)], ies].concat()));
        (brief(&pdus[0])[0].clone(), events)
    };
    update(&[functions(10, &[(1, 1), (2, 1), (3, 1)])]);
    let (_, events) = update(&[functions(12, &[(2, 5), (300, 6)]), revisions(11, &[(1, 1)])]);
    assert_eq!(
        events,
        [RicEvent::Functions(vec![
            function(2, 5),
            function(3, 1),
            function(300, 6)
        ])]
    );

    let many: Vec<_> = (1000..1254).map(|id| (id, 1)).collect();
    assert_eq!(update(&[functions(10, &many)]).0, "RICserviceUpdateFailure");
    assert_eq!(
        update(&[functions(10, &many[1..])]).0,
        "RICserviceUpdateAcknowledge"
    );
}
