//! Shows any PDU as a tree of named values, and builds it again from those values.

use rasn::types::{Enumerated, OctetString};
use serde_json::{Value as Json, json};

use super::ap::asn::{Envelope, Field};
use super::ap::{Class, Incoming, ProtocolError, Value, ie};
use super::{procedure, sm};

/// A PDU, taken apart.
#[derive(Debug)]
pub struct Inspection {
    /// The message's name and its IEs, each with `id`, `name`, `criticality` and a `value` by the
    /// JSON encoding rules (X.697). An IE that we do not know has `octets` instead.
    pub tree: Json,
    /// The PDU encoded anew from the decoded values. Only unknown IEs are copied.
    pub reencoded: Vec<u8>,
}

/// Decodes one PDU, of any procedure, down to the payloads of our own service model.
pub fn inspect(pdu: &[u8]) -> Result<Inspection, ProtocolError> {
    let Incoming {
        class,
        code,
        criticality,
        mut body,
        ..
    } = Incoming::new(pdu)?;
    let mut ies = fields(&mut body.protocol_ies, true)?;
    show_report(&mut ies);
    let layout = procedure::find(code).and_then(|(procedure, _)| procedure.layout(class));
    let tree = json!({
        "message": layout.map(|layout| layout.name),
        "class": match class {
            Class::Request => "initiatingMessage",
            Class::Success => "successfulOutcome",
            Class::Failure => "unsuccessfulOutcome",
        },
        "procedureCode": code,
        "criticality": criticality.identifier(),
        "ies": ies,
    });
    let envelope = Envelope::new(code, criticality, body.to_per().map_err(odd)?.into());
    let reencoded = class.seal(envelope).to_per().map_err(odd)?;
    Ok(Inspection { tree, reencoded })
}

/// Shows each field, and replaces its octets with the encoding of what was shown.
fn fields(fields: &mut [Field], outermost: bool) -> Result<Vec<Json>, ProtocolError> {
    let show = |field: &mut Field| {
        let (id, octets) = (field.id, &mut field.value);
        let name = ie::name(id);
        let mut shown =
            json!({ "id": id, "name": name, "criticality": field.criticality.identifier() });
        match ie::visit(id, Recode { octets, outermost }) {
            Some(Ok(value)) => shown["value"] = value,
            Some(Err(ProtocolError::Undecodable(why))) => {
                let name = name.unwrap_or_default();
                return Err(ProtocolError::Undecodable(format!(
                    "in IE {id} ({name}): {why}"
                )));
            }
            _ => shown["octets"] = hex::encode_upper(&field.value).into(),
        }
        Ok(shown)
    };
    fields.iter_mut().map(show).collect()
}

struct Recode<'a> {
    octets: &'a mut OctetString,
    outermost: bool,
}

impl ie::Visitor for Recode<'_> {
    type Output = Result<Json, ProtocolError>;

    fn visit<T: Value>(self, nested: fn(&mut T) -> &mut [Field]) -> Self::Output {
        let mut value = T::from_per(self.octets)?;
        let mut shown = value.to_json().map_err(odd)?;
        show_payloads(&mut shown);
        let items = nested(&mut value);
        if !items.is_empty() {
            // E2AP has no list within a list, and refusing one bounds the recursion.
            if !self.outermost {
                return Err(ProtocolError::Undecodable("a list within a list".into()));
            }
            let list = match &mut shown {
                Json::Object(members) => members.values_mut().find(|member| member.is_array()),
                list => Some(list),
            };
            *list.expect("nested IEs are a SEQUENCE OF") = fields(items, false)?.into();
        }
        *self.octets = value.to_per().map_err(odd)?.into();
        Ok(shown)
    }
}

/// Puts `{"E2SM-CHARM": ..}` in the place of each octet string that is a payload of ours.
fn show_payloads(value: &mut Json) {
    if let Json::Object(members) = value {
        members.values_mut().for_each(show_payloads);
    } else if let Some(payload) = octets(value).and_then(|octets| sm::show_payload(&octets)) {
        *value = json!({ sm::NAME: payload });
    }
}

/// Does the same for an indication's message, if its header says that it is a whole report.
fn show_report(ies: &mut [Json]) {
    let chunks = |ie: &Json| ie["value"][sm::NAME]["indicationHeader"]["chunks"].as_u64();
    if ies.iter().find_map(chunks) == Some(1)
        && let Some(message) = ies
            .iter_mut()
            .find(|ie| ie["id"] == ie::INDICATION_MESSAGE.id)
        && let Some(report) = octets(&message["value"]).and_then(|octets| sm::show_report(&octets))
    {
        message["value"] = json!({ sm::NAME: report });
    }
}

fn octets(value: &Json) -> Option<Vec<u8>> {
    hex::decode(value.as_str()?).ok()
}

/// A value that decodes and does not encode, such as an integer too large for JSON.
fn odd(error: rasn::error::EncodeError) -> ProtocolError {
    ProtocolError::Undecodable(error.kind.to_string())
}
