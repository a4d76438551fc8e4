//! `charm e2`: tools for looking at E2 traffic.

use std::fmt::{self, Write as _};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde_json::Value as Json;

use crate::e2::inspect;
use crate::e2::transport::MAX_RECEIVED;

/// Look at E2 traffic.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show one E2AP PDU (version 2 or 3, aligned PER).
    Decode {
        /// The PDU's raw bytes, without SCTP or TCP framing.
        file: PathBuf,
        /// Print one JSON object, with long octet strings in full.
        #[arg(long)]
        json: bool,
        /// Encode the decoded values again, into this file.
        #[arg(long, value_name = "OUT")]
        reencode: Option<PathBuf>,
    },
}

/// Runs `charm e2`.
pub fn run(args: Args) -> anyhow::Result<()> {
    let Command::Decode {
        file,
        json,
        reencode,
    } = args.command;
    let pdu = read(&file).with_context(|| format!("cannot read {}", file.display()))?;
    let inspection = inspect(&pdu).with_context(|| match hint(&pdu) {
        Some(hint) => format!("cannot decode {} ({hint})", file.display()),
        None => format!("cannot decode {}", file.display()),
    })?;
    if let Some(out) = reencode {
        fs::write(&out, &inspection.reencoded)
            .with_context(|| format!("cannot write {}", out.display()))?;
        if inspection.reencoded != pdu {
            eprintln!(
                "note: the bytes differ: the PDU has unknown extensions, or is not canonical"
            );
        }
    }
    let mut text = String::new();
    if json {
        writeln!(text, "{}", inspection.tree)?;
    } else {
        outline(&mut text, &inspection.tree)?;
    }
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}

fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let mut pdu = Vec::new();
    File::open(path)?
        .take(MAX_RECEIVED as u64 + 1)
        .read_to_end(&mut pdu)?;
    ensure!(!pdu.is_empty(), "it is empty");
    ensure!(
        pdu.len() <= MAX_RECEIVED,
        "one PDU takes at most {MAX_RECEIVED} bytes"
    );
    Ok(pdu)
}

/// What a file that is no PDU is likely to be.
fn hint(bytes: &[u8]) -> Option<&'static str> {
    let is_hex = |byte: &u8| byte.is_ascii_hexdigit() || byte.is_ascii_whitespace();
    match bytes.split_first_chunk()? {
        _ if bytes.iter().all(is_hex) => Some("it is hex text: convert it with `xxd -r -p`"),
        ([0xd4, 0xc3, 0xb2, 0xa1] | [0x0a, 0x0d, 0x0d, 0x0a], _) => {
            Some("it is a packet capture: export the bytes of one E2AP message")
        }
        (length, rest) if u32::from_be_bytes(*length) as usize == rest.len() => {
            Some("it begins with its length, as over TCP: drop the first 4 bytes")
        }
        _ => None,
    }
}

fn outline(out: &mut String, tree: &Json) -> fmt::Result {
    write!(
        out,
        "{} ({} of procedure {}, {})",
        tree["message"].as_str().unwrap_or("unknown message"),
        word(&tree["class"]),
        tree["procedureCode"],
        word(&tree["criticality"]),
    )?;
    branch(out, &tree["ies"], 1)
}

/// Ends the current line with `value`, or with its parts on lines of their own.
fn branch(out: &mut String, value: &Json, depth: usize) -> fmt::Result {
    let parts: Vec<(String, &Json)> = match value {
        Json::Object(members) => members.iter().map(|(k, v)| (k.clone(), v)).collect(),
        Json::Array(items) if items.iter().any(Json::is_object) => {
            items.iter().enumerate().map(label).collect()
        }
        leaf => return writeln!(out, " {}", word(leaf)),
    };
    writeln!(out)?;
    for (label, part) in parts {
        write!(out, "{:indent$}{label}:", "", indent = 2 * depth)?;
        branch(out, part, depth + 1)?;
    }
    Ok(())
}

/// An IE goes by its name, and any other item of a list by its place.
fn label((index, item): (usize, &Json)) -> (String, &Json) {
    let Some(criticality) = item.get("criticality") else {
        return (format!("[{index}]"), item);
    };
    let name = item["name"].as_str().unwrap_or("unknown IE");
    let label = format!("{name} ({}, {})", item["id"], word(criticality));
    (label, item.get("value").unwrap_or(&item["octets"]))
}

fn word(leaf: &Json) -> String {
    const SHOWN_OCTETS: usize = 32;
    match leaf.as_str() {
        Some(hex) if hex.len() > 2 * SHOWN_OCTETS && hex.bytes().all(|b| b.is_ascii_hexdigit()) => {
            format!("{}... ({} octets)", &hex[..2 * SHOWN_OCTETS], hex.len() / 2)
        }
        // A peer's text must not drive the terminal.
        Some(text) if !text.contains(char::is_control) => text.to_owned(),
        _ => leaf.to_string(),
    }
}
