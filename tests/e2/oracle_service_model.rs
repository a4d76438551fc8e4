//! Our service model against asn1tools, which compiles `asn1/e2sm-charm.asn` for itself.

use bytes::Bytes;
use charm::e2::sm::{self, Chunker, Error, Reassembler};
use charm::e2::{ControlRequest, Indication, RanFunction, ToRic};
use charm::radio::Report;
use serde_json::{Value as Json, json};

use crate::python::{ask, octets};
use crate::samples::*;

const HZ: u64 = 5_180_000_000;
const START: u64 = 86_400_000_000_050;

fn payload(kind: &str, value: Json) -> Json {
    json!(["Payload", { "model": "43484D", "version": 1, "content": { kind: value } }])
}

fn definition() -> Json {
    json!({
        "simulated": true, "channels": [HZ, 5_200_000_001_u64], "sensingRetune": 5_250_000,
        "csi": true, "retune": true, "mute": false, "handover": true,
        "coexistence": ["lte", "wifi"], "txGain": { "min": -105, "start": 600, "max": 897 },
        "bandwidths": [20_000_000, 1_400_000],
    })
}

/// The sawtooth of the samples, whose 12 bits move to the top of 16.
fn sawtooth(length: i32) -> Json {
    let parts = (0..length).flat_map(|n| [n % 2048, -(n % 1999)]);
    let octets: Vec<u8> = parts
        .flat_map(|part| (part as i16 * 16).to_le_bytes())
        .collect();
    json!({ "exponent": -15, "mantissas": hex::encode_upper(octets) })
}

/// The values of [`reports`].
fn report_values() -> [Json; 5] {
    let cell = |id, pci, role, ues| {
        json!({
            "id": id, "technology": { "lte": { "pci": pci } }, "role": role,
            "transmitting": role == "serving", "ues": ues, "channel": HZ, "coexistence": "lte",
            "txGain": 601, "bandwidth": 20_000_000,
        })
    };
    [
        json!({ "state": { "cells": [cell(0, 1, "serving", 3), cell(1, 503, "idle", 0)] } }),
        json!({ "outcome": { "id": i64::MAX, "outcome": { "done": null } } }),
        json!({ "capture": {
            "dwell": 70_000, "channel": HZ, "start": START, "samples": sawtooth(20_000),
        }}),
        json!({ "dwell": {
            "dwell": 70_000, "channel": HZ, "start": START, "length": 24_500_000,
            "captures": 5, "busy": 1250, "power": -4725,
        }}),
        json!({ "csi": {
            "ue": u32::MAX, "time": START, "carrier": HZ, "aps": 4, "antennas": 8,
            "subcarriers": 1024, "coefficients": sawtooth(32_768),
        }}),
    ]
    .map(|report| json!(["Report", report]))
}

/// Every kind of payload, with its type and value.
fn everything() -> Vec<(Bytes, Json)> {
    let function = sm::function(1, &capabilities()).unwrap();
    let request = SUBSCRIPTION.request(ROUTE);
    let mut cases = vec![
        (
            function.definition,
            payload("functionDefinition", definition()),
        ),
        (
            request.trigger,
            payload("eventTrigger", json!({ "statePeriod": 1000 })),
        ),
    ];
    let actions = json!([{ "state": {} }, { "sensing": {} }, { "csi": { "period": 40 } }]);
    for (index, action) in request.actions.into_iter().enumerate() {
        cases.push((
            action.definition.unwrap(),
            payload("actionDefinition", actions[index].clone()),
        ));
    }

    let commands = json!([
        { "sense": { "dwell": 70_000, "channel": HZ, "length": 25, "stride": 5 } },
        { "retune": { "cell": 1, "channel": HZ } },
        { "transmit": { "cell": 1, "on": true } },
        { "handover": { "cell": 1 } },
        { "coexistence": { "cell": 1, "mode": "wifi" } },
        { "txGain": { "cell": 1, "gain": -35 } },
        { "bandwidth": { "cell": 1, "bandwidth": 20_000_000 } },
    ]);
    for (index, control) in controls().iter().enumerate() {
        let request = sm::control(ROUTE, control).unwrap();
        cases.push((
            request.header,
            payload("controlHeader", json!({ "id": i64::MAX })),
        ));
        cases.push((
            request.message,
            payload("controlMessage", commands[index].clone()),
        ));
    }

    let answers = json!([
        { "accepted": null }, { "refused": "cell 0 is serving" },
        { "done": null }, { "failed": "no UE arrived in 500 µs" },
    ]);
    for (index, outcome) in outcomes().iter().enumerate() {
        let octets = match sm::answer(ROUTE, CONTROL_ID, outcome) {
            ToRic::ControlAck(ack) => ack.outcome,
            ToRic::ControlFailed(failure) => failure.outcome,
            _ => None,
        };
        let value = json!({ "id": i64::MAX, "outcome": answers[index] });
        cases.push((octets.unwrap(), payload("controlOutcome", value)));
    }

    let mut chunker = Chunker::default();
    for (number, (report, value)) in reports().iter().zip(report_values()).enumerate() {
        let chunks = chunker.split(ROUTE, report).unwrap();
        for (index, chunk) in chunks.iter().enumerate() {
            assert_eq!(chunk.action, [1, 1, 2, 2, 3][number]);
            let header = json!({ "report": number, "chunk": index, "chunks": chunks.len() });
            cases.push((chunk.header.clone(), payload("indicationHeader", header)));
        }
        cases.push((
            chunks.into_iter().flat_map(|chunk| chunk.message).collect(),
            value,
        ));
    }
    cases
}

