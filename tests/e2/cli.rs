//! `charm e2 decode`, as a user runs it.

use std::fs;
use std::process::Command;

use charm::e2::{ToRic, sm};
use charm::radio::Report;
use serde_json::Value as Json;

use crate::pair::{End, Pair, new_node};
use crate::samples::{ROUTE, summary};
use crate::wire::*;

/// Decodes `pdu` and re-encodes it. Gives stdout and the new bytes, or else stderr.
fn decode(pdu: &[u8], flags: &[&str]) -> Result<(String, Vec<u8>), String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in"), pdu).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_charm"))
        .current_dir(&folder)
        .args(["e2", "decode", "in", "--reencode", "out"])
        .args(flags)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    match output.status.code() {
        Some(0) => Ok((
            text(output.stdout),
            fs::read(folder.path().join("out")).unwrap(),
        )),
        status => {
            assert_eq!((status, output.stdout.len()), (Some(1), 0));
            Err(text(output.stderr))
        }
    }
}

#[test]
fn a_pdu_is_shown_as_an_outline_or_as_json() {
    let pdu = captured("srsran-du_42_ric_ResetRequest.bin");
    let transaction = &brief(&pdu)[1]["TransactionID"];
    let outline = format!(
        "ResetRequest (initiatingMessage of procedure 3, reject)
  TransactionID (49, reject): {transaction}
  Cause (1, ignore):
    misc: om-intervention
"
    );
    assert_eq!(decode(&pdu, &[]), Ok((outline, pdu.clone())));
    let json: Json = serde_json::from_str(&decode(&pdu, &["--json"]).unwrap().0).unwrap();
    assert_eq!(json["ies"][1]["value"]["misc"], "om-intervention");
}

#[test]
fn our_payloads_are_opened() {
    let (setup, _) = decode(&new_node().pdus()[0], &[]).unwrap();
    assert!(
        setup.contains("channels: [5180000000,5200000001]"),
        "{setup}"
    );

    let mut node = Pair::up().node;
    let mut chunks = sm::Chunker::default()
        .split(ROUTE, &Report::Dwell(summary()))
        .unwrap();
    node.send(ToRic::Indication(chunks.remove(0))).unwrap();
    let (indication, _) = decode(&node.pdus()[0], &[]).unwrap();
    assert!(indication.contains("busy: 1250"), "{indication}");
}

#[test]
fn unknown_procedures_and_ies_are_kept() {
    let pdu = pdu(
        REQUEST,
        200,
        NOTIFY,
        &[transaction(5), ie(999, IGNORE, &[0xab])],
    );
    let (outline, again) = decode(&pdu, &[]).unwrap();
    assert!(
        outline.contains("unknown IE (999, ignore): AB"),
        "{outline}"
    );
    assert_eq!(again, pdu);
}

#[test]
fn reencoding_goes_through_the_values() {
    // The same function id within a list, with and without stray bits in its padding.
    let query = |padding| {
        let list = [&[0][..], &ie(6, IGNORE, &[padding, 0, 2, 0, 1])].concat();
        pdu(REQUEST, 6, IGNORE, &[transaction(1), ie(9, REJECT, &list)])
    };
    assert_eq!(decode(&query(0x01), &[]).unwrap().1, query(0));
}

#[test]
fn a_file_that_is_no_pdu_is_told_why() {
    let reset = captured("srsran-du_42_ric_ResetRequest.bin");
    let framed = [&(reset.len() as u32).to_be_bytes()[..], &reset].concat();
    let nested = ie(9, REJECT, &[&[0][..], &revisions(9, &[(1, 1)])].concat());
    for (file, words) in [
        (&b""[..], "empty"),
        (&reset[..10], "ends too soon"),
        (b"00 03 00 0e\r\n", "xxd"),
        (b"\xd4\xc3\xb2\xa1\x02\x00", "packet capture"),
        (&framed, "first 4 bytes"),
        (&vec![0; 2 << 20], "at most"),
        (
            &pdu(REQUEST, 9, REJECT, &[ie(5, REJECT, &[0xff, 0xff])]),
            "IE 5 (RANfunctionID)",
        ),
        (&pdu(REQUEST, 6, IGNORE, &[nested]), "list within a list"),
    ] {
        let error = decode(file, &[]).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}
