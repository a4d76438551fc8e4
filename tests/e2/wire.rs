//! PDUs as tests write and read them.

use std::fs;
use std::path::{Path, PathBuf};

use charm::e2::inspect;
use serde_json::{Value as Json, json};

pub const REQUEST: u8 = 0x00;
pub const SUCCESS: u8 = 0x20;
pub const FAILURE: u8 = 0x40;

pub const REJECT: u8 = 0x00;
pub const IGNORE: u8 = 0x40;
pub const NOTIFY: u8 = 0x80;

/// An IE, framed by hand, so that it can be anything.
pub fn ie(id: u16, criticality: u8, value: &[u8]) -> Vec<u8> {
    [&id.to_be_bytes()[..], &[criticality], &counted(value)].concat()
}

/// A PDU, framed by hand.
pub fn pdu(class: u8, code: u8, criticality: u8, ies: &[Vec<u8>]) -> Vec<u8> {
    let body = [&[0][..], &(ies.len() as u16).to_be_bytes(), &ies.concat()].concat();
    [vec![class, code, criticality], counted(&body)].concat()
}

fn counted(octets: &[u8]) -> Vec<u8> {
    match octets.len() {
        short @ ..0x80 => [&[short as u8], octets].concat(),
        long @ ..0x4000 => [&(0x8000 | long as u16).to_be_bytes(), octets].concat(),
        _ => panic!("too long for one fragment"),
    }
}

pub fn transaction(id: u8) -> Vec<u8> {
    ie(49, REJECT, &[0, id])
}

/// The two IEs of [`crate::samples::ROUTE`], and then `more`.
pub fn routed(more: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let route = [
        ie(29, REJECT, &[0, 0x03, 0xe8, 0, 7]),
        ie(5, REJECT, &[0x01, 0x2c]),
    ];
    [&route, more].concat()
}

/// A list of RAN functions with the OID "1.2", each from its id and revision.
pub fn functions(list: u16, items: &[(u16, u8)]) -> Vec<u8> {
    let item = |&(id, revision): &(u16, u8)| {
        let [high, low] = id.to_be_bytes();
        ie(
            8,
            IGNORE,
            &[
                0, high, low, 1, b'd', 0, revision, 0, 0, 2, b'1', b'.', b'2',
            ],
        )
    };
    function_list(list, items.iter().map(item).collect())
}

/// A list of RAN functions' ids and revisions.
pub fn revisions(list: u16, items: &[(u8, u8)]) -> Vec<u8> {
    let item = |&(id, revision): &(u8, u8)| ie(6, IGNORE, &[0, 0, id, 0, revision]);
    function_list(list, items.iter().map(item).collect())
}

fn function_list(id: u16, items: Vec<Vec<u8>>) -> Vec<u8> {
    ie(
        id,
        REJECT,
        &[vec![(items.len() - 1) as u8], items.concat()].concat(),
    )
}

/// A PDU in short: `[message, {IE's name: value}]`, where a list holds only its items' values.
pub fn brief(pdu: &[u8]) -> Json {
    fn values(tree: &Json) -> Json {
        match tree {
            Json::Array(items) => items.iter().map(values).collect(),
            Json::Object(ie) if ie.contains_key("criticality") => values(&ie["value"]),
            Json::Object(members) => members
                .iter()
                .map(|(k, v)| (k.as_str(), values(v)))
                .collect(),
            leaf => leaf.clone(),
        }
    }
    let tree = inspect(pdu).unwrap().tree;
    let ies = tree["ies"].as_array().unwrap().iter();
    let ies: Json = ies
        .map(|ie| (ie["name"].as_str().unwrap(), values(ie)))
        .collect();
    json!([tree["message"], ies])
}

/// Checks that we read `pdu` as pycrate does, and write it back to the byte.
#[track_caller]
pub fn assert_reads_as(pdu: &[u8], pycrate: &Json) {
    let inspection = inspect(pdu).unwrap_or_else(|error| panic!("{error}: {pycrate}"));
    let (ours, envelope) = (&inspection.tree, &pycrate[1]);
    assert_eq!(ours["class"], pycrate[0]);
    assert_eq!(ours["procedureCode"], envelope["procedureCode"]);
    assert_eq!(ours["criticality"], envelope["criticality"]);
    assert_eq!(ours["message"], envelope["value"][0]);
    let ies = &envelope["value"][1]["protocolIEs"];
    assert!(agrees(&ours["ies"], ies), "{ours}\nis not\n{ies}");
    assert!(inspection.reencoded == pdu, "{ours}");
}

/// pycrate gives a choice or an open type as `[name, value]`, and bits as `[number, length]`.
fn agrees(ours: &Json, theirs: &Json) -> bool {
    match (ours, theirs) {
        (Json::Object(ie), _) if ie.contains_key("criticality") => {
            ["id", "criticality"]
                .iter()
                .all(|key| ours[key] == theirs[key])
                && agrees(&ours["value"], &theirs["value"][1])
        }
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len() && b.iter().all(|(key, value)| agrees(&ours[key], value))
        }
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agrees(a, b))
        }
        (_, Json::Array(pair)) => match &pair[..] {
            [Json::String(name), value] => agrees(&ours[name], value),
            [number, length] => {
                let bits = length.as_u64().unwrap();
                let (digits, padding) = (bits.div_ceil(8) as usize * 2, bits.wrapping_neg() % 8);
                let value = format!("{:0digits$X}", number.as_u64().unwrap() << padding);
                *ours == value || *ours == json!({ "value": value, "length": bits })
            }
            _ => false,
        },
        (Json::String(a), Json::String(b)) => a == b || *a == b.to_uppercase(),
        _ => ours == theirs,
    }
}

pub fn capture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/e2/captures")
        .join(name)
}

pub fn captured(name: &str) -> Vec<u8> {
    fs::read(capture_path(name)).unwrap()
}

/// Every capture in the order of sending: its file's name, its bytes, and pycrate's reading.
pub fn captures() -> Vec<(String, Vec<u8>, Json)> {
    let capture = |line| {
        let line: Json = serde_json::from_str(line).unwrap();
        let name = line["file"].as_str().unwrap();
        (name.to_owned(), captured(name), line["e2ap"].clone())
    };
    let lines = fs::read_to_string(capture_path("decoded.jsonl")).unwrap();
    lines.lines().map(capture).collect()
}