/// Encodes each `[type, value]`, after making `edits` to the module's text.
fn write(values: &[Json], edits: &[[&str; 2]]) -> Vec<Bytes> {
    let written = ask("e2sm.py", &json!({ "write": values, "edits": edits }));
    written
        .as_array()
        .unwrap()
        .iter()
        .map(|hex| octets(hex).into())
        .collect()
}

/// Hands over a report in one chunk, however long.
fn receive(report: &Bytes) -> Result<Option<Report>, Error> {
    let chunk = Chunker::default()
        .split(ROUTE, &reports()[0])
        .unwrap()
        .remove(0);
    Reassembler::default().push(&Indication {
        message: report.clone(),
        ..chunk
    })
}

#[test]
#[ignore = "needs Python with asn1tools"]
fn asn1tools_reads_and_writes_every_payload_as_we_do() {
    let (ours, values): (Vec<_>, Vec<_>) = everything().into_iter().unzip();
    let typed = |(octets, value): (&Bytes, &Json)| json!([value[0], hex::encode(octets)]);
    let questions: Json = ours.iter().zip(&values).map(typed).collect();
    let read = ask("e2sm.py", &json!({ "read": questions }));
    for (index, theirs) in write(&values, &[]).iter().enumerate() {
        assert!(
            read[index] == values[index][1],
            "{:.300}",
            read[index].to_string()
        );
        assert!(*theirs == ours[index], "{:.300}", values[index].to_string());
    }
}

#[test]
#[ignore = "needs Python with asn1tools"]
fn asn1tools_writes_what_is_well_formed_but_breaks_a_rule_and_we_refuse_it() {
    let broken = |kind: usize, pointer, value: Json| {
        let mut report = report_values()[kind].clone();
        *report[1].pointer_mut(pointer).unwrap() = value;
        report
    };
    let mut capabilities = definition();
    capabilities["txGain"]["start"] = json!(898);
    let values = [
        payload("functionDefinition", capabilities),
        broken(0, "/state/cells/1/id", json!(0)),
        broken(0, "/state/cells/1/role", json!("serving")),
        broken(2, "/capture/samples", sawtooth(19_999)),
        broken(4, "/csi/aps", json!(3)),
        broken(4, "/csi/aps", json!(65_535)),
    ];
    let written = write(&values, &[]);
    let function = RanFunction {
        id: 1,
        oid: sm::OID.into(),
        revision: 1,
        definition: written[0].clone(),
    };
    assert!(matches!(sm::capabilities(&function), Err(Error::Rule(_))));
    for report in &written[1..] {
        assert!(matches!(receive(report), Err(Error::Rule(_))));
    }
}

#[test]
#[ignore = "needs Python with asn1tools"]
fn asn1tools_writes_fields_of_a_later_module_and_we_skip_them() {
    let edits = [
        [
            "{ id ControlId, ... }",
            "{ id ControlId, ..., epoch INTEGER OPTIONAL }",
        ],
        [
            "(0..503), ... }",
            "(0..503), ..., ports INTEGER (1..4) OPTIONAL }",
        ],
    ];
    let header = payload("controlHeader", json!({ "id": i64::MAX, "epoch": 12 }));
    let mut state = report_values()[0].clone();
    state[1]["state"]["cells"][0]["technology"]["lte"]["ports"] = json!(2);
    let written = write(&[header, state], &edits);

    let request = sm::control(ROUTE, &controls()[0]).unwrap();
    assert!(written[0].len() > request.header.len());
    let later = ControlRequest {
        header: written[0].clone(),
        ..request
    };
    assert_eq!(sm::read_control(&later), Ok(controls()[0]));
    assert_eq!(receive(&written[1]), Ok(Some(reports()[0].clone())));
}
