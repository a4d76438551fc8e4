//! Builds one PDU.

use bytes::Bytes;

use super::asn::{Body, Envelope, Field};
use super::ie::{self, Ie, List};
use super::{Class, Incoming, Layout, Procedure, Value};

/// The most bytes in a PDU that we send. The O-RAN SC termination drops larger ones silently.
pub const MAX_PDU: usize = 8000;

/// A message that cannot be sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EncodeError {
    /// It is longer than [`MAX_PDU`].
    #[error("{0} would take {1} bytes, and a PDU may take {MAX_PDU}")]
    TooLarge(&'static str, usize),
    /// The named part holds a value that E2AP does not allow.
    #[error("E2AP cannot carry this {0}: {1}")]
    Invalid(&'static str, String),
    /// It lacks a mandatory IE, or a list that must not be empty is.
    #[error("{0} needs {1}")]
    Incomplete(&'static str, &'static str),
}

/// A message being put together. An error waits until [`Outgoing::finish`].
pub struct Outgoing {
    /// The procedure that it belongs to.
    pub procedure: &'static Procedure,
    class: Class,
    layout: &'static Layout,
    fields: Vec<Result<Field, EncodeError>>,
}

impl Outgoing {
    /// An empty message of a class that `procedure` has.
    pub fn new(procedure: &'static Procedure, class: Class) -> Self {
        let layout = procedure.layout(class);
        Self {
            procedure,
            class,
            layout: layout.expect("a procedure builds only its own messages"),
            fields: Vec::new(),
        }
    }

    /// Adds an IE.
    pub fn with<T: Value>(mut self, ie: Ie<T>, value: &T) -> Self {
        self.fields.push(ie.field(value));
        self
    }

    /// Adds an IE if there is a value for it.
    pub fn maybe<T: Value>(self, ie: Ie<T>, value: Option<T>) -> Self {
        match value {
            Some(value) => self.with(ie, &value),
            None => self,
        }
    }

    /// Adds a list, unless it would be empty.
    pub fn list<L: List, T: Value>(
        mut self,
        list: Ie<L>,
        item: Ie<T>,
        values: impl IntoIterator<Item = T>,
    ) -> Self {
        match item.fields(values) {
            Ok(items) if items.is_empty() => {}
            items => self
                .fields
                .push(items.and_then(|items| list.field(&items.into()))),
        }
        self
    }

    /// Repeats those IEs of `request` by which its sender will recognise this answer.
    pub fn answering(mut self, request: &Incoming) -> Self {
        let names = [
            request.echo(ie::TRANSACTION),
            request.echo(ie::REQUEST_ID),
            request.echo(ie::FUNCTION_ID),
            request.echo(ie::CALL),
        ];
        self.fields.extend(names.into_iter().flatten().map(Ok));
        self
    }

    /// Encodes those IEs that have a place in the message, in its order and with its criticalities.
    pub fn finish(self) -> Result<Bytes, EncodeError> {
        let name = self.layout.name;
        let mut given = self.fields.into_iter().collect::<Result<Vec<_>, _>>()?;
        let mut fields = Vec::with_capacity(given.len());
        for slot in self.layout.ies {
            match given.iter().position(|field| field.id == slot.id) {
                Some(at) => {
                    let value = given.swap_remove(at).value;
                    fields.push(Field::new(slot.id, slot.criticality, value));
                }
                None if slot.mandatory => {
                    return Err(EncodeError::Incomplete(name, name_of(slot.id)));
                }
                None => {}
            }
        }
        let body = encode(name, &Body::new(fields))?;
        let envelope = Envelope::new(self.procedure.code, self.procedure.criticality, body.into());
        let pdu = encode(name, &self.class.seal(envelope))?;
        if pdu.len() > MAX_PDU {
            return Err(EncodeError::TooLarge(name, pdu.len()));
        }
        Ok(pdu.into())
    }
}

impl<T: Value> Ie<T> {
    /// This IE, holding `value`.
    pub fn field(&self, value: &T) -> Result<Field, EncodeError> {
        let octets = encode(name_of(self.id), value)?;
        Ok(Field::new(self.id, self.criticality, octets.into()))
    }

    /// This IE once for each value, as the items of a list.
    pub fn fields(&self, values: impl IntoIterator<Item = T>) -> Result<Vec<Field>, EncodeError> {
        values.into_iter().map(|value| self.field(&value)).collect()
    }
}

fn encode(name: &'static str, value: &impl Value) -> Result<Vec<u8>, EncodeError> {
    value
        .to_per()
        .map_err(|error| EncodeError::Invalid(name, error.kind.to_string()))
}

fn name_of(id: u16) -> &'static str {
    ie::name(id).expect("every `Ie` comes from the table")
}
