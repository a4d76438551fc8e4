//! Takes one PDU apart, and notes each IE that is missing or not understood.

use rasn::error::{DecodeError, DecodeErrorKind};

use super::asn::{
    Body, Criticality, CriticalityDiagnostics, Diagnosis, E2APPDU, Field, TriggeringMessage,
    TypeOfError,
};
use super::ie::{self, Ie, List};
use super::{Class, Layout, Value};

/// The most IEs that Criticality Diagnostics can name (maxnoofErrors).
const MAX_FAULTS: usize = 256;

/// What was wrong with a PDU from the peer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProtocolError {
    /// It is not E2AP in aligned PER.
    #[error("not an E2AP PDU in aligned PER: {0}")]
    Undecodable(String),
    /// It belongs to a procedure that we do not run.
    #[error("E2AP procedure {0} is not supported, or has no such message")]
    UnknownProcedure(u8),
    /// It was dropped, because of these IEs.
    #[error("{0} was rejected: {1}")]
    Rejected(&'static str, String),
    /// It was acted on without these IEs.
    #[error("{0} was taken in part: {1}")]
    Incomplete(&'static str, String),
    /// It holds one IE twice.
    #[error("{0} was rejected: it repeats IE {1}")]
    Repeated(&'static str, u16),
    /// It came before E2 Setup, from the wrong side, or in answer to nothing.
    #[error("{0} was not expected from this peer at this point")]
    Unexpected(&'static str),
    /// It would leave a node with more functions than we keep.
    #[error(
        "RICserviceUpdate was refused: a node may have at most 256 RAN functions, of 1 MiB in all"
    )]
    TooManyFunctions,
    /// Our answer to it could not be sent.
    #[error("{0} was refused: {1}")]
    Unanswerable(&'static str, super::EncodeError),
}

impl From<DecodeError> for ProtocolError {
    fn from(error: DecodeError) -> Self {
        let mut kind = &error.kind;
        while let DecodeErrorKind::FieldError { nested, .. } = &**kind {
            kind = &nested.kind;
        }
        Self::Undecodable(match &**kind {
            DecodeErrorKind::Incomplete { .. } => "it ends too soon".into(),
            other => other.to_string(),
        })
    }
}

/// A message whose IEs are yet to be decoded.
pub struct Incoming {
    /// Its part in the procedure.
    pub class: Class,
    /// The procedure's code.
    pub code: u8,
    /// The procedure's criticality, as the sender gave it.
    pub criticality: Criticality,
    /// Its IEs.
    pub body: Body,
    faults: Vec<Diagnosis>,
}

impl Incoming {
    /// Decodes the envelope and finds the IEs.
    pub fn new(pdu: &[u8]) -> Result<Self, ProtocolError> {
        let (class, envelope) = Class::open(E2APPDU::from_per(pdu)?);
        Ok(Self {
            class,
            code: envelope.procedure_code,
            criticality: envelope.criticality,
            body: Body::from_per(&envelope.value)?,
            faults: Vec::new(),
        })
    }

    /// The value of an IE. One that cannot be decoded is noted, and from then on absent.
    pub fn get<T: Value>(&mut self, ie: Ie<T>) -> Option<T> {
        let fields = &mut self.body.protocol_ies;
        let at = fields.iter().position(|field| field.id == ie.id)?;
        let value = T::from_per(&fields[at].value).ok();
        if value.is_none() {
            let field = fields.remove(at);
            self.note(field.id, field.criticality, TypeOfError::not_understood);
        }
        value
    }

    /// The items of a list, or none if it is absent.
    pub fn list<L: List, T: Value>(&mut self, list: Ie<L>, item: Ie<T>) -> Vec<T> {
        let fields: Vec<Field> = self.get(list).map(L::into).unwrap_or_default();
        self.items(&fields, item)
    }

    /// Decodes the items of a list, and notes those that are not an `item`.
    pub fn items<T: Value>(&mut self, fields: &[Field], item: Ie<T>) -> Vec<T> {
        let mut values = Vec::new();
        for field in fields {
            match (field.id == item.id).then(|| T::from_per(&field.value)) {
                Some(Ok(value)) => values.push(value),
                _ => self.note(field.id, field.criticality, TypeOfError::not_understood),
            }
        }
        values
    }

    /// An IE for an answer to repeat, if it is there and sound.
    pub(super) fn echo<T: Value>(&self, ie: Ie<T>) -> Option<Field> {
        let field = self.body.protocol_ies.iter().find(|f| f.id == ie.id)?;
        T::from_per(&field.value).is_ok().then(|| field.clone())
    }

    /// Holds the message against its layout, once the values have been taken.
    pub fn check(&mut self, layout: &Layout) -> Result<(), ProtocolError> {
        let fields = std::mem::take(&mut self.body.protocol_ies);
        for field in fields.iter().filter(|f| layout.slot(f.id).is_none()) {
            self.note(field.id, field.criticality, TypeOfError::not_understood);
        }
        self.body.protocol_ies = fields;
        for slot in layout.ies {
            let fields = self.body.protocol_ies.iter();
            match fields.filter(|field| field.id == slot.id).count() {
                0 if slot.mandatory => self.note(slot.id, slot.criticality, TypeOfError::missing),
                0 | 1 => {}
                _ => return Err(ProtocolError::Repeated(layout.name, slot.id)),
            }
        }
        if self.faults.iter().any(rejects) {
            return Err(ProtocolError::Rejected(layout.name, self.faults()));
        }
        Ok(())
    }

    fn note(&mut self, id: u16, criticality: Criticality, error: TypeOfError) {
        let decided = |fault: &Diagnosis| fault.i_e_id == id && rejects(fault);
        if criticality == Criticality::ignore || self.faults.iter().any(decided) {
            return;
        }
        let fault = Diagnosis::new(criticality, id, error);
        if self.faults.len() < MAX_FAULTS {
            self.faults.push(fault);
        } else if rejects(&fault) {
            self.faults[MAX_FAULTS - 1] = fault;
        }
    }

    /// Whether the sender has to be told of any IE.
    pub fn has_faults(&self) -> bool {
        !self.faults.is_empty()
    }

    /// Those IEs, in words.
    pub fn faults(&self) -> String {
        describe(&self.faults)
    }

    /// Those IEs, for the answer that the procedure itself has.
    pub fn diagnostics(&self) -> Option<CriticalityDiagnostics> {
        let faults = self.has_faults().then(|| self.faults.clone())?;
        Some(CriticalityDiagnostics::new(
            None,
            None,
            None,
            None,
            Some(faults),
        ))
    }

    /// Those IEs and the message that held them, for an Error Indication.
    pub fn full_diagnostics(&self) -> CriticalityDiagnostics {
        let trigger = match self.class {
            Class::Request => TriggeringMessage::initiating_message,
            Class::Success => TriggeringMessage::successful_outcome,
            Class::Failure => TriggeringMessage::unsuccessfull_outcome,
        };
        let faults = self.has_faults().then(|| self.faults.clone());
        let (code, criticality) = (Some(self.code), Some(self.criticality));
        CriticalityDiagnostics::new(code, Some(trigger), criticality, None, faults)
    }
}

fn rejects(fault: &Diagnosis) -> bool {
    fault.i_ecriticality == Criticality::reject
}

/// The first few faults, in words.
pub fn describe(faults: &[Diagnosis]) -> String {
    const SHOWN: usize = 4;
    let sentence = |fault: &Diagnosis| {
        let name = ie::name(fault.i_e_id).unwrap_or("unknown");
        let error = match fault.type_of_error {
            TypeOfError::not_understood => "not understood",
            TypeOfError::missing => "missing",
        };
        format!("IE {} ({name}) is {error}", fault.i_e_id)
    };
    let mut sentences: Vec<_> = faults.iter().take(SHOWN).map(sentence).collect();
    if faults.len() > SHOWN {
        sentences.push(format!("and {} more", faults.len() - SHOWN));
    }
    sentences.join(", ")
}
